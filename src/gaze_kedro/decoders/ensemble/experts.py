"""The ensemble's members. Each gives every trial a score per task."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from scipy.linalg import solve
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from gaze_kedro.decoders.ensemble.maps import VIEWS, GazeMaps
from gaze_kedro.scanpaths.table import trial_lengths

SYNTHETIC = -1
MAP_PENALTY, FEATURE_PENALTY = 2.0, 1.5
_HABITS_REMOVED = 0.75
_CLIP_SD = 3
_TREES, _VALIDATION_TREES = 120, 40

# Takes masks of the trials to learn from and to score, and returns the scores.
Validator = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Trials:
    """`groups` holds each trial's stimulus, or NaN where training did not share it."""

    fixations: pd.DataFrame
    features: np.ndarray
    groups: np.ndarray

    @cached_property
    def _lengths(self) -> np.ndarray:
        return trial_lengths(self.fixations)

    def by_group(self) -> Iterator[tuple[str, np.ndarray, pd.DataFrame]]:
        starts = np.cumsum(self._lengths) - self._lengths
        for name, members in pd.Series(self.groups).groupby(self.groups).indices.items():
            if len(members) == len(self.groups):
                yield name, members, self.fixations
                continue
            rows = np.concatenate([np.arange(self._lengths[i]) + starts[i] for i in members])
            yield name, members, self.fixations.iloc[rows]


@dataclass(frozen=True)
class Labels:
    """`folds` has a row per way of splitting: each trial's inner fold, or `SYNTHETIC`.

    For a score, `codes` are its standardised values, and count as one task.
    """

    codes: np.ndarray
    observers: np.ndarray
    folds: np.ndarray
    task_count: int

    def subset(self, members: np.ndarray) -> "Labels":
        return Labels(
            self.codes[members], self.observers[members], self.folds[:, members], self.task_count
        )

    def validate(self, score: Validator) -> np.ndarray:
        """Out-of-fold scores. Synthetic trials take no part: their generator saw every fold."""
        scores = np.zeros((*self.folds.shape, self.task_count))
        for way, folds in enumerate(self.folds):
            real = folds != SYNTHETIC
            for fold in np.unique(folds[real]):
                if (train := real & (folds != fold)).any():
                    scores[way, folds == fold] = score(train, folds == fold)
        return scores


def task_targets(codes: np.ndarray, task_count: int, dtype: np.dtype) -> np.ndarray:
    """Task indicators, built so that how often a task occurs says nothing. Trials come first.

    In a counterbalanced design those counts would give away a held-out participant's tasks.
    """
    if codes.dtype.kind == "f":
        return (codes - codes.mean(axis=0))[..., None].astype(dtype)
    targets = np.eye(task_count, dtype=dtype)[codes]
    shares = np.maximum(targets.mean(axis=0), 1 / len(codes))
    return (targets - targets.mean(axis=0)) / np.sqrt(shares)


class Ridge:
    """Penalised least squares, with the penalty relative to the rows' own variance."""

    def fit(self, rows: np.ndarray, targets: np.ndarray, penalty: float) -> Self:
        """Centres `rows` in place: a large study's maps take most of a worker's memory."""
        self.centre = rows.mean(axis=0)
        rows -= self.centre
        wide = rows.shape[1] > len(rows)
        gram = rows @ rows.T if wide else rows.T @ rows
        gram[np.diag_indices(len(gram))] += penalty * np.trace(gram) / len(gram) + 1e-6
        solution = solve(gram, targets if wide else rows.T @ targets, assume_a="pos")
        self.coefficients = rows.T @ solution if wide else solution
        return self

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.coefficients


def _fit_ridge(
    rows: np.ndarray, labels: Labels, penalty: float, training_rows: np.ndarray | None = None
) -> tuple[Ridge, np.ndarray]:
    learned = rows if training_rows is None else training_rows

    def fitted(train: np.ndarray | slice) -> Ridge:
        targets = task_targets(labels.codes[train], labels.task_count, rows.dtype)
        return Ridge().fit(learned[train], targets, penalty)

    # Validation comes first, since the last fit overwrites the rows.
    validated = labels.validate(lambda train, test: fitted(train).scores(rows[test]))
    return fitted(slice(None)), validated


class Expert(Protocol):
    """Scores come as (members, trials, tasks). `fit` returns them out of fold, for each way."""

    def fit(self, trials: Trials, labels: Labels, seed: int) -> np.ndarray: ...

    def scores(self, trials: Trials) -> np.ndarray: ...


class Places:
    """Per group, a ridge model on each view of where the eyes went."""

    def fit(self, trials: Trials, labels: Labels, seed: int) -> np.ndarray:
        self.task_count, self.timed = labels.task_count, "duration" in trials.fixations
        self.models: dict[str, tuple[GazeMaps, list[Ridge]]] = {}
        validated = np.zeros((len(labels.folds), len(VIEWS), len(trials.groups), self.task_count))
        for name, members, fixations in trials.by_group():
            maps, ridges = GazeMaps().fit(fixations, seed), []
            for view, rows in enumerate(maps.transform(fixations, self.timed).values()):
                ridge, validated[:, view, members] = _fit_ridge(
                    rows, labels.subset(members), MAP_PENALTY
                )
                ridges.append(ridge)
            self.models[name] = maps, ridges
        return validated

    def scores(self, trials: Trials) -> np.ndarray:
        scores = np.zeros((len(VIEWS), len(trials.groups), self.task_count))
        for name, members, fixations in trials.by_group():
            maps, ridges = self.models[name]
            for view, rows in enumerate(maps.transform(fixations, self.timed).values()):
                scores[view, members] = ridges[view].scores(rows)
        return scores


class Movement:
    """One ridge model on trial features, each taken relative to its group's mean."""

    def fit(self, trials: Trials, labels: Labels, seed: int) -> np.ndarray:
        members, rows, learned = self.learn_rows(trials, labels.observers)
        validated = np.zeros((len(labels.folds), 1, len(trials.groups), labels.task_count))
        self.ridge, validated[:, 0, members] = _fit_ridge(
            rows, labels.subset(members), FEATURE_PENALTY, learned
        )
        return validated

    def scores(self, trials: Trials) -> np.ndarray:
        scores = np.zeros((1, len(trials.groups), self.ridge.coefficients.shape[1]))
        members, rows = self.rows(trials)
        scores[0, members] = self.ridge.scores(rows)
        return scores

    def learn_rows(
        self, trials: Trials, observers: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Learn the means and scales. Returns `rows`, and the rows that the ridge learns from."""
        means = pd.DataFrame(trials.features).groupby(trials.groups).mean()
        self.means = dict(zip(means.index, means.to_numpy(), strict=True))
        members, deviations = self._deviations(trials)
        self.scale = pd.DataFrame(deviations).std().replace(0, np.nan).to_numpy()
        rows = self._scaled(deviations)
        # Learning mostly within observers keeps their habits from passing as tasks.
        habits = pd.DataFrame(rows).groupby(observers[members]).transform("mean").to_numpy()
        return members, rows, rows - _HABITS_REMOVED * habits

    def rows(self, trials: Trials) -> tuple[np.ndarray, np.ndarray]:
        """The trials that have a group, and their scaled features."""
        members, deviations = self._deviations(trials)
        return members, self._scaled(deviations)

    def _deviations(self, trials: Trials) -> tuple[np.ndarray, np.ndarray]:
        members = np.flatnonzero(pd.notna(trials.groups))
        means = np.reshape(
            [self.means[name] for name in trials.groups[members]], (-1, trials.features.shape[1])
        )
        return members, trials.features[members] - means

    def _scaled(self, deviations: np.ndarray) -> np.ndarray:
        return np.nan_to_num(deviations / self.scale).clip(-_CLIP_SD, _CLIP_SD)


class Forest:
    """Extremely randomised trees on trial features, for what is not linear."""

    def fit(self, trials: Trials, labels: Labels, seed: int) -> np.ndarray:
        self.task_count, features = labels.task_count, np.nan_to_num(trials.features)

        def fitted(train: np.ndarray | slice, trees: int) -> Any:
            shared = {"min_samples_leaf": 3, "max_features": "sqrt", "random_state": seed}
            if labels.codes.dtype.kind == "f":
                centred = labels.codes[train] - labels.codes[train].mean()
                return ExtraTreesRegressor(trees, **shared).fit(features[train], centred)
            forest = ExtraTreesClassifier(trees, class_weight="balanced", **shared)
            return forest.fit(features[train], labels.codes[train])

        self.forest = fitted(slice(None), _TREES)
        return labels.validate(
            lambda train, test: self._votes(fitted(train, _VALIDATION_TREES), features[test])
        )[:, None]

    def scores(self, trials: Trials) -> np.ndarray:
        return self._votes(self.forest, np.nan_to_num(trials.features))[None]

    def _votes(self, forest: Any, features: np.ndarray) -> np.ndarray:
        if isinstance(forest, ExtraTreesRegressor):
            return forest.predict(features)[:, None]
        votes = np.zeros((len(features), self.task_count))
        votes[:, forest.classes_] = forest.predict_proba(features)
        return votes - 1 / self.task_count
