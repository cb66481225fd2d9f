"""Labels moved at random, in the units in which a design assigned them."""

from typing import Literal

import numpy as np
import pandas as pd

from gaze_kedro.protocols.design import assignment_of, blocks_of, whole_recordings
from gaze_kedro.scanpaths.segments import Segments

Unit = Literal["participants", "blocks", "trials", "stimuli", "positions"]


def task_codes(trials: pd.DataFrame) -> np.ndarray:
    """Each task as its place among the sorted ones, in few bytes since shuffles are many."""
    codes, tasks = pd.factorize(trials["task"], sort=True)
    return codes.astype(np.min_scalar_type(-len(tasks) - 1))


def targets_of(trials: pd.DataFrame) -> np.ndarray:
    return trials["score"].to_numpy(float) if "score" in trials else task_codes(trials)


def shuffled_targets(
    trials: pd.DataFrame, unit: Unit, rng: np.random.Generator, count: int
) -> np.ndarray:
    """`count` rows of `targets_of`. The windows of one recording always move together.

    Blocks and trials move within their participant. Whole participants, stimuli or positions in
    the session trade labels with each other, which keeps what those say about the task.
    """
    recording = whole_recordings(trials)
    first = np.unique(recording, return_index=True)[1]
    wholes, codes = trials.iloc[first], targets_of(trials)[first]
    participant = pd.factorize(wholes["participant"])[0]
    if unit == "trials":
        rows = _move_within(codes, np.arange(len(codes)), participant, rng, count)
    elif unit == "blocks" and "score" in trials:
        rows = _rotate(
            codes, participant, wholes.get("position", np.arange(len(codes))), rng, count
        )
    elif unit == "blocks":
        rows = _move_within(codes, blocks_of(wholes), participant, rng, count)
    elif unit == "participants":
        moment = wholes.get("position", np.arange(len(codes)))
        rows = _trade(codes, participant, np.asarray(moment), rng, count)
    else:
        column = wholes["stimulus" if unit == "stimuli" else "position"]
        rows = _trade(
            codes, pd.factorize(column, use_na_sentinel=False)[0], participant, rng, count
        )
    return rows[:, recording]


def shuffled_tasks(trials: pd.DataFrame, rng: np.random.Generator, count: int = 1) -> np.ndarray:
    """`count` rows of labels, under the design's own shuffle."""
    tasks = np.array(sorted(set(trials["task"])), object)
    return tasks[shuffled_targets(trials, assignment_of(trials), rng, count)]


def permutation_within(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random permutation that moves nothing out of its stratum."""
    permutation = np.empty(len(strata), int)
    permutation[np.argsort(strata, kind="stable")] = np.lexsort((rng.random(len(strata)), strata))
    return permutation


def share_unchanged(codes: np.ndarray, shuffles: np.ndarray) -> float:
    """How many shuffles at most rename the tasks. No p-value can be smaller than this."""
    if codes.dtype.kind == "f":
        return float((shuffles == codes).all(axis=1).mean())
    first = np.unique(codes, return_index=True)[1]
    names = shuffles[:, first]
    distinct = (np.diff(np.sort(names), axis=1) > 0).all(axis=1)
    return float((distinct & (names[:, codes] == shuffles).all(axis=1)).mean())


def agreement(codes: np.ndarray, shuffles: np.ndarray) -> float:
    """Cohen's kappa between the labels and their shuffles: 1 if shuffling changes nothing."""
    by_luck = ((np.bincount(codes) / len(codes)) ** 2).sum()
    return float(((shuffles == codes).mean() - by_luck) / (1 - by_luck))


def _move_within(
    codes: np.ndarray, unit: np.ndarray, strata: np.ndarray, rng: np.random.Generator, count: int
) -> np.ndarray:
    first = np.unique(unit, return_index=True)[1]
    moves = (permutation_within(strata[first], rng) for _ in range(count))
    return np.array([codes[first][move][unit] for move in moves])


def _rotate(
    scores: np.ndarray, person: np.ndarray, moment: np.ndarray, rng: np.random.Generator, count: int
) -> np.ndarray:
    """A score that changes slowly has no blocks to move, so each session is shifted in a circle."""
    order, sessions = np.lexsort((moment, person)), Segments(np.bincount(person))
    start, length = sessions.starts[sessions.trial], sessions.lengths[sessions.trial]
    rows = np.empty((count, len(scores)))
    for row in rows:
        shift = rng.integers(sessions.lengths)[sessions.trial]
        row[order] = scores[order[start + (sessions.rank + shift) % length]]
    return rows


def _trade(
    codes: np.ndarray, unit: np.ndarray, key: np.ndarray, rng: np.random.Generator, count: int
) -> np.ndarray:
    """Each unit takes another's labels in the order of `key`, stretched to its own size."""
    order, units = np.lexsort((key, unit)), Segments(np.bincount(unit))
    progress = (units.rank + 0.5) / units.lengths[units.trial]
    rows = np.empty((count, len(codes)), codes.dtype)
    for row in rows:
        other = rng.permutation(units.count)[units.trial]
        source = units.starts[other] + (progress * units.lengths[other]).astype(int)
        row[order] = codes[order[source]]
    return rows
