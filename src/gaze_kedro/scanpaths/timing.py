"""When fixations happen within their trials."""

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import in_batches, trial_starts


def is_timed(fixations: pd.DataFrame) -> bool:
    return "onset" in fixations or "duration" in fixations


def trial_bounds(fixations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's first onset and last end, on the table's own clock."""
    starts, onset = trial_starts(fixations), fixations["onset"].to_numpy(float)
    return np.fmin.reduceat(onset, starts), np.fmax.reduceat(onset + _durations(fixations), starts)


def elapsed(fixations: pd.DataFrame) -> np.ndarray:
    """How far into its trial each fixation ends: in seconds, or in fixations without times."""
    trials = Segments.of(fixations)
    if not is_timed(fixations):
        return trials.rank + 1.0
    durations = pd.Series(_durations(fixations))
    ends = durations.groupby(trials.trial).cumsum()
    if "onset" in fixations:
        start = trial_bounds(fixations)[0][trials.trial]
        on_the_clock = durations + fixations["onset"].to_numpy(float) - start
        ends = on_the_clock.groupby(trials.trial).ffill().fillna(ends)
    return ends.to_numpy() / 1000


def beginnings(fixations: pd.DataFrame) -> np.ndarray:
    """How far into its trial each fixation begins, in the unit of `elapsed`."""
    return elapsed(fixations) - (_durations(fixations) / 1000 if is_timed(fixations) else 1)


def viewing_times(fixations: pd.DataFrame) -> np.ndarray:
    """Each trial's length, in the unit of `elapsed`."""
    parts = in_batches(fixations)
    return np.concatenate([np.maximum.reduceat(elapsed(p), trial_starts(p)) for p in parts])


def until(fixations: pd.DataFrame, limit: float) -> pd.DataFrame:
    """The fixations that end within `limit`, and every trial's first."""
    return fixations[(elapsed(fixations) <= limit) | (Segments.of(fixations).rank == 0)]


def _durations(fixations: pd.DataFrame) -> np.ndarray:
    if "duration" not in fixations:
        return np.zeros(len(fixations))
    return np.nan_to_num(fixations["duration"].to_numpy(float))
