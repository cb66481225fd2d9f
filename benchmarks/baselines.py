"""Decoders to compare the ensemble with."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, softmax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from gaze_kedro.decoders.base import Decoder
from gaze_kedro.scanpaths.features import TrialFeatures
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import relabel, trials_of


class DensityRecipe(Decoder):
    """The mean log probability of three models: logistic regression on features standardised per
    stimulus, a 30 px fixation density per stimulus and task shrunk to the stimulus's, extra trees.
    """

    KERNEL_PX, SHRINKAGE_TRIALS = 30, 3

    def _fit(self, fixations: pd.DataFrame, codes: np.ndarray) -> None:
        self.train_ = relabel(fixations, self.classes_[codes])
        self.features_ = TrialFeatures(fill=False).fit(fixations)
        self.norms_ = self.features_.transform(fixations).groupby(trials_of(fixations)["stimulus"])
        rows = self._standardised(fixations)
        self.models_ = [
            LogisticRegression(C=0.05, class_weight="balanced", max_iter=500).fit(rows, codes),
            ExtraTreesClassifier(300, min_samples_leaf=2, random_state=self.seed).fit(rows, codes),
        ]

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        rows = self._standardised(fixations)
        logs = [np.log(model.predict_proba(rows) + 1e-3) for model in self.models_]
        return softmax(
            np.mean([*logs, log_softmax(self._density(fixations), axis=1)], axis=0), axis=1
        )

    def _standardised(self, fixations: pd.DataFrame) -> np.ndarray:
        stimulus = trials_of(fixations)["stimulus"]
        mean, sd = (
            part.loc[stimulus].to_numpy() for part in (self.norms_.mean(), self.norms_.std())
        )
        return np.nan_to_num(
            (self.features_.transform(fixations).to_numpy() - mean) / (sd + 1e-9)
        ).clip(-4, 4)

    def _density(self, fixations: pd.DataFrame) -> np.ndarray:
        ratios = np.zeros((len(fixations), len(self.classes_)))
        for stimulus, rows in fixations.groupby("stimulus").indices.items():
            known = self.train_[self.train_["stimulus"] == stimulus]
            distances = cdist(fixations[["x", "y"]].iloc[rows], known[["x", "y"]], "sqeuclidean")
            kernel = np.exp(-distances / (2 * self.KERNEL_PX**2)) + 1e-4
            for index, task in enumerate(self.classes_):
                own = (known["task"] == task).to_numpy()
                if own.any():
                    count = known[own]["participant"].nunique()
                    share = count / (count + self.SHRINKAGE_TRIALS)
                    ratio = kernel[:, own].mean(axis=1) / kernel.mean(axis=1)
                    ratios[rows, index] = np.log(share * ratio + 1 - share)
        trials = Segments.of(fixations)
        return np.column_stack([trials.sum(column) for column in ratios.T])
