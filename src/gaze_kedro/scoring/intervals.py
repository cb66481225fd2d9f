"""Balanced accuracy, and 95% intervals that allow for few people and for shared training data."""

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.protocols.design import blocks_of, whole_recordings
from gaze_kedro.protocols.splits import HOLDS_OUT_STIMULI
from gaze_kedro.scanpaths.segments import divide
from gaze_kedro.scanpaths.table import TRIAL

Z = special.ndtri(0.975)
# Each trial also trains the other folds' decoders. Without an effect, every pair of trials
# therefore counts twice, which for a linear decoder's hits multiplies the variance by this.
SHARED_TRAINING = 1 + 2 / np.pi
_LUMPS_AT_CHANCE = 2


def balanced_accuracy(predictions: pd.DataFrame) -> float:
    return float(_hits(predictions).groupby(predictions["task"]).mean().mean())


def balanced_accuracies(labelings: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The same for many rows of task codes at once."""
    right = predicted == labelings
    recalls = [
        divide((right & (labelings == task)).sum(axis=1), (labelings == task).sum(axis=1))
        for task in range(labelings.max() + 1)
    ]
    return np.nanmean(recalls, axis=0)


def scored(predictions: pd.DataFrame, resamples: int, seed: int) -> dict[str, float]:
    """The score with Wilson's interval, for the number of independent trials that it is worth."""
    trials, score = _per_trial(predictions, _hits(predictions)), balanced_accuracy(predictions)
    by_task = trials.groupby("task")["value"]
    recalls, chance = (by_task.sum() + 0.5) / (by_task.size() + 1), 1 / by_task.ngroups
    binomial = (recalls * (1 - recalls) / by_task.size()).sum() * chance**2
    # A few people or blocks may all come out alike by luck, and then show no variance at all.
    # So the interval is as wide as if two more had come out at chance.
    lumps = blocks_of(trials).max() + 1
    floor = max(binomial, (_LUMPS_AT_CHANCE * (score - chance) / lumps) ** 2)
    rate = (lumps * recalls.mean() + _LUMPS_AT_CHANCE * chance) / (lumps + _LUMPS_AT_CHANCE)
    margin = _margin(trials, floor, resamples, seed)
    low, high = wilson(score, Z**2 * rate * (1 - rate) / margin**2)
    return {"balanced_accuracy": score, "ci_low": low, "ci_high": high}


def paired_gain(
    predictions: pd.DataFrame, baseline: pd.DataFrame, resamples: int, seed: int
) -> dict[str, float]:
    """The difference in balanced accuracy on the same trials, with its own interval."""
    trials = _per_trial(predictions, _hits(predictions)).sort_values(TRIAL, ignore_index=True)
    before = _per_trial(baseline, _hits(baseline)).sort_values(TRIAL, ignore_index=True)
    trials["value"] -= before["value"]
    by_task = trials.groupby("task")["value"]
    floor = (by_task.var().fillna(0) / by_task.size()).sum() / by_task.ngroups**2
    gain, margin = float(by_task.mean().mean()), _margin(trials, floor, resamples, seed)
    return {"gain": gain, "gain_low": max(gain - margin, -1), "gain_high": min(gain + margin, 1)}


def _hits(predictions: pd.DataFrame) -> pd.Series:
    return predictions["task"] == predictions["predicted"]


def _per_trial(predictions: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """A trial that was tested under several splits is still one trial."""
    rows = predictions.assign(value=values.astype(float))
    rows["value"] = rows.groupby(TRIAL)["value"].transform("mean")
    return rows.drop_duplicates(TRIAL).sort_index(kind="stable").reset_index(drop=True)


def resampled_units(trials: pd.DataFrame) -> list[np.ndarray]:
    """People, or one person's recordings; and stimuli too, where those are held out."""
    person = pd.factorize(trials["participant"], sort=True)[0]
    units = [person if person.max() else whole_recordings(trials)]
    if "protocol" in trials and trials["protocol"].iloc[0] in HOLDS_OUT_STIMULI:
        units.append(pd.factorize(trials["stimulus"], sort=True, use_na_sentinel=False)[0])
    return units


def _margin(trials: pd.DataFrame, floor: float, resamples: int, seed: int) -> float:
    """Half the interval: what independent trials give, and what people and stimuli add to it."""
    least = Z**2 * floor
    added = sum(
        max(_squared_margin(trials, unit, resamples, seed) - least, 0)
        for unit in resampled_units(trials)
    )
    return float(np.sqrt((least + added) * (SHARED_TRAINING if "fold" in trials else 1)))


def _squared_margin(trials: pd.DataFrame, unit: np.ndarray, resamples: int, seed: int) -> float:
    """Student's t on a bootstrap of whole units, within tasks where each unit has only one."""
    task = pd.factorize(trials["task"], sort=True)[0]
    tested, total = np.zeros((2, unit.max() + 1, task.max() + 1))
    np.add.at(tested, (unit, task), 1)
    np.add.at(total, (unit, task), trials["value"])
    one_each = ((tested > 0).sum(axis=1) == 1).all()
    strata = tested.argmax(axis=1) if one_each else np.zeros(len(tested), int)
    influence = (tested / tested.sum(axis=0)).sum(axis=1) ** 2
    rng, weights = rng_for(seed, "bootstrap"), np.empty((resamples, len(tested)))
    uncertainty = 0.0
    for stratum in np.unique(strata):
        members = strata == stratum
        if (count := members.sum()) < 2:
            return np.inf
        # Drawing one unit fewer makes the variance unbiased (Rao & Wu 1988).
        weights[:, members] = rng.multinomial(count - 1, np.full(count, 1 / count), resamples)
        # Satterthwaite's degrees of freedom: a small group, or a few heavy units, leave few.
        own = influence[members]
        uncertainty += own.sum() ** 2 / max(own.sum() ** 2 / (own**2).sum() - 1, 1)
    variance = np.nanmean(divide(weights @ total, weights @ tested), axis=1).var()
    return special.stdtrit(influence.sum() ** 2 / uncertainty, 0.975) ** 2 * variance


def wilson(rate: float, trials: float) -> tuple[float, float]:
    centre = trials * rate + Z**2 / 2
    reach = Z * np.sqrt(trials * rate * (1 - rate) + Z**2 / 4)
    low, high = np.clip((centre + np.array([-reach, reach])) / (trials + Z**2), 0, 1)
    return min(float(low), rate), max(float(high), rate)
