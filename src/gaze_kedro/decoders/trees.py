"""The paper's four tree ensembles, on trial features."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble

from gaze_kedro.decoders.on_features import FeatureDecoder, Shares

# The boosters share their settings, so that they differ only in their algorithms.
_LEARNING_RATE, _DEPTH, _FEATURE_SHARE, _BINS = 0.1, 4, 0.3, 63
_MOST_TRIALS_A_TREE = 3000


@dataclass(repr=False, eq=False)
class TreeDecoder(FeatureDecoder):
    trees: int = 100

    @abstractmethod
    def _estimator(self, trials: int) -> Any:
        """An unfitted classifier or regressor that accepts NaN."""

    def _fitted(self, features: pd.DataFrame, targets: np.ndarray, shares: Shares = 1) -> Any:
        return self._estimator(len(targets)).fit(
            features, targets, sample_weight=self._weights(targets, shares)
        )


def _smallest_leaf(trials: int) -> int:
    """The libraries' default of 20 allows no split at all in a study of 30 trials."""
    return int(np.clip(trials // 20, 2, 20))


class RandomForest(TreeDecoder):
    def _estimator(self, trials: int) -> Any:
        kind = ensemble.RandomForestRegressor if self.regresses else ensemble.RandomForestClassifier
        return kind(
            self.trees,
            max_features="sqrt",
            min_samples_leaf=2,
            max_samples=_MOST_TRIALS_A_TREE if trials > _MOST_TRIALS_A_TREE else None,
            random_state=self.seed,
        )


class LightGBM(TreeDecoder):
    def _estimator(self, trials: int) -> Any:
        from lightgbm import LGBMClassifier, LGBMRegressor

        return (LGBMRegressor if self.regresses else LGBMClassifier)(
            n_estimators=self.trees,
            learning_rate=_LEARNING_RATE,
            max_depth=_DEPTH,
            colsample_bytree=_FEATURE_SHARE,
            max_bin=_BINS,
            min_child_samples=_smallest_leaf(trials),
            random_state=self.seed,
            deterministic=True,
            force_col_wise=True,
            n_jobs=1,
            verbose=-1,
        )


class XGBoost(TreeDecoder):
    def _estimator(self, trials: int) -> Any:
        from xgboost import XGBClassifier, XGBRegressor

        return (XGBRegressor if self.regresses else XGBClassifier)(
            n_estimators=self.trees,
            learning_rate=_LEARNING_RATE,
            max_depth=_DEPTH,
            colsample_bytree=_FEATURE_SHARE,
            max_bin=_BINS,
            random_state=self.seed,
            n_jobs=1,
        )


class HistGradientBoosting(TreeDecoder):
    def _estimator(self, trials: int) -> Any:
        kind = ensemble.HistGradientBoostingClassifier
        return (ensemble.HistGradientBoostingRegressor if self.regresses else kind)(
            max_iter=self.trees,
            learning_rate=_LEARNING_RATE,
            max_depth=_DEPTH,
            max_features=_FEATURE_SHARE,
            max_bins=_BINS,
            min_samples_leaf=_smallest_leaf(trials),
            early_stopping=False,
            random_state=self.seed,
        )
