"""How a study assigned its tasks, and in what order they were done."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.table import target_of, trials_of
from gaze_kedro.scanpaths.timing import trial_bounds

Assignment = Literal["participants", "blocks", "trials"]

# Tasks count as blocked when they change at most this share as often as in a random order.
_BLOCKED_CHANGE_RATIO = 0.6
# 7, trial 7, or block and trial joined as 2-7.
_TRIAL_NUMBER = re.compile(r"(?:trial|t)?[\s_:-]*(?:(\d{1,6})-)?(\d{1,9})", re.IGNORECASE)
_MOST_OVERLAPPING_TRIALS = 0.05


def assignment_of(trials: pd.DataFrame) -> Assignment:
    """The unit that received a task: a whole participant, a block of trials, or a trial."""
    counts = pd.crosstab(trials["participant"], trials["task"]).to_numpy()
    if ((counts > 0).sum(axis=1) == 1).mean() > 0.5:
        return "participants"
    sizes = counts.sum(axis=1)
    changes_if_random = (sizes - (counts**2).sum(axis=1) / sizes).sum()
    changes = blocks_of(trials).max() + 1 - len(counts)
    return "blocks" if changes <= _BLOCKED_CHANGE_RATIO * changes_if_random else "trials"


def one_label_each(trials: pd.DataFrame) -> bool:
    """Whether the label or score describes people, as a diagnosis does."""
    return bool((trials.groupby("participant")[target_of(trials)].nunique() == 1).all())


def blocks_of(trials: pd.DataFrame) -> np.ndarray:
    """A code per trial, shared by a participant's run of one task.

    Runs follow the `position` column where there is one, and the rows otherwise.
    """
    keys = [trials.get("position", np.arange(len(trials))), pd.factorize(trials["participant"])[0]]
    order = np.lexsort(keys)
    labels = trials[["participant", "task"]].iloc[order]
    blocks = np.empty(len(trials), int)
    blocks[order] = (labels != labels.shift()).any(axis=1).cumsum() - 1
    return blocks


def stimulus_gives_task(trials: pd.DataFrame) -> bool:
    """Whether stimuli recur and each has only one task, so that they reveal it."""
    if "stimulus" not in trials:
        return False
    by_stimulus = trials.groupby("stimulus")["task"]
    return bool((by_stimulus.nunique() == 1).all() and (by_stimulus.size() > 1).any())


def whole_recordings(trials: pd.DataFrame) -> np.ndarray:
    """A code per trial, shared by the windows of one recording."""
    return trials.groupby([trials["participant"], _whole(trials)], sort=False).ngroup().to_numpy()


def ordered_trials(fixations: pd.DataFrame) -> pd.DataFrame:
    """`trials_of`, with each trial's `position` in its session where the study shows it.

    The evidence is a clock that runs on from trial to trial, or else the trials' numbers.
    """
    trials = trials_of(fixations)
    moments = _session_clock(fixations, trials)
    if moments is None:
        moments = _trial_numbers(trials)
    if moments is None:
        return trials
    ranks = moments.groupby(trials["participant"]).rank(method="dense").astype(int)
    return trials.assign(position=ranks - 1)


def _whole(trials: pd.DataFrame) -> pd.Series:
    return trials["recording"].fillna(trials["trial"]) if "recording" in trials else trials["trial"]


def _session_clock(fixations: pd.DataFrame, trials: pd.DataFrame) -> pd.Series | None:
    if "onset" not in fixations:
        return None
    start, end = trial_bounds(fixations)
    recording = whole_recordings(trials)
    spans = trials.assign(start=start, middle=(start + end) / 2).groupby(recording)
    spans = spans.agg({"participant": "first", "start": "min", "middle": "max"})
    in_turn = spans.sort_values("start")
    # Measured from the middle, since a last fixation may run into the next trial.
    pause = in_turn["start"] - in_turn.groupby("participant")["middle"].shift()
    pause = pause.dropna()
    if spans["start"].isna().any() or not (pause <= 0).mean() <= _MOST_OVERLAPPING_TRIALS:
        return None
    return pd.Series(spans["start"].to_numpy()[recording], trials.index)


def _trial_numbers(trials: pd.DataFrame) -> pd.Series | None:
    names = _whole(trials)
    numbers = {}
    for name in names.unique():
        if not (match := _TRIAL_NUMBER.fullmatch(name)):
            return None
        numbers[name] = int(match[1] or 0) * 10**9 + int(match[2])
    if "stimulus" in trials and trials["stimulus"].notna().all():
        pairs = len(set(zip(names, trials["stimulus"], strict=True)))
        if pairs == len(numbers) == trials["stimulus"].nunique():
            return None
    return names.map(numbers)
