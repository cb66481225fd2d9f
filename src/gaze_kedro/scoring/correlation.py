"""How well a score is predicted: r with its 95% interval, R² and the error."""

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.scanpaths.segments import divide
from gaze_kedro.scanpaths.table import TRIAL
from gaze_kedro.scoring.intervals import Z, resampled_units

# Without an effect each pair of trials counts twice, since each helps to predict the other.
_SHARED_TRAINING = 2
_FEWEST_UNITS, _NEARLY_ONE = 4, 1 - 1e-9


def correlation(predictions: pd.DataFrame) -> float:
    return float(_from_moments(_moments(predictions).sum(axis=0)))


def correlations(labelings: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The same for many rows of scores at once."""
    x, y = (rows - rows.mean(axis=1, keepdims=True) for rows in (labelings, predicted))
    return np.nan_to_num(
        divide((x * y).sum(axis=1), np.sqrt((x**2).sum(axis=1) * (y**2).sum(axis=1)))
    )


def errors(predictions: pd.DataFrame) -> dict[str, float]:
    """Against the `baseline`, which predicts the mean of each fold's training trials."""
    error, plain = (predictions["score"] - predictions[name] for name in ("predicted", "baseline"))
    return {
        "r2": 1 - (error**2).sum() / (plain**2).sum(),
        "mae": error.abs().mean(),
        "baseline_mae": plain.abs().mean(),
    }


def scored(predictions: pd.DataFrame, resamples: int, seed: int) -> dict[str, float]:
    """The interval is on Fisher's scale, from leaving out each person in turn."""
    r, trials = correlation(predictions), len(predictions.drop_duplicates(TRIAL))
    left_out = [
        np.arctanh(_without_each(predictions, unit)) for unit in resampled_units(predictions)
    ]
    margin = _margin(left_out, 1 / max(trials - 3, 1), predictions)
    low, high = np.tanh(np.arctanh(r) + np.array([-margin, margin]))
    return {"r": r, "ci_low": float(low), "ci_high": float(high)}


def paired_gain(
    predictions: pd.DataFrame, baseline: pd.DataFrame, resamples: int, seed: int
) -> dict[str, float]:
    units = zip(resampled_units(predictions), resampled_units(baseline), strict=True)
    left_out = [
        _without_each(predictions, own) - _without_each(baseline, other) for own, other in units
    ]
    gain, margin = (
        correlation(predictions) - correlation(baseline),
        _margin(left_out, 0, predictions),
    )
    return {"gain": gain, "gain_low": max(gain - margin, -2), "gain_high": min(gain + margin, 2)}


def _margin(left_out: list[np.ndarray], floor: float, predictions: pd.DataFrame) -> float:
    """What independent trials give, and what the jackknife of each kind of unit adds to it."""
    least, added = Z**2 * floor, 0.0
    for values in left_out:
        if (count := len(values)) < _FEWEST_UNITS:
            return np.inf
        added += max(special.stdtrit(count - 1, 0.975) ** 2 * (count - 1) * values.var() - least, 0)
    return float(np.sqrt((least + added) * (_SHARED_TRAINING if "fold" in predictions else 1)))


def _moments(predictions: pd.DataFrame) -> np.ndarray:
    x, y = (
        predictions[name].to_numpy(float) - predictions[name].mean()
        for name in ("score", "predicted")
    )
    return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])


def _from_moments(sums: np.ndarray) -> np.ndarray:
    """Zero where either side is constant."""
    count, x, y, xx, yy, xy = sums.T
    spread = np.sqrt(np.maximum((count * xx - x * x) * (count * yy - y * y), 0))
    return np.nan_to_num(divide(count * xy - x * y, spread)).clip(-_NEARLY_ONE, _NEARLY_ONE)


def _without_each(predictions: pd.DataFrame, unit: np.ndarray) -> np.ndarray:
    by_unit = pd.DataFrame(_moments(predictions)).groupby(unit).sum().to_numpy()
    return _from_moments(by_unit.sum(axis=0) - by_unit)
