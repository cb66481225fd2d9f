"""What an ensemble of decoder format 1 is made of. Its files name these classes by this path."""

from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.decoders.ensemble.maps import VIEWS, GazeMaps
from gaze_kedro.decoders.ensemble.members import votes
from gaze_kedro.scanpaths.table import take_trials

_CLIP_SD = 3


class Ridge:
    centre: np.ndarray
    coefficients: np.ndarray

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.coefficients


class Places:
    models: dict[str, tuple[GazeMaps, list[Ridge]]]
    timed: bool

    def scores(self, group: str, fixations: pd.DataFrame, features: np.ndarray) -> np.ndarray:
        maps, ridges = self.models[group]
        views = maps.transform(fixations, self.timed)
        return np.array([r.scores(views[name]) for r, name in zip(ridges, VIEWS, strict=True)])


class Movement:
    means: dict[str, np.ndarray]
    scale: np.ndarray
    ridge: Ridge

    def scores(self, group: str, fixations: pd.DataFrame, features: np.ndarray) -> np.ndarray:
        rows = np.nan_to_num((features - self.means[group]) / self.scale)
        return self.ridge.scores(rows.clip(-_CLIP_SD, _CLIP_SD))[None]


class Forest:
    forest: Any
    task_count: int

    def scores(self, group: str, fixations: pd.DataFrame, features: np.ndarray) -> np.ndarray:
        return votes(self.forest, np.nan_to_num(features), self.task_count)[None]


def format_1_logits(
    ensemble: Any, fixations: pd.DataFrame, features: np.ndarray, stimulus: np.ndarray
) -> np.ndarray:
    general = np.vstack([each.scores("all", fixations, features) for each in ensemble.general_])
    logits = np.tensordot(ensemble.general_weights_, general, 1)
    for number in np.unique(stimulus[stimulus >= 0]):
        own = stimulus == number
        given = ensemble.stimuli_[number], take_trials(fixations, own), features[own]
        scores = [general[:, own], *(each.scores(*given) for each in ensemble.particular_)]
        logits[own] = np.tensordot(ensemble.weights_, np.vstack(scores), 1)
    return logits
