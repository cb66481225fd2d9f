"""After Coutrot, Hsiao & Chan (2018): a hidden Markov model per trial, and LDA on its parameters.

Theirs is variational and may drop states. This one has three, with priors that steady short trials.
"""

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gaze_kedro.decoders.base import Decoder
from gaze_kedro.scanpaths.families import hidden_by_name
from gaze_kedro.scanpaths.segments import Segments, gaze_spread
from gaze_kedro.scanpaths.table import in_batches

_STATES, _ROUNDS = 3, 15
# In fixations' worth of evidence, and in squared spreads.
_PRIOR_WEIGHT, _PRIOR_VARIANCE = 0.5, 0.1


class HiddenMarkov(Decoder):
    def obstacle(self) -> str | None:
        if hidden_by_name(self.families):
            return "needs position, saccades and length"
        return "predicts no score" if self.regresses else None

    def _fit(self, fixations: pd.DataFrame, targets: np.ndarray) -> None:
        self.spread_, count = gaze_spread(fixations), len(self.classes_)
        lda = LinearDiscriminantAnalysis("lsqr", "auto", np.full(count, 1 / count))
        self.model_ = make_pipeline(StandardScaler(), lda).fit(self._parameters(fixations), targets)

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        return self.model_.predict_proba(self._parameters(fixations))

    def _parameters(self, fixations: pd.DataFrame) -> np.ndarray:
        return np.vstack(
            [
                fit_models(part[["x", "y"]].to_numpy(float) / self.spread_, Segments.of(part))
                for part in in_batches(fixations)
            ]
        )


def fit_models(positions: np.ndarray, trials: Segments) -> np.ndarray:
    """Per trial: the states' priors, centres, variances and transitions, from left to right."""
    from_left = (
        np.argsort(np.lexsort((positions[:, 0], trials.trial))) - trials.starts[trials.trial]
    )
    states = np.eye(_STATES)[_STATES * from_left // trials.lengths[trials.trial]]
    moves = np.zeros((trials.count, _STATES, _STATES))
    for _ in range(_ROUNDS):
        centres, variances = _shapes(positions, states, trials)
        priors, transitions = _shares(states[trials.starts]), _shares(moves)
        squares = (positions[:, None] - centres[trials.trial]) ** 2 / variances[trials.trial]
        log_density = -0.5 * (squares + np.log(variances)[trials.trial]).sum(axis=2)
        density = np.exp(log_density - log_density.max(axis=1, keepdims=True))
        states, moves = _forward_backward(density, priors, transitions, trials)
    each, order = np.arange(trials.count)[:, None], np.argsort(centres[..., 0], axis=1)
    parts = [part[each, order] for part in (priors, centres, variances)]
    parts.append(transitions[each[..., None], order[:, :, None], order[:, None]])
    return np.hstack([part.reshape(trials.count, -1) for part in parts])


def _shares(counts: np.ndarray) -> np.ndarray:
    return (counts + _PRIOR_WEIGHT) / (counts + _PRIOR_WEIGHT).sum(axis=-1, keepdims=True)


def _shapes(
    positions: np.ndarray, states: np.ndarray, trials: Segments
) -> tuple[np.ndarray, np.ndarray]:
    def mean(values: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        total = np.add.reduceat(states[..., None] * values, trials.starts) + _PRIOR_WEIGHT * prior
        return total / (np.add.reduceat(states, trials.starts)[..., None] + _PRIOR_WEIGHT)

    middle = np.add.reduceat(positions, trials.starts) / trials.lengths[:, None]
    centres = mean(positions[:, None], middle[:, None])
    return centres, mean((positions[:, None] - centres[trials.trial]) ** 2, _PRIOR_VARIANCE)


def _forward_backward(
    density: np.ndarray, priors: np.ndarray, transitions: np.ndarray, trials: Segments
) -> tuple[np.ndarray, np.ndarray]:
    """Each fixation's state, and each trial's expected moves. All trials step together."""
    forward, backward = density.copy(), np.ones_like(density)
    forward[trials.starts] *= priors
    steps = [np.flatnonzero(trials.lengths > rank) for rank in range(1, trials.lengths.max())]
    for rank, going in enumerate(steps, 1):
        rows = trials.starts[going] + rank
        reached = np.einsum("ti,tij->tj", forward[rows - 1], transitions[going]) * density[rows]
        forward[rows] = reached / reached.sum(axis=1, keepdims=True)
    moves = np.zeros_like(transitions)
    for rank, going in reversed(list(enumerate(steps, 1))):
        rows = trials.starts[going] + rank
        onward = transitions[going] * (density[rows] * backward[rows])[:, None]
        backward[rows - 1] = onward.sum(axis=2) / onward.sum(axis=(1, 2))[:, None]
        pairs = forward[rows - 1][..., None] * onward
        moves[going] += pairs / pairs.sum(axis=(1, 2), keepdims=True)
    states = forward * backward
    return states / states.sum(axis=1, keepdims=True), moves
