"""Blend the experts with weights learned on inner folds of held-out participants."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import chdtri, log_softmax, softmax
from sklearn.utils.class_weight import compute_sample_weight

from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.ensemble.experts import (
    SYNTHETIC,
    Expert,
    Forest,
    Labels,
    Movement,
    Places,
    Trials,
)
from gaze_kedro.decoders.ensemble.rhythm import rhythm_features
from gaze_kedro.scanpaths.design import whole_recordings
from gaze_kedro.scanpaths.features import TrialFeatures
from gaze_kedro.scanpaths.splits import group_folds
from gaze_kedro.scanpaths.table import REAL, trials_of

_INNER_FOLDS = 5
_FEWEST_TRIALS_OF_A_STIMULUS = 4
# Each member's share, in the experts' order, unless the study's own inner folds overrule it.
_GENERAL_PRIOR = np.array([0.45, 0.1, 0.05, 0.05, 0.1, 0.25])
_PARTICULAR_PRIOR = np.array([0, 0, 0, 0, 0, 0.08, 0.65, 0.09, 0.04, 0.04, 0.1])
_SIGNIFICANCE, _SIZE_PENALTY = 0.001, 0.25
_LEAST_WEIGHT = 1e-4


class Ensemble(Decoder):
    """General experts judge any trial; particular ones compare it with its stimulus's trials."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def _fit(self, fixations: pd.DataFrame, codes: np.ndarray) -> None:
        table = trials_of(fixations)
        real = (
            (table["generator"] == REAL).to_numpy()
            if "generator" in table
            else np.ones(len(table), bool)
        )
        counts = table["stimulus"][real].value_counts() if "stimulus" in table else pd.Series()
        self.stimuli_ = [name for name, n in counts.items() if n >= _FEWEST_TRIALS_OF_A_STIMULUS]
        self.features_ = TrialFeatures().fit(fixations)
        folds = np.full(len(table), SYNTHETIC)
        folds[real] = self._inner_folds(table[real], codes[real])
        # Synthetic trials count as one observer, whose mean holds no one's habits.
        observers = pd.factorize(table["participant"].where(real))[0]
        labels = Labels(codes, observers, folds, len(self.classes_))

        self.general_: list[Expert] = [Movement(), Places(), Forest()]
        self.particular_: list[Expert] = [Movement(), Places()] if self.stimuli_ else []
        pooled, grouped = self._trials(fixations)
        general = [expert.fit(pooled, labels, self.seed) for expert in self.general_]
        particular = [expert.fit(grouped, labels, self.seed) for expert in self.particular_]
        alone = general
        if len(self.stimuli_) > 1:
            # Alone they judge only new stimuli, and folds that share stimuli would flatter them.
            folds = folds.copy()
            stimulus = table["stimulus"][real].fillna("").to_numpy()
            folds[real] = group_folds(stimulus, codes[real], _INNER_FOLDS, self._rng())
            by_stimulus = replace(labels, folds=folds)
            alone = [type(expert)().fit(pooled, by_stimulus, self.seed) for expert in self.general_]
        self.general_weights_ = _blend(np.vstack(alone)[:, real], codes[real], _GENERAL_PRIOR)
        if particular:
            known = real & pd.notna(grouped.groups)
            self.weights_ = _blend(
                np.vstack(general + particular)[:, known], codes[known], _PARTICULAR_PRIOR
            )

    def predict_proba(self, fixations: pd.DataFrame) -> np.ndarray:
        pooled, grouped = self._trials(fixations)
        general = [expert.scores(pooled) for expert in self.general_]
        logits = np.tensordot(self.general_weights_, np.vstack(general), 1)
        if (known := pd.notna(grouped.groups)).any():
            scores = np.vstack(general + [expert.scores(grouped) for expert in self.particular_])
            logits[known] = np.tensordot(self.weights_, scores, 1)[known]
        return softmax(logits, axis=1)

    def _trials(self, fixations: pd.DataFrame) -> tuple[Trials, Trials]:
        """The same trials as one group, and grouped by known stimulus."""
        rhythm = rhythm_features(fixations, self.features_.spread_, "duration" in self.measures_)
        features = np.hstack([self.features_.transform(fixations), rhythm])
        stimulus = trials_of(fixations).reindex(columns=["stimulus"])["stimulus"]
        groups = stimulus.where(stimulus.isin(self.stimuli_)).to_numpy(object)
        grouped = Trials(fixations[["participant", "trial", *self.measures_]], features, groups)
        return replace(grouped, groups=np.full(len(groups), "all", object)), grouped

    def _inner_folds(self, real: pd.DataFrame, codes: np.ndarray) -> np.ndarray:
        participants = real["participant"].to_numpy()
        units = participants if len(set(participants)) >= 3 else whole_recordings(real)
        return group_folds(units, codes, _INNER_FOLDS, self._rng())

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


def _blend(scores: np.ndarray, codes: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Positive weights that minimise held-out log loss, which also calibrates the result."""
    scale = scores.std(axis=(1, 2)) + 1e-3
    scores, truth = scores / scale[:, None, None], np.eye(scores.shape[2])[codes]
    importance, prior = compute_sample_weight("balanced", codes)[:, None], prior / prior.sum()

    def loss(weights: np.ndarray) -> float:
        log_probabilities = log_softmax(np.tensordot(weights, scores, 1), axis=1)
        return _SIZE_PENALTY * weights.sum() ** 2 - (importance * truth * log_probabilities).sum()

    positive = [(_LEAST_WEIGHT, None)]
    scaled = minimize(lambda size: loss(size * prior), [1.0], bounds=positive)
    free = minimize(loss, prior, bounds=positive * len(prior))
    # A likelihood-ratio test: in a small study, fitting every weight mostly fits noise.
    convincing = 2 * (scaled.fun - free.fun) > chdtri(len(prior) - 1, _SIGNIFICANCE)
    return (free.x if convincing else scaled.x * prior) / scale
