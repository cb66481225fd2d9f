"""The ensemble for a thousand labellings at once, as the permutation test needs it.

The ridge members are linear in the labels, so they are refitted exactly. A kernel ridge on the
forest's features replaces the forest. Fixed blends replace the learned one: the default shares,
then the places alone and the kernel alone, toward which the ensemble can move its weights.
"""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from sklearn.kernel_approximation import Nystroem

from gaze_kedro.decoders.ensemble.blend import GENERAL_SHARES, PARTICULAR_SHARES
from gaze_kedro.decoders.ensemble.experts import (
    FEATURE_PENALTY,
    MAP_PENALTY,
    Movement,
    Ridge,
    Trials,
    task_targets,
)
from gaze_kedro.decoders.ensemble.maps import VIEWS, GazeMaps

_LANDMARKS, _KERNEL_PENALTY = 400, 1.0
_BLENDS = ("default", "places", "kernel")


def predict_linearly(
    train: tuple[Trials, Trials],
    test: tuple[Trials, Trials],
    labelings: np.ndarray,
    observers: np.ndarray,
    muted: Collection[str],
    seed: int,
) -> np.ndarray:
    """Codes or scores as (blends, labelings, test trials). See `Ensemble._trials` for the pairs."""
    regresses, known = labelings.dtype.kind == "f", pd.notna(test[1].groups)
    tasks = 1 if regresses else labelings.max() + 1
    members = _Members(labelings, tasks, observers, seed)
    blends = {name: np.zeros((len(known), len(labelings), tasks), np.float32) for name in _BLENDS}
    for member, scores in members.scores(train, test):
        if member in muted:
            continue
        scores /= np.sqrt(np.mean(scores[known if member.endswith("here") else ...] ** 2)) + 1e-9
        share = np.where(known, PARTICULAR_SHARES.get(member, 0), GENERAL_SHARES.get(member, 0))
        scores_in_blend = share.astype(np.float32)[:, None, None] * scores
        blends["default"] += scores_in_blend
        if member.startswith(VIEWS):
            blends["places"] += scores_in_blend
        elif member == "forest":
            blends["kernel"] += scores
    answers = (blend[..., 0] if regresses else blend.argmax(axis=2) for blend in blends.values())
    return np.array([answer.T for answer in answers], labelings.dtype)


class _Members:
    """Scores come as (test trials, labelings, tasks)."""

    def __init__(self, labelings: np.ndarray, tasks: int, observers: np.ndarray, seed: int) -> None:
        self._codes, self._observers, self._seed = labelings.T, observers, seed
        self._shape = len(labelings), tasks

    def scores(
        self, train: tuple[Trials, Trials], test: tuple[Trials, Trials]
    ) -> Iterator[tuple[str, np.ndarray]]:
        yield "forest", self._kernel(train[0], test[0])
        for suffix, known, tested in zip(("", " here"), train, test, strict=True):
            if pd.notna(tested.groups).any():
                yield f"movement{suffix}", self._movement(known, tested)
                for view, scores in zip(VIEWS, self._places(known, tested), strict=True):
                    yield f"{view}{suffix}", scores

    def _movement(self, train: Trials, test: Trials) -> np.ndarray:
        expert, scores = Movement(), np.zeros((len(test.groups), *self._shape), np.float32)
        members, _, learned = expert.learn_rows(train, self._observers)
        tested, rows = expert.rows(test)
        scores[tested] = self._ridge(learned, members, rows, FEATURE_PENALTY)
        return scores

    def _places(self, train: Trials, test: Trials) -> np.ndarray:
        scores = np.zeros((len(VIEWS), len(test.groups), *self._shape), np.float32)
        tested = {name: (members, fixations) for name, members, fixations in test.by_group()}
        timed = "duration" in train.fixations
        for name, members, fixations in train.by_group():
            if name in tested:
                maps = GazeMaps().fit(fixations, self._seed)
                known, new = (maps.transform(part, timed) for part in (fixations, tested[name][1]))
                for index, view in enumerate(VIEWS):
                    answer = self._ridge(known[view], members, new[view], MAP_PENALTY)
                    scores[index, tested[name][0]] = answer
        return scores

    def _kernel(self, train: Trials, test: Trials) -> np.ndarray:
        scaling = Movement()
        members, rows, _ = scaling.learn_rows(train, self._observers)
        kernel = Nystroem(
            "laplacian", n_components=min(_LANDMARKS, len(rows)), random_state=self._seed
        )
        known, new = kernel.fit_transform(rows), kernel.transform(scaling.rows(test)[1])
        return self._ridge(known, members, new, _KERNEL_PENALTY)

    def _ridge(
        self, rows: np.ndarray, members: np.ndarray, tested: np.ndarray, penalty: float
    ) -> np.ndarray:
        targets = task_targets(self._codes[members], self._shape[1], np.dtype(np.float32))
        targets = targets.reshape(len(rows), -1)
        if targets.shape[1] <= len(rows):
            scores = Ridge().fit(rows, targets, penalty).scores(tested)
        else:
            # Each training trial's weight in each answer is the same for every labelling.
            each = np.eye(len(rows), dtype=rows.dtype)
            scores = Ridge().fit(rows, each, penalty).scores(tested).astype(np.float32) @ targets
        return scores.reshape(len(tested), *self._shape).astype(np.float32)
