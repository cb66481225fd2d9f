"""A study as scikit-learn wants it: one sample per trial."""

from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import target_of, trials_of, unlabelled


class TrialArray:
    """A fixation table that is counted and indexed by trial."""

    def __init__(self, fixations: pd.DataFrame) -> None:
        self.fixations, self._trials = fixations, Segments.of(fixations)
        self.shape = (self._trials.count,)

    def __len__(self) -> int:
        return self._trials.count

    def __getitem__(self, key: Any) -> TrialArray:
        chosen = np.atleast_1d(np.arange(len(self))[key])
        taken = Segments(self._trials.lengths[chosen])
        rows = self.fixations.iloc[self._trials.starts[chosen][taken.trial] + taken.rank]
        if len(np.unique(chosen)) < len(chosen):
            # A trial that is drawn twice is two trials.
            rows = rows.assign(trial=taken.trial.astype(str).astype(object))
        return TrialArray(rows.reset_index(drop=True))

    def __repr__(self) -> str:
        return f"<{len(self):,} trials of {len(self.fixations):,} fixations>"


def as_trials(fixations: pd.DataFrame) -> tuple[TrialArray, np.ndarray, np.ndarray]:
    """scikit-learn's X, y and groups: the trials, their labels or scores, their participants."""
    trials = trials_of(fixations)
    if (target := target_of(trials)) not in trials:
        raise InputError("These fixations have no labels. Read them with columns={'task': COLUMN}.")
    return (
        TrialArray(unlabelled(fixations)),
        trials[target].to_numpy(),
        trials["participant"].to_numpy(),
    )


def table_of(trials: TrialArray | pd.DataFrame) -> pd.DataFrame:
    return trials.fixations if isinstance(trials, TrialArray) else trials
