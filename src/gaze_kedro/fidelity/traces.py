"""Tests for traces of a person in synthetic trials. Each scores every real trial; high is alike."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from gaze_kedro.scanpaths.segments import Segments, gaze_spread, saccades
from gaze_kedro.scanpaths.table import take_trials, trials_of

_PROBES, _DISTANCES_AT_ONCE = 12, 4_000_000
_SIDE, _BLURS = 64, {"fine": 0.05, "coarse": 0.15}


def traces(real: pd.DataFrame, synthetic: pd.DataFrame, originals: int) -> dict[str, np.ndarray]:
    """`originals` is the number of trials that the generator learned from."""
    # Whatever replays its trials has done so by then, and this test is the costly one.
    early = take_trials(synthetic, np.arange(Segments.of(synthetic).count) < 2 * originals)
    return {
        "nearest_trial": _nearest_trial(real, early),
        **dict(_densities(real, synthetic)),
        **dict(_habits(real, synthetic)),
    }


def _keys(tables: list[pd.DataFrame], columns: list[str]) -> list[np.ndarray]:
    """A number per trial of each table, equal where those of `columns` that all have are."""
    trials = [trials_of(table) for table in tables]
    shared = [name for name in columns if all(name in each for each in trials)]
    labels = pd.concat([each[shared] for each in trials]).assign(any=0)
    numbers = labels.groupby(list(labels), dropna=False).ngroup().to_numpy()
    return np.split(numbers, [len(trials[0])])


def _nearest_trial(real: pd.DataFrame, synthetic: pd.DataFrame) -> np.ndarray:
    """The median distance to the nearest trial of the stimulus, once one is slid onto the other."""
    trials, others = Segments.of(real), Segments.of(synthetic)
    points, other_points = (
        np.column_stack([segments.centre(table[axis].to_numpy(float)) for axis in "xy"])
        for table, segments in ((real, trials), (synthetic, others))
    )
    ranks = (trials.lengths[:, None] * (np.arange(_PROBES) + 0.5) / _PROBES).astype(int)
    probes, nearest = points[trials.starts[:, None] + ranks], np.full(trials.count, np.nan)
    stimulus, other_stimulus = _keys([real, synthetic], ["stimulus"])
    for number in np.intersect1d(stimulus, other_stimulus):
        alike, own = other_stimulus == number, np.flatnonzero(stimulus == number)
        candidates, starts = (
            other_points[alike[others.trial]],
            Segments(others.lengths[alike]).starts,
        )
        for part in np.array_split(
            own, len(own) * _PROBES * len(candidates) // _DISTANCES_AT_ONCE + 1
        ):
            squares = cdist(probes[part].reshape(-1, 2), candidates, "sqeuclidean")
            closest = np.minimum.reduceat(squares, starts, axis=1).reshape(-1, _PROBES, len(starts))
            nearest[part] = np.median(closest, axis=1).min(axis=1)
    return _relative(-np.log(nearest / gaze_spread(real) ** 2 + 1e-9), stimulus)


def _densities(real: pd.DataFrame, synthetic: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """How dense its stimulus's synthetic gaze, or its task's there, is where a trial looked."""
    low, high = real[["x", "y"]].quantile([0.005, 0.995]).to_numpy()
    step = max((high - low).max() / _SIDE, gaze_spread(real) * _BLURS["fine"] / 2)
    sides = ((high - low) / step).astype(int) + 1
    trials, others = Segments.of(real), Segments.of(synthetic)
    own, other = (
        np.ravel_multi_index(
            ((t[["x", "y"]].to_numpy() - low) // step).astype(int).T, sides, "clip"
        )
        for t in (real, synthetic)
    )
    for by in (["stimulus"], ["stimulus", "task"]):
        key, other_key = _keys([real, synthetic], by)
        wanted, key = np.unique(key, return_inverse=True)
        # Groups that no real trial asks about go to one spare map.
        other_key = pd.Index(wanted).get_indexer(other_key) % (len(wanted) + 1)
        squares = other_key[others.trial] * sides.prod() + other
        counts = np.bincount(squares, minlength=(len(wanted) + 1) * sides.prod())
        for name, blur in _BLURS.items():
            width = blur * gaze_spread(real) / step
            maps = gaussian_filter(np.float32(counts).reshape(-1, *sides), (0, width, width))
            maps = maps.reshape(len(maps), -1)
            maps *= sides.prod() / (maps.sum(axis=1, keepdims=True) + 1e-9)
            lift = (maps[key[trials.trial], own] + 0.1) / (maps.mean(axis=0)[own] + 0.1)
            plain = maps[key[trials.trial], own] + 0.1
            yield f"{name}_density_by_{by[-1]}", _relative(trials.mean(np.log(plain)), key)
            yield f"{name}_lift_by_{by[-1]}", trials.mean(np.log(lift))


def _habits(real: pd.DataFrame, synthetic: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """How near some synthetic trial comes to a trial's habits, and how likely those are."""
    own, other = _traits(real), _traits(synthetic)
    varied = own.columns[(own.std() > 1e-9) & (other.std() > 1e-9)]
    own, other = (((t - own.mean()) / own.std())[varied].fillna(0) for t in (own, other))
    for name, pattern in {"pupil": "pupil", "durations": "duration", "habits": ""}.items():
        if len(columns := varied[varied.str.startswith(pattern)]):
            distance = KDTree(other[columns]).query(own[columns])[0]
            yield f"nearest_{name}", -np.log(distance + 1e-9)
    if len(varied):
        away, covariance = (own - other.mean()).to_numpy(), other.cov().to_numpy()
        squares = (away @ np.linalg.inv(covariance + 1e-3 * np.eye(len(varied))) * away).sum(axis=1)
        yield "likely_habits", -np.log(squares + 1e-9)


def _traits(fixations: pd.DataFrame) -> pd.DataFrame:
    trials = Segments.of(fixations)
    amplitude, direction = saccades(fixations, trials)
    series = {"amplitude": np.sqrt(amplitude), "flatness": np.abs(np.cos(direction))}
    if "duration" in fixations:
        series["duration"] = np.log(fixations["duration"].to_numpy(float))
    if "pupil" in fixations:
        series["pupil"] = fixations["pupil"].to_numpy(float)
    means = {f"{name}_mean": trials.mean(values) for name, values in series.items()}
    spreads = {f"{name}_sd": trials.std(values) for name, values in series.items()}
    return pd.DataFrame({"length": np.log(trials.lengths), **means, **spreads})


def _relative(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Less the group's mean. A trial with nothing to compare it with scores lowest."""
    centred = scores - pd.Series(scores).groupby(groups).transform("mean").to_numpy()
    return np.nan_to_num(centred, nan=np.nanmin(centred, initial=0) - 1)
