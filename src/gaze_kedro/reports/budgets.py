"""The training budgets that the reports state."""

import pandas as pd

from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.reports.formats import counted

_COLUMNS = ["Model", "Training budget"]


def decoder_budgets(decoders: list[DecoderSpec]) -> pd.DataFrame:
    rows = [
        (
            spec.name,
            ", ".join(f"{key} = {value}" for key, value in spec.settings.items())
            or "its default settings",
        )
        for spec in decoders
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def generator_budgets(summaries: pd.DataFrame | None) -> pd.DataFrame:
    rows = []
    for name, fits in () if summaries is None else summaries.groupby("generator"):
        first = fits.iloc[0]
        parts = [first["model"], counted(len(fits), "fit")]
        if first["per_task"]:
            parts.append("one model per task")
        if fits["steps"].notna().any():
            parts.append(f"steps = {_span(fits['steps'], '.0f')}")
        if fits["ks"].notna().any():
            parts.append(f"KS {_span(fits['ks'], '.3f')} (target {first['target_ks']:.2f})")
        rows.append((name, ", ".join(parts)))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _span(values: pd.Series, style: str) -> str:
    return " to ".join(dict.fromkeys(format(v, style) for v in (values.min(), values.max())))
