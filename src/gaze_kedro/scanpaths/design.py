"""How a study assigned its tasks, and label shuffles that respect it."""

from typing import Literal

import numpy as np
import pandas as pd

Assignment = Literal["participants", "blocks", "trials"]

# Tasks count as blocked when they change at most this share as often as in a random order.
_BLOCKED_CHANGE_RATIO = 0.6


def assignment_of(trials: pd.DataFrame) -> Assignment:
    """The unit that received a task: a whole participant, a block of trials, or a trial."""
    counts = pd.crosstab(trials["participant"], trials["task"]).to_numpy()
    if ((counts > 0).sum(axis=1) == 1).all():
        return "participants"
    sizes = counts.sum(axis=1)
    changes_if_random = (sizes - (counts**2).sum(axis=1) / sizes).sum()
    changes = _blocks(trials).max() + 1 - len(counts)
    return "blocks" if changes <= _BLOCKED_CHANGE_RATIO * changes_if_random else "trials"


def stimulus_gives_task(trials: pd.DataFrame) -> bool:
    """Whether stimuli recur and each has only one task, so that they reveal it."""
    if "stimulus" not in trials:
        return False
    by_stimulus = trials.groupby("stimulus")["task"]
    return bool((by_stimulus.nunique() == 1).all() and (by_stimulus.size() > 1).any())


def whole_recordings(trials: pd.DataFrame) -> np.ndarray:
    """A code per trial, shared by the windows of one recording."""
    whole = (
        trials["recording"].fillna(trials["trial"]) if "recording" in trials else trials["trial"]
    )
    return trials.groupby([trials["participant"], whole], sort=False).ngroup().to_numpy()


def shuffled_tasks(trials: pd.DataFrame, rng: np.random.Generator, count: int = 1) -> np.ndarray:
    """`count` rows of labels, moved in the units in which the design assigned them."""
    participant = pd.factorize(trials["participant"])[0]
    assignment = assignment_of(trials)
    unit = {
        "participants": participant,
        "blocks": _blocks(trials),
        "trials": whole_recordings(trials),
    }[assignment]
    first = np.unique(unit, return_index=True)[1]
    strata = np.zeros(len(first)) if assignment == "participants" else participant[first]
    labels = trials["task"].to_numpy()[first]
    return np.array([labels[permutation_within(strata, rng)][unit] for _ in range(count)])


def permutation_within(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random permutation that moves nothing out of its stratum."""
    permutation = np.empty(len(strata), int)
    permutation[np.argsort(strata, kind="stable")] = np.lexsort((rng.random(len(strata)), strata))
    return permutation


def _blocks(trials: pd.DataFrame) -> np.ndarray:
    labels = trials[["participant", "task"]]
    return (labels != labels.shift()).any(axis=1).cumsum().to_numpy() - 1
