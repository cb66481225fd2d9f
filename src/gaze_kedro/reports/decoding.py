"""The decoding report."""

from functools import partial

import pandas as pd

from gaze_kedro.reports import decoding_figures as figures
from gaze_kedro.reports.formats import BLANK, gain_interval, percent, percent_interval
from gaze_kedro.reports.page import Drawing, Report, render
from gaze_kedro.reports.paper_grid import paper_grids, training_label
from gaze_kedro.reports.scanpath_figures import example_scanpaths
from gaze_kedro.reports.verdict import AUDIENCE, answer, cautions
from gaze_kedro.scanpaths.design import assignment_of
from gaze_kedro.scoring.results import DecodingResults

SIMULATED = "SIMULATED DATA"


def decoding_report(results: DecodingResults) -> Report:
    predictions = results.headline_predictions
    drawings: dict[str, Drawing] = {
        "accuracy_by_amount": partial(figures.accuracy_by_amount, scores=results.held_out),
        "confusion_matrix": partial(figures.confusion_matrix, predictions=predictions),
        "accuracy_by_participant": partial(
            figures.accuracy_by_participant, predictions=predictions
        ),
        "example_scanpaths": partial(example_scanpaths, fixations=results.fixations),
    }
    caption = f"Balanced accuracy in %, {AUDIENCE[results.headline['protocol']]}"
    tables = {caption: _score_table(results.held_out)}
    grids = {}
    if len(results.pooled):
        drawings["pooled_audit"] = partial(figures.pooled_audit, scores=results.scores)
        grids = paper_grids(results.scores, results.fits)
        tables |= {
            f"Accuracy in %: {name} (the paper's protocol; not evidence of decoding)": grid.loc[
                :, ~grid.columns.str.startswith("Paper")
            ]
            for name, grid in grids.items()
            if name.startswith("pooled")
        }
    return render(
        "decoding.html",
        title=f"Task decoding: {results.info.name}",
        answer=answer(results),
        tables=tables,
        drawings=drawings,
        stamp=SIMULATED if results.info.simulated else "",
        caption=caption,
        grids=grids,
        results=results,
        cautions=cautions(results),
        assignment=assignment_of(results.trials),
        budgets=_budget_table(results),
    )


def _score_table(scores: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Decoder": row["decoder"],
            "Training trials": training_label(row["generator"], row["synthetic_ratio"]),
            "Score": percent(row["balanced_accuracy"]),
            "95% interval": percent_interval(row),
            "Gain (95% interval)": gain_interval(row),
        }
        for _, row in scores.iterrows()
    )
    return table.loc[:, (table != "").any()]


def _budget_table(results: DecodingResults) -> pd.DataFrame:
    rows = [
        (spec.name, ", ".join(f"{key} = {value}" for key, value in spec.settings.items()) or BLANK)
        for spec in results.options.specs()
    ]
    for name, fits in results.fits.groupby("generator") if results.fits is not None else ():
        first = fits.iloc[0]
        parts = [first["model"], f"{len(fits)} fit(s)"]
        if first["per_task"]:
            parts.append("one model per task")
        if fits["steps"].notna().any():
            parts.append(f"steps = {_span(fits['steps'], '.0f')}")
        if fits["ks"].notna().any():
            parts.append(f"KS {_span(fits['ks'], '.3f')} (target {first['target_ks']:.2f})")
        rows.append((name, ", ".join(parts)))
    return pd.DataFrame(rows, columns=["Model", "Training budget"])


def _span(values: pd.Series, style: str) -> str:
    return " to ".join(dict.fromkeys(format(v, style) for v in (values.min(), values.max())))
