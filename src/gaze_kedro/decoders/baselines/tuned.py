"""Standard classifiers on the trial features, each tuned on inner folds of held-out people."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from gaze_kedro.decoders.on_features import FeatureDecoder, Shares
from gaze_kedro.protocols.design import whole_recordings
from gaze_kedro.scanpaths.table import trials_of

_INNER_FOLDS, _TREES, _TREES_WHILE_TUNING = 3, 300, 60
_GRIDS: dict[str, dict[str, list[Any]]] = {
    "logistic": {"model__C": [0.003, 0.01, 0.03, 0.1, 0.3, 1, 10]},
    "svm": {"model__C": [0.3, 1, 3, 10], "model__gamma": [0.001, 0.004, 0.015]},
    "forest": {"model__min_samples_leaf": [1, 4], "model__max_features": ["sqrt", 0.3]},
}


@dataclass(repr=False, eq=False)
class Tuned(FeatureDecoder):
    kind: Literal["logistic", "svm", "forest"] = "logistic"

    @property
    def weighs_trials(self) -> bool:
        return False

    def obstacle(self) -> str | None:
        return "predicts no score" if self.regresses else None

    def _learn_features(self, fixations: pd.DataFrame) -> pd.DataFrame:
        trials = trials_of(fixations)
        people = pd.factorize(trials["participant"])[0]
        self.groups_ = people if people.max() >= _INNER_FOLDS - 1 else whole_recordings(trials)
        return super()._learn_features(fixations)

    def _fitted(self, features: pd.DataFrame, targets: np.ndarray, shares: Shares = 1) -> Pipeline:
        shared = {"class_weight": "balanced", "random_state": self.seed}
        model = {
            "logistic": LogisticRegression(max_iter=1000, **shared),
            "svm": SVC(**shared),
            "forest": RandomForestClassifier(_TREES_WHILE_TUNING, **shared),
        }[self.kind]
        steps = Pipeline(
            [
                ("fill", SimpleImputer(strategy="median")),
                ("scale", StandardScaler()),
                ("model", model),
            ]
        )
        folds = GroupKFold(_INNER_FOLDS, shuffle=True, random_state=self.seed)
        # An inner fold of a small study may hold one label only, and then tells no setting apart.
        search = GridSearchCV(
            steps,
            _GRIDS[self.kind],
            scoring="balanced_accuracy",
            cv=folds,
            refit=False,
            error_score=0,
        )
        steps.set_params(**search.fit(features, targets, groups=self.groups_).best_params_)
        if self.kind == "forest":
            steps.set_params(model__n_estimators=_TREES)
        return steps.fit(features, targets)
