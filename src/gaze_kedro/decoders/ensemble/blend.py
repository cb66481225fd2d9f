"""The members' weights: fixed shares, unless a study's own inner folds overrule them."""

from collections.abc import Collection

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtri, log_softmax
from sklearn.utils.class_weight import compute_sample_weight

from gaze_kedro.decoders.ensemble.maps import VIEWS

# In the order of the experts' scores. A member "here" compares a trial with its stimulus's.
MEMBERS = ("movement", *VIEWS, "forest", "movement here", *(f"{view} here" for view in VIEWS))

_SIGNIFICANCE, _SIZE_PENALTY = 0.001, 0.25
_LEAST_WEIGHT = 1e-4
# With less, predictions would be their folds' training means, which correlate negatively.
_LEAST_SIZE_FOR_SCORES = 0.15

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


def muted_members(families: Collection[str]) -> list[str]:
    """The maps are made of positions, and the transitions of saccades too."""
    views = (
        VIEWS if "position" not in families else () if "saccades" in families else ["transitions"]
    )
    return [member for member in MEMBERS if member.removesuffix(" here") in views]


def learn_weights(
    scores: np.ndarray, targets: np.ndarray, shares: Shares, muted: Collection[str]
) -> np.ndarray:
    """Positive weights that minimise held-out log loss, which also calibrates the result.

    `scores` has the shape (members, trials, tasks).
    """
    members, weights = MEMBERS[: len(scores)], np.zeros(len(scores))
    heard = ~np.isin(members, list(muted))
    prior = np.array([shares.get(member, 0) for member in members])[heard]
    scale = scores[heard].std(axis=(1, 2)) + 1e-3
    weights[heard] = (
        _fit(scores[heard] / scale[:, None, None], targets, prior / prior.sum()) / scale
    )
    return weights


def _fit(scores: np.ndarray, targets: np.ndarray, prior: np.ndarray) -> np.ndarray:
    regresses = targets.dtype.kind == "f"
    if not regresses:
        truth = (
            compute_sample_weight("balanced", targets)[:, None] * np.eye(scores.shape[2])[targets]
        )

    def loss(weights: np.ndarray) -> float:
        blend, penalty = np.tensordot(weights, scores, 1), _SIZE_PENALTY * weights.sum() ** 2
        if regresses:
            return penalty + ((blend[:, 0] - targets) ** 2).sum() / 2
        return penalty - (truth * log_softmax(blend, axis=1)).sum()

    positive = [(_LEAST_WEIGHT, None)]
    least_size = _LEAST_SIZE_FOR_SCORES if regresses else _LEAST_WEIGHT
    fixed_shares = minimize(lambda size: loss(size * prior), [1.0], bounds=[(least_size, None)])
    free_shares = minimize(loss, prior, bounds=positive * len(prior))
    # A likelihood-ratio test: in a small study, fitting every weight mostly fits noise.
    convincing = 2 * (fixed_shares.fun - free_shares.fun) > chdtri(len(prior) - 1, _SIGNIFICANCE)
    return free_shares.x if convincing else fixed_shares.x * prior
