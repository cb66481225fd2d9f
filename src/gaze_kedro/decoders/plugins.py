"""A user's own model as a decoder: an estimator on features, or a class that reads fixations."""

import inspect
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.compute.seeds import seed_globals
from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.on_features import FeatureDecoder, Shares
from gaze_kedro.scanpaths.families import hidden_by_name
from gaze_kedro.scanpaths.table import trial_starts, with_plain_text


def as_decoder(model: Any) -> Decoder:
    """A model reads fixations if its `fit` calls them so."""
    if isinstance(model, Decoder):
        return deepcopy(model)
    if not (
        hasattr(model, "fit") and (hasattr(model, "predict") or hasattr(model, "predict_proba"))
    ):
        raise TypeError("it needs the methods fit and predict")
    first = next(iter(inspect.signature(model.fit).parameters), None)
    return OnFixations(model) if first in ("fixations", "trials") else OnFeatures(model)


@dataclass(repr=False, eq=False)
class OnFeatures(FeatureDecoder):
    """The estimator is given the trial features, filled in and scaled."""

    model: Any = None

    def obstacle(self) -> str | None:
        return _wrong_kind(self.model, self.regresses)

    @property
    def weighs_trials(self) -> bool:
        """Lightly weighted trials would still set the scaling, and a kernel's width."""
        return False

    def _fitted(self, features: pd.DataFrame, targets: np.ndarray, shares: Shares = 1) -> Pipeline:
        model, weights = _seeded_copy(self.model, self.seed), {}
        if has_fit_parameter(model, "sample_weight") and not getattr(model, "class_weight", None):
            weights = {"model__sample_weight": self._weights(targets, shares)}
        fill = SimpleImputer(strategy="median", keep_empty_features=True)
        steps = [("fill", fill), ("scale", StandardScaler()), ("model", model)]
        return Pipeline(steps).fit(features, targets, **weights)


@dataclass(repr=False, eq=False)
class OnFixations(Decoder):
    """The model has `fit(fixations, y)`, and `predict` or `predict_proba` with a row per trial."""

    model: Any = None

    def obstacle(self) -> str | None:
        if hidden := hidden_by_name(self.families):
            return f"reads fixations, in which {listing(hidden)} cannot be hidden"
        if self.regresses and not hasattr(self.model, "predict"):
            return "predicts no score"
        return _wrong_kind(self.model, self.regresses)

    def _fit(self, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        self.model_ = _seeded_copy(self.model, self.seed)
        y = self.mean_ + self.sd_ * targets if self.regresses else self.classes_[targets]
        self.model_.fit(with_plain_text(fixations), y)

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        fixations, model = with_plain_text(fixations), self.model_
        if self.regresses:
            answers = (np.reshape(model.predict(fixations), (-1, 1)) - self.mean_) / self.sd_
        elif hasattr(model, "predict_proba"):
            order = np.argsort(getattr(model, "classes_", self.classes_))
            answers = np.asarray(model.predict_proba(fixations), float)
            answers = answers[:, order] if answers.shape[1:] == order.shape else answers
        else:
            answers = (np.reshape(model.predict(fixations), (-1, 1)) == self.classes_).astype(float)
        shape = len(trial_starts(fixations)), 1 if self.regresses else len(self.classes_)
        sound = answers.shape == shape and np.isfinite(answers).all()
        if not (sound and (self.regresses or np.allclose(answers.sum(axis=1), 1, atol=1e-3))):
            raise InputError(
                f"{type(model).__name__} must answer once for each of the {shape[0]} trials: with "
                "a number, a label that it was trained on, or probabilities that sum to 1."
            )
        return answers


def _wrong_kind(model: Any, regresses: bool) -> str | None:
    if not isinstance(model, BaseEstimator):
        return "predicts no score" if regresses and hasattr(model, "predict_proba") else None
    if regresses and is_classifier(model):
        return "predicts no score"
    return "predicts only scores" if is_regressor(model) and not regresses else None


def _seeded_copy(model: Any, seed: int) -> Any:
    seed_globals(seed)
    model = deepcopy(model)
    if isinstance(model, BaseEstimator):
        settings = model.get_params()
        unseeded = [
            name for name in settings if name.endswith("random_state") and settings[name] is None
        ]
        model.set_params(**dict.fromkeys(unseeded, seed))
    return model
