"""The ensemble's members. Each gives every trial a score per task."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from gaze_kedro.decoders.ensemble.inputs import Inputs
from gaze_kedro.decoders.ensemble.ridge import Labels, Solver, task_targets

_TREES, _VALIDATION_TREES = 80, 12
_LEAST_LEAF, _MOST_LEAVES = 3, 500


@dataclass(frozen=True)
class Member:
    """One model for `all` trials, one for those of `known` stimuli, or one for `each` stimulus.

    Its default shares are for a trial of a new stimulus, and of a known one.
    """

    views: tuple[str, ...]
    scope: Literal["all", "known", "each"]
    penalty: float
    shares: tuple[float, float]
    needs: tuple[str, ...] = ()

    def groups(self, inputs: Inputs) -> dict[int, np.ndarray]:
        if self.scope == "each":
            return inputs.by_stimulus
        trials = np.flatnonzero((inputs.stimulus >= 0) | (self.scope == "all"))
        return {0: trials} if len(trials) else {}


_PLACES, _MOVES, _MOMENTS = ("position",), ("position", "saccades"), ("position", "length")
FOREST = "forest"
MEMBERS = {
    FOREST: Member(("raw",), "all", 0, (0.4, 0.05)),
    "features": Member(("features",), "all", 1, (0.3, 0)),
    "kernel": Member(("kernel",), "all", 0.5, (0.2, 0)),
    "places": Member(("dwell", "outline"), "all", 2, (0.05, 0), _PLACES),
    "moves": Member(("moves",), "all", 2, (0.05, 0), _MOVES),
    "features here": Member(("features here",), "known", 1.5, (0, 0.3)),
    "kernel here": Member(("kernel here",), "known", 0.3, (0, 0.2)),
    "features of each": Member(("features here",), "each", 3, (0, 0.05)),
    "places of each": Member(("dwell", "stages", "outline"), "each", 2, (0, 0.15), _PLACES),
    "moves of each": Member(("moves",), "each", 2, (0, 0.15), _MOVES),
    "moments of each": Member(("moments",), "each", 2, (0, 0.1), _MOMENTS),
}


def members_for(families: Collection[str], knows_stimuli: bool) -> Sequence[str]:
    return [
        name
        for name, member in MEMBERS.items()
        if set(member.needs) <= set(families) and (knows_stimuli or member.scope == "all")
    ]


class Linear:
    """A ridge model for each of a member's groups of trials."""

    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, inputs: Inputs, labels: Labels, seed: int) -> np.ndarray:
        """Returns out-of-fold scores, as (ways, trials, tasks)."""
        member, tasks = MEMBERS[self.name], labels.task_count
        validated, coefficients, offsets = np.zeros((*labels.folds.shape, tasks)), [], []
        for trials in member.groups(inputs).values():
            solver, own = (
                Solver(inputs.rows(member.views, trials), member.penalty),
                labels.subset(trials),
            )
            for way, train, test in own.rounds():
                targets = task_targets(own.codes[train], tasks)
                validated[way, trials[test]] = solver.held_out(train, test, targets)
            # Half precision halves a decoder for many stimuli, and loses nothing that counts.
            coefficients.append(np.float16(solver.coefficients(task_targets(own.codes, tasks))))
            offsets.append(solver.centre @ coefficients[-1])
        self.coefficients, self.offsets = np.array(coefficients), np.array(offsets)
        return validated

    def scores(self, inputs: Inputs) -> np.ndarray:
        member = MEMBERS[self.name]
        scores = np.zeros((len(inputs.stimulus), self.offsets.shape[1]))
        for group, trials in member.groups(inputs).items():
            rows = inputs.rows(member.views, trials)
            scores[trials] = rows @ self.coefficients[group] - self.offsets[group]
        return scores


class Trees:
    """Extremely randomised trees on trial features, for what is not linear."""

    def fit(self, inputs: Inputs, labels: Labels, seed: int) -> np.ndarray:
        self.task_count, features = labels.task_count, inputs.views["raw"]

        def fitted(train: np.ndarray, trees: int) -> Any:
            codes, leaf = labels.codes[train], max(_LEAST_LEAF, len(train) // _MOST_LEAVES)
            shared = {"min_samples_leaf": leaf, "max_features": "sqrt", "random_state": seed}
            if codes.dtype.kind == "f":
                return ExtraTreesRegressor(trees, **shared).fit(
                    features[train], codes - codes.mean()
                )
            forest = ExtraTreesClassifier(trees, class_weight="balanced", **shared)
            return forest.fit(features[train], codes)

        self.forest = fitted(np.arange(len(features)), _TREES)
        validated = np.zeros((*labels.folds.shape, self.task_count))
        for way, train, test in labels.rounds():
            validated[way, test] = votes(
                fitted(train, _VALIDATION_TREES), features[test], self.task_count
            )
        return validated

    def scores(self, inputs: Inputs) -> np.ndarray:
        return votes(self.forest, inputs.views["raw"], self.task_count)


def votes(forest: Any, features: np.ndarray, task_count: int) -> np.ndarray:
    if not hasattr(forest, "classes_"):
        return forest.predict(features)[:, None]
    shares = np.zeros((len(features), task_count))
    shares[:, forest.classes_] = forest.predict_proba(features)
    return shares - 1 / task_count
