"""Decoders that hand the trial features to a scikit-learn estimator."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.options import Aid
from gaze_kedro.scanpaths.features import FeatureSet
from gaze_kedro.scanpaths.table import are_real, trials_of

Shares = np.ndarray | float


@dataclass(repr=False, eq=False, kw_only=True)
class FeatureDecoder(Decoder):
    feature_set: FeatureSet = "scanpath"

    @property
    def weighs_trials(self) -> bool:
        return True

    @abstractmethod
    def _fitted(self, features: pd.DataFrame, targets: np.ndarray, shares: Shares = 1) -> Any:
        """An estimator fitted on features that may hold NaN. `shares` is what each trial counts."""

    def _fit(self, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        self.classifier_ = self._fitted(self._learn_features(fixations), targets)

    def _fit_with(self, aid: Aid, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        if not self.weighs_trials:
            return super()._fit_with(aid, fixations, targets)
        real = are_real(trials_of(fixations))
        shares = np.where(real, 1, aid.weight * real.sum() / (~real).sum())
        self.classifier_ = self._fitted(self._learn_features(fixations), targets, shares)

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        features, model = self.inputs(fixations), self.classifier_
        return (
            model.predict(features)
            if self.regresses
            else probabilities_of(model, features, len(self.classes_))
        )

    def predict_relabelled(
        self, train: pd.DataFrame, labelings: np.ndarray, test: pd.DataFrame
    ) -> np.ndarray:
        known, tested = self._learn_features(train), self.inputs(test)
        predicted = np.empty((1, len(labelings), len(tested)), labelings.dtype)
        for row, labels in enumerate(labelings):
            # A shuffle can leave a fold without some task, or with only one.
            present, codes = np.unique(labels, return_inverse=True)
            if len(present) == 1:
                predicted[0, row] = present[0]
            elif self.regresses:
                standard = self._fitted(known, (labels - labels.mean()) / labels.std()).predict(
                    tested
                )
                predicted[0, row] = labels.mean() + labels.std() * np.ravel(standard)
            else:
                predicted[0, row] = present[self._fitted(known, codes).predict(tested)]
        return predicted

    def _weights(self, targets: np.ndarray, shares: Shares) -> np.ndarray | None:
        if self.regresses:
            return None
        totals = np.bincount(targets, np.broadcast_to(shares, targets.shape))
        return shares * totals.sum() / (np.count_nonzero(totals) * totals[targets])

    def _learn_features(self, fixations: pd.DataFrame) -> pd.DataFrame:
        self.features_ = self._new_features(self.feature_set).fit(fixations)
        features = self.features_.transform(fixations)
        # A feature that never varies is useless, and one that is always NaN is refused by some.
        self.columns_ = list(features.columns[features.nunique() > 1]) or list(features)[:1]
        return features[self.columns_].rename(columns=self._plain_name)

    def inputs(self, fixations: pd.DataFrame) -> pd.DataFrame:
        return self.features_.transform(fixations)[self.columns_].rename(columns=self._plain_name)

    def _plain_name(self, feature: str) -> str:
        """The boosters refuse the signs that users' areas and features may have."""
        return feature if feature.isidentifier() else f"feature_{self.columns_.index(feature)}"


def probabilities_of(model: Any, inputs: Any, task_count: int) -> np.ndarray:
    """From whatever a classifier of task codes offers."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(inputs))
    if hasattr(model, "decision_function"):
        margins = model.decision_function(inputs)
        return softmax(margins if margins.ndim == 2 else np.c_[-margins, margins], axis=1)
    return np.eye(task_count)[model.predict(inputs)]
