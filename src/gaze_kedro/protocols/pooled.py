"""The paper's protocol: real and synthetic trials together, split 80/20 within each task."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.protocols.design import whole_recordings
from gaze_kedro.protocols.shuffles import permutation_within
from gaze_kedro.protocols.splits import POOLED
from gaze_kedro.scanpaths.table import take_trials, trials_of

_TEST_SHARE = 0.2


def pooled_splits(
    fixations: pd.DataFrame, repeats: int, seed: int
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Training and test rows. Unlike in StratifiedShuffleSplit, even a rare task is tested."""
    recording = whole_recordings(trials := trials_of(fixations))
    tasks = trials["task"].iloc[np.unique(recording, return_index=True)[1]]
    by_task = tasks.groupby(tasks)
    quota = np.maximum(by_task.transform("size") * _TEST_SHARE, 1).round()
    within_quota = (by_task.cumcount() < quota).to_numpy()
    for repeat in range(repeats):
        order = permutation_within(pd.factorize(tasks)[0], rng_for(seed, POOLED, repeat))
        tested = within_quota[order][recording]
        yield take_trials(fixations, ~tested), take_trials(fixations, tested)
