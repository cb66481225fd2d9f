"""The one figure that a study is judged by: balanced accuracy for labels, and r for a score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gaze_kedro.scoring import correlation, intervals


@dataclass(frozen=True)
class Metric:
    """`name` is its column. It is printed times `scale`, and in a sentence by `wording`."""

    name: str
    heading: str
    scale: int
    digits: int
    wording: str
    of: Callable[[pd.DataFrame], float]
    of_many: Callable[[np.ndarray, np.ndarray], np.ndarray]
    scored: Callable[[pd.DataFrame, int, int], dict[str, float]]
    paired_gain: Callable[[pd.DataFrame, pd.DataFrame, int, int], dict[str, float]]

    def number(self, value: float, sign: str = "") -> str:
        return f"{round(self.scale * value, self.digits) + 0:{sign}.{self.digits}f}".replace(
            "-", "−"
        )

    def words(self, value: float) -> str:
        return self.wording.format(self.number(value))

    def interval(self, row: pd.Series) -> str:
        return f"{self.number(row['ci_low'])} to {self.number(row['ci_high'])}"

    def gain(self, row: pd.Series) -> str:
        gain, low, high = (self.number(row[n], "+") for n in ("gain", "gain_low", "gain_high"))
        return "" if pd.isna(row["gain"]) else f"{gain} ({low} to {high})"


ACCURACY = Metric(
    "balanced_accuracy",
    "Balanced accuracy in %",
    scale=100,
    digits=1,
    wording="{}%",
    of=intervals.balanced_accuracy,
    of_many=intervals.balanced_accuracies,
    scored=intervals.scored,
    paired_gain=intervals.paired_gain,
)
CORRELATION = Metric(
    "r",
    "Correlation r",
    scale=1,
    digits=2,
    wording="r = {}",
    of=correlation.correlation,
    of_many=correlation.correlations,
    scored=correlation.scored,
    paired_gain=correlation.paired_gain,
)


def metric_for(table: pd.DataFrame | pd.Series) -> Metric:
    """For trials, predictions, or rows of results."""
    return CORRELATION if "score" in table or "r" in table else ACCURACY


def chance_for(trials: pd.DataFrame) -> float:
    return 0.0 if "score" in trials else 1 / trials["task"].nunique()
