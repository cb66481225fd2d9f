"""What `decode` returns."""

from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.reports.decoding import score_table
from gaze_kedro.scoring.metrics import metric_for
from gaze_kedro.scoring.scores import chosen_rows
from gaze_kedro.scoring.verdict import sentences_of


class Result:
    """`entries` gives the decoding pipeline's outputs by their names in the catalog."""

    def __init__(self, entries: Any) -> None:
        self._entries = entries
        self.verdict: dict[str, Any] = entries["verdict"]
        self.scores: pd.DataFrame = entries["scores"]
        self.predictions: pd.DataFrame = entries["out_of_fold_predictions"]
        self.participants: pd.DataFrame = entries["participants"]
        self.controls: pd.DataFrame = entries["controls"]
        self.differences: pd.DataFrame = entries["decoder_differences"]
        self.fixations: pd.DataFrame = entries["fixations"]

    @property
    def features(self) -> pd.DataFrame:
        return self._entries["features"]

    @property
    def methods(self) -> str:
        """The report's methods section, as text."""
        return self._entries["decoding_report"].methods

    def write_report(self, path: str | Path = "decoding.html") -> Path:
        Path(path).write_text(self._entries["decoding_report"].html, encoding="utf-8")
        return Path(path)

    def save_decoder(self, path: str | Path = "decoder.skops") -> Path:
        """The headline, fitted on all trials, for `load_decoder`."""
        Path(path).write_bytes(self._entries["decoder"])
        return Path(path)

    def __repr__(self) -> str:
        return "\n".join([*self._lines(), self._table().to_string(index=False)])

    def _repr_html_(self) -> str:
        text = "".join(f"<p>{escape(line)}</p>" for line in self._lines())
        notes = escape(" ".join(self.fixations.attrs["study"]["notes"]))
        return f"{text}{self._table().to_html(index=False, border=0)}<p><small>{notes}</small></p>"

    def _lines(self) -> list[str]:
        stamp = ["SIMULATED DATA."] if self.verdict["simulated"] else []
        cautions = [f"Caution: {caution}" for caution in self.verdict["cautions"]]
        caption = f"{metric_for(self.scores).heading}, on whole trials under the chosen protocol:"
        return [*stamp, *sentences_of(self.verdict), *cautions, caption]

    def _table(self) -> pd.DataFrame:
        return score_table(chosen_rows(self.scores), self.differences)
