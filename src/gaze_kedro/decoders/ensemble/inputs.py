"""What the members see of each trial. Nothing here is given a label."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.kernel_approximation import Nystroem

from gaze_kedro.decoders.ensemble.views import Cartographer, Views

_CLIP_SD, _LANDMARKS = 3, 250
# How like the others' a trial's maps are is a feature too, given these families.
_COMPARED_VIEWS = {"dwell": {"position"}, "moments": {"position", "length"}}


@dataclass(frozen=True)
class Inputs:
    """`stimulus` numbers each trial's, and is -1 where training did not share it."""

    views: Views
    stimulus: np.ndarray

    @cached_property
    def by_stimulus(self) -> dict[int, np.ndarray]:
        groups = pd.Series(self.stimulus).groupby(self.stimulus).indices
        return {number: trials for number, trials in groups.items() if number >= 0}

    def rows(self, views: Collection[str], trials: np.ndarray) -> np.ndarray:
        parts = [self.views[name][trials] for name in views]
        return np.hstack(parts) if len(parts) > 1 else parts[0]


class Standard:
    """Features relative to their group's mean, and a map in which dot products are a kernel."""

    def fit(self, features: np.ndarray, groups: np.ndarray, seed: int) -> Standard:
        known = groups >= 0
        self.means = pd.DataFrame(features[known]).groupby(groups[known]).mean().to_numpy()
        deviations = pd.DataFrame(features[known] - self.means[groups[known]])
        # A feature that never varies still has a deviation of 1e-16, from rounding.
        self.scale = deviations.std().where(lambda sd: sd > 1e-9).to_numpy()
        landmarks = min(_LANDMARKS, known.sum())
        self.kernel = Nystroem(n_components=landmarks, random_state=seed)
        self.kernel.fit(self._scaled(features, groups)[known])
        return self

    def transform(self, features: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
        scaled = self._scaled(features, groups)
        return [rows.astype(np.float32) for rows in (scaled, self.kernel.transform(scaled))]

    def _scaled(self, features: np.ndarray, groups: np.ndarray) -> np.ndarray:
        return np.nan_to_num((features - self.means[groups]) / self.scale).clip(-_CLIP_SD, _CLIP_SD)


class Describer:
    """Turns trials into `Inputs`. A view "here" is relative to the trial's stimulus."""

    def __init__(self, families: Collection[str]) -> None:
        self.compared = [v for v, needs in _COMPARED_VIEWS.items() if needs <= set(families)]

    def fit_transform(
        self, fixations: pd.DataFrame, features: np.ndarray, stimulus: np.ndarray, seed: int
    ) -> Inputs:
        self.cartographer = Cartographer().fit(fixations)
        inputs = Inputs(self.cartographer.transform(fixations), stimulus)
        self.general = Standard().fit(features, np.zeros_like(stimulus), seed)
        self.typical = [
            np.array([inputs.views[name][t].mean(axis=0) for t in inputs.by_stimulus.values()])
            for name in self.compared
        ]
        self.typical = [maps.astype(np.float16) for maps in self.typical]
        likeness = self._likeness(inputs)
        for trials in inputs.by_stimulus.values():
            # A new trial is no part of the typical map, so a training trial must not be either.
            for column, name in enumerate(self.compared):
                own = (inputs.views[name][trials] ** 2).sum(axis=1)
                others = len(trials) * likeness[trials, column] - own
                likeness[trials, column] = others / (len(trials) - 1)
        if inputs.by_stimulus:
            self.particular = Standard().fit(np.hstack([features, likeness]), stimulus, seed)
        return self._with_features(inputs, features, likeness)

    def transform(
        self, fixations: pd.DataFrame, features: np.ndarray, stimulus: np.ndarray
    ) -> Inputs:
        inputs = Inputs(self.cartographer.transform(fixations), stimulus)
        return self._with_features(inputs, features, self._likeness(inputs))

    def _likeness(self, inputs: Inputs) -> np.ndarray:
        likeness = np.zeros((len(inputs.stimulus), len(self.compared)))
        for column, (name, typical) in enumerate(zip(self.compared, self.typical, strict=True)):
            for number, trials in inputs.by_stimulus.items():
                likeness[trials, column] = inputs.views[name][trials] @ typical[number]
        return likeness

    def _with_features(self, inputs: Inputs, features: np.ndarray, likeness: np.ndarray) -> Inputs:
        views, stimulus = inputs.views, inputs.stimulus
        views["raw"] = np.nan_to_num(features)
        views["features"], views["kernel"] = self.general.transform(
            features, np.zeros_like(stimulus)
        )
        if inputs.by_stimulus:
            views["features here"], views["kernel here"] = self.particular.transform(
                np.hstack([features, likeness]), stimulus
            )
        return inputs
