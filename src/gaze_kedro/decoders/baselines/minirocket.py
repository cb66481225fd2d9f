"""MiniRocket on a trial's first 128 fixations (looped if fewer)."""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gaze_kedro.compute.neural import start_torch
from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.baselines.rocket_features import RocketFeatures
from gaze_kedro.decoders.on_features import probabilities_of
from gaze_kedro.scanpaths.families import hidden_by_name
from gaze_kedro.scanpaths.segments import Segments

_LONGEST, _SHORTEST = 128, 16


class MiniRocket(Decoder):
    def obstacle(self) -> str | None:
        if hidden_by_name(self.families):
            return "needs position, saccades and length"
        return "predicts no score" if self.regresses else None

    def _fit(self, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        start_torch(self.seed)
        self.length_ = int(np.clip(Segments.of(fixations).lengths.max(), _SHORTEST, _LONGEST))
        self.scaler_ = StandardScaler().fit(self._channels(fixations))
        self.rocket_ = RocketFeatures().fit(self._series(fixations), self.seed)
        ridge = RidgeClassifierCV(np.logspace(-1, 6, 12), class_weight="balanced")
        self.model_ = make_pipeline(StandardScaler(), ridge).fit(self._features(fixations), targets)

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        return probabilities_of(self.model_, self._features(fixations), len(self.classes_))

    def _channels(self, fixations: pd.DataFrame) -> np.ndarray:
        columns = [
            np.log(fixations[n]) if n == "duration" else fixations[n] for n in self.measures_
        ]
        return np.column_stack(columns)

    def _series(self, fixations: pd.DataFrame) -> np.ndarray:
        trials = Segments.of(fixations)
        rows = trials.starts[:, None] + np.arange(self.length_) % trials.lengths[:, None]
        scaled = np.nan_to_num(self.scaler_.transform(self._channels(fixations)))
        return scaled[rows].swapaxes(1, 2).astype(np.float32)

    def _features(self, fixations: pd.DataFrame) -> np.ndarray:
        return self.rocket_.transform(self._series(fixations))
