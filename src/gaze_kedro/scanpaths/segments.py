"""Per-trial statistics over a whole column at once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.table import trial_lengths


class Segments:
    """Consecutive runs of rows, one per trial. Statistics skip NaN, and need a row in each run."""

    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths = lengths
        self.count = len(lengths)
        self.starts = np.cumsum(lengths) - lengths
        self.trial = np.repeat(np.arange(self.count), lengths)
        self.rank = np.arange(len(self.trial)) - self.starts[self.trial]

    @classmethod
    def of(cls, fixations: pd.DataFrame) -> Segments:
        return cls(trial_lengths(fixations))

    @property
    def doublings(self) -> np.ndarray:
        """0 for a trial's first row, then a stage per doubling: most change comes early."""
        return np.log2(self.rank + 1).astype(int)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return self._sum_and_count(values)[0]

    def mean(self, values: np.ndarray) -> np.ndarray:
        return divide(*self._sum_and_count(values))

    def _sum_and_count(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        missing = np.flatnonzero(np.isnan(values))
        if len(missing):
            values = values.copy()
            values[missing] = 0
        count = self.lengths - np.bincount(self.trial[missing], minlength=self.count)
        return np.add.reduceat(values, self.starts, dtype=float), count

    def centre(self, values: np.ndarray) -> np.ndarray:
        return values - self.mean(values)[self.trial]

    def std(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self.mean(self.centre(values) ** 2))

    def correlation(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        first, second = self.centre(first), self.centre(second)
        return divide(
            self.mean(first * second), np.sqrt(self.mean(first**2) * self.mean(second**2))
        )

    def quantiles(self, values: np.ndarray, levels: Sequence[float]) -> np.ndarray:
        """A column per level, interpolated as NumPy does."""
        order = np.argsort(values)
        # NumPy sorts 16-bit integers by radix, in linear time.
        trial = self.trial.astype(np.min_scalar_type(self.count))
        ordered = values[order[np.argsort(trial[order], kind="stable")]]
        last = np.maximum(self._sum_and_count(values)[1] - 1, 0)
        position = self.starts[:, None] + last[:, None] * np.asarray(levels)
        low, high = (ordered[edge(position).astype(int)] for edge in (np.floor, np.ceil))
        return low + (high - low) * (position % 1)

    def shares(self, bins: np.ndarray, count: int) -> np.ndarray:
        """The share of each trial's rows in each of `count` bins."""
        known = ~np.isnan(bins)
        cells = self.trial[known] * count + bins[known].astype(int)
        totals = np.bincount(cells, minlength=self.count * count).reshape(self.count, count)
        return divide(totals, totals.sum(axis=1, keepdims=True))

    def previous(self, values: np.ndarray, lag: int = 1) -> np.ndarray:
        """The value `lag` rows earlier in the same trial, or NaN."""
        return np.where(self.rank >= lag, np.roll(values, lag), np.nan)

    def step(self, values: np.ndarray, lag: int = 1) -> np.ndarray:
        return values - self.previous(values, lag)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN, and no warning, where `bottom` is zero."""
    return top / np.where(bottom == 0, np.nan, bottom)


def saccades(fixations: pd.DataFrame, trials: Segments) -> tuple[np.ndarray, np.ndarray]:
    """The amplitude and direction of the saccade into each fixation; NaN for a trial's first."""
    dx, dy = (trials.step(fixations[axis].to_numpy(float)) for axis in "xy")
    return np.hypot(dx, dy), np.arctan2(dy, dx)


def gaze_spread(fixations: pd.DataFrame) -> float:
    """A robust radius of the positions: the unit of length wherever pixels would not carry over."""
    return radius_of(fixations[["x", "y"]].to_numpy(float)) or 1.0


def radius_of(positions: np.ndarray) -> float:
    return float(np.median(np.hypot(*(positions - np.median(positions, axis=0)).T)))
