"""The decoder contract."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.options import Aid
from gaze_kedro.scanpaths.families import FAMILIES, visible_columns
from gaze_kedro.scanpaths.features import FeatureSet, TrialFeatures
from gaze_kedro.scanpaths.own_features import OwnFeature
from gaze_kedro.scanpaths.table import are_real, measures_of, take_trials, trial_starts, trials_of
from gaze_kedro.scanpaths.trials import TrialArray, table_of

Target = Literal["task", "score"]
type Trials = TrialArray | pd.DataFrame


@dataclass(repr=False, eq=False, kw_only=True)
class Decoder(BaseEstimator, ABC):
    """A scikit-learn estimator with one sample per trial. It learns only in `fit`.

    Tasks count equally however many trials each has, as they do in balanced accuracy. With
    `target="score"` it is a regressor.
    """

    target: Target = "task"
    families: Sequence[str] = FAMILIES
    own_features: Sequence[OwnFeature] = ()
    seed: int = 0

    # Whether `fit` itself calibrates the probabilities on held-out trials.
    calibrated: ClassVar[bool] = False

    @property
    def regresses(self) -> bool:
        return self.target == "score"

    def obstacle(self) -> str | None:
        """Why this decoder cannot learn its `target` from its `families`, if it cannot."""
        return None

    def fit(self, trials: Trials, y: np.ndarray | None = None, aid: Aid | None = None) -> Self:
        """`y` has a value per trial; by default it is the table's `task` or `score` column."""
        if obstacle := self.obstacle():
            raise InputError(f"{type(self).__name__} {obstacle}.")
        fixations = table_of(trials)
        y = np.asarray(trials_of(fixations)[self.target] if y is None else y)
        if len(y) != len(trial_starts(fixations)):
            raise InputError("y needs one value per trial. `as_trials` gives X, y and groups.")
        if self.regresses:
            self.mean_, self.sd_ = float(np.mean(y)), float(np.std(y)) or 1.0
            targets = (y.astype(float) - self.mean_) / self.sd_
        elif y.dtype.kind == "f" and (y % 1).any():
            raise InputError('y holds measurements. To predict those, set target="score".')
        else:
            labels = y.astype(str) if y.dtype == object else y
            self.classes_, targets = np.unique(labels, return_inverse=True)
        fixations = self._visible(fixations)
        self.measures_ = measures_of(fixations)
        if aid:
            targets[~are_real(trials_of(fixations))] = aid.probabilities.argmax(axis=1)
            self._fit_with(aid, fixations, targets)
        else:
            self._fit(fixations, targets)
        return self

    @available_if(lambda self: not self.regresses)
    def predict_proba(self, trials: Trials) -> np.ndarray:
        """A column per task, in the order of `classes_`."""
        check_is_fitted(self)
        return self._answer(self._visible(trials))

    def predict(self, trials: Trials) -> np.ndarray:
        check_is_fitted(self)
        if self.regresses:
            return self.mean_ + self.sd_ * self._answer(self._visible(trials)).ravel()
        best = self.predict_proba(trials).argmax(axis=1)
        return self.classes_[best]

    def score(self, trials: Trials, y: np.ndarray) -> float:
        """Balanced accuracy, or R²."""
        return (r2_score if self.regresses else balanced_accuracy_score)(y, self.predict(trials))

    def predict_relabelled(
        self, train: pd.DataFrame, labelings: np.ndarray, test: pd.DataFrame
    ) -> np.ndarray:
        """Learn from each row of task codes or scores in turn, and predict the test trials'.

        The shape is (answers, labelings, test trials); only a stand-in gives several answers.
        """
        predicted = [self.fit(train, labels).predict(test) for labels in labelings]
        return np.array([predicted]).astype(labelings.dtype)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.regresses:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _visible(self, trials: Trials) -> pd.DataFrame:
        return visible_columns(table_of(trials), self.families)

    def _new_features(self, feature_set: FeatureSet = "scanpath") -> TrialFeatures:
        return TrialFeatures(feature_set, self.families, self.own_features, fill=False)

    def _fit_with(self, aid: Aid, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        """A model that cannot weigh its trials gets fewer synthetic ones."""
        real = are_real(trials_of(fixations))
        kept = real | (np.cumsum(~real) <= aid.weight * real.sum())
        self._fit(take_trials(fixations, kept), targets[kept])

    @abstractmethod
    def _fit(self, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        """Learn each trial's position in `classes_`, or its standardised score."""

    @abstractmethod
    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        """Each trial's probabilities, or its standardised score."""
