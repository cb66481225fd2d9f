"""The members' weights: near their default shares, unless a study's inner folds overrule those."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtri, log_softmax
from sklearn.utils.class_weight import compute_sample_weight

_SIGNIFICANCE, _SIZE_PENALTY, _PULL = 1e-4, 0.25, 50
_LEAST_WEIGHT = 1e-4
# With less, predictions would be their folds' training means, which correlate negatively.
_LEAST_SIZE_FOR_SCORES = 0.15

# Takes weights, and returns the loss and its gradient.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def learn_weights(scores: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Positive weights that minimise held-out log loss, which also calibrates the result.

    `scores` has the shape (members, trials, tasks).
    """
    scale, prior = scores.std(axis=(1, 2)) + 1e-3, shares / shares.sum()
    scores, regresses = scores / scale[:, None, None], targets.dtype.kind == "f"
    blended = np.tensordot(prior, scores, 1)[None]
    least = _LEAST_SIZE_FOR_SCORES if regresses else _LEAST_WEIGHT
    size, with_defaults = _minimum(_loss(blended, targets), np.ones(1), least)
    loss, defaults = _loss(scores, targets), size * prior

    def pulled(weights: np.ndarray) -> tuple[float, np.ndarray]:
        (value, gradient), away = loss(weights), (weights - defaults) / size
        return value + _PULL * away @ away, gradient + 2 * _PULL * away / size

    free, with_free = _minimum(loss, prior, 0)
    # A likelihood-ratio test: in a small study, fitting every weight freely mostly fits noise.
    convincing = 2 * (with_defaults - with_free) > chdtri(len(prior) - 1, _SIGNIFICANCE)
    return (free if convincing else _minimum(pulled, defaults, 0)[0]) / scale


def _minimum(loss: Loss, start: np.ndarray, least: float) -> tuple[np.ndarray, float]:
    found = minimize(loss, start, jac=True, bounds=[(least, None)] * len(start))
    return found.x, found.fun


def _loss(scores: np.ndarray, targets: np.ndarray) -> Loss:
    flat = scores.reshape(len(scores), -1)
    if regresses := targets.dtype.kind == "f":
        truth = targets[:, None]
    else:
        counts = compute_sample_weight("balanced", targets)[:, None]
        truth = counts * np.eye(scores.shape[2])[targets]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        blend, size = (weights @ flat).reshape(truth.shape), weights.sum()
        if regresses:
            value, errors = ((blend - truth) ** 2).sum() / 2, blend - truth
        else:
            logs = log_softmax(blend, axis=1)
            value, errors = -(truth * logs).sum(), counts * np.exp(logs) - truth
        return value + _SIZE_PENALTY * size**2, flat @ errors.ravel() + 2 * _SIZE_PENALTY * size

    return loss
