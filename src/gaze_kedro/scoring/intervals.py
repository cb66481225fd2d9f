"""Balanced accuracy with 95% bootstrap intervals."""

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.scanpaths.design import whole_recordings
from gaze_kedro.scanpaths.segments import divide
from gaze_kedro.scanpaths.table import TRIAL


def balanced_accuracy(predictions: pd.DataFrame) -> float:
    correct = predictions["task"] == predictions["predicted"]
    return float(correct.groupby(predictions["task"]).mean().mean())


def scored(predictions: pd.DataFrame, resamples: int, seed: int) -> dict[str, float]:
    low, high = interval(*resampled_accuracy(predictions, resamples, seed))
    return {"balanced_accuracy": balanced_accuracy(predictions), "ci_low": low, "ci_high": high}


def resampled_accuracy(
    predictions: pd.DataFrame, resamples: int, seed: int
) -> tuple[np.ndarray, int]:
    """Balanced accuracy under each resample of participants (or of a lone participant's trials).

    The same seed and trials give the same resamples, so differences between results are paired.
    Also returns the number of units that were resampled.
    """
    predictions = predictions.sort_values(TRIAL)
    unit = pd.factorize(predictions["participant"])[0]
    if unit.max() == 0:
        unit = whole_recordings(predictions)
    task, units = pd.factorize(predictions["task"])[0], unit.max() + 1
    tested, correct = np.zeros((2, units, task.max() + 1))
    np.add.at(tested, (unit, task), 1)
    np.add.at(correct, (unit, task), predictions["task"] == predictions["predicted"])
    weights = rng_for(seed, "bootstrap").multinomial(units, np.full(units, 1 / units), resamples)
    return np.nanmean(divide(weights @ correct, weights @ tested), axis=1), int(units)


def interval(resampled: np.ndarray, units: int) -> tuple[float, float]:
    """Percentiles, widened as a t interval is, since plain ones are too narrow for few units."""
    tail = special.ndtr(special.stdtrit(units - 1, 0.025) * np.sqrt(units / (units - 1)))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return float(low), float(high)
