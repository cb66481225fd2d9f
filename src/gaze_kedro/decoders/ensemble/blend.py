"""The members' weights: fixed shares, unless a study's own inner folds overrule them."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtri, log_softmax
from sklearn.utils.class_weight import compute_sample_weight

from gaze_kedro.decoders.ensemble.maps import VIEWS

# In the order of the experts' scores. A member "here" compares a trial with its stimulus's.
MEMBERS = ("movement", *VIEWS, "forest", "movement here", *(f"{view} here" for view in VIEWS))

_SIGNIFICANCE, _SIZE_PENALTY = 0.001, 0.25
_LEAST_WEIGHT = 1e-4

Shares = dict[str, float]

GENERAL_SHARES: Shares = {
    "movement": 0.45,
    "dwell": 0.1,
    "early": 0.05,
    "late": 0.05,
    "transitions": 0.1,
    "forest": 0.25,
}
PARTICULAR_SHARES: Shares = {
    "forest": 0.08,
    "movement here": 0.65,
    "dwell here": 0.09,
    "early here": 0.04,
    "late here": 0.04,
    "transitions here": 0.1,
}


def learn_weights(scores: np.ndarray, codes: np.ndarray, shares: Shares) -> np.ndarray:
    """Positive weights that minimise held-out log loss, which also calibrates the result.

    `scores` has the shape (members, trials, tasks).
    """
    prior = np.array([shares.get(member, 0) for member in MEMBERS[: len(scores)]])
    prior /= prior.sum()
    scale = scores.std(axis=(1, 2)) + 1e-3
    standardised, truth = scores / scale[:, None, None], np.eye(scores.shape[2])[codes]
    importance = compute_sample_weight("balanced", codes)[:, None]

    def loss(weights: np.ndarray) -> float:
        log_probabilities = log_softmax(np.tensordot(weights, standardised, 1), axis=1)
        return _SIZE_PENALTY * weights.sum() ** 2 - (importance * truth * log_probabilities).sum()

    positive = [(_LEAST_WEIGHT, None)]
    fixed_shares = minimize(lambda size: loss(size * prior), [1.0], bounds=positive)
    free_shares = minimize(loss, prior, bounds=positive * len(prior))
    # A likelihood-ratio test: in a small study, fitting every weight mostly fits noise.
    convincing = 2 * (fixed_shares.fun - free_shares.fun) > chdtri(len(prior) - 1, _SIGNIFICANCE)
    return (free_shares.x if convincing else fixed_shares.x * prior) / scale
