"""A row of numbers per trial, for the decoders that need one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.scanpaths.areas import area_features, main_areas
from gaze_kedro.scanpaths.families import FAMILIES, is_visible, visible_columns
from gaze_kedro.scanpaths.own_features import OwnFeature, own_features, resolve
from gaze_kedro.scanpaths.segments import Segments, divide, gaze_spread, saccades
from gaze_kedro.scanpaths.table import (
    TRIAL,
    covariates_of,
    in_batches,
    measures_of,
    target_of,
    trials_of,
)
from gaze_kedro.scanpaths.trials import TrialArray, table_of

FeatureSet = Literal["scanpath", "means"]
Features = dict[str, np.ndarray]

_PERCENTILES = (10, 25, 50, 75, 90)
_DIRECTIONS = ("right", "down_right", "down", "down_left", "left", "up_left", "up", "up_right")
_TURNS = ("onward", "slight", "sharp", "back")
# Cell sizes, in units of the study's gaze spread.
_GRIDS = {"fine": 0.2, "coarse": 0.6}
_OPENING_FIXATIONS = 8


@dataclass(repr=False, eq=False)
class TrialFeatures(TransformerMixin, BaseEstimator):
    """`means` is the paper's mean x, y, duration and pupil; `scanpath` adds how the eyes moved.

    `own_features` are functions of one trial's fixations, or their import paths. With `fill`, what
    a trial is too short for gets the training trials' median.
    """

    feature_set: FeatureSet = "scanpath"
    families: Sequence[str] = FAMILIES
    own_features: Sequence[OwnFeature] = ()
    fill: bool = True

    def fit(self, trials: TrialArray | pd.DataFrame, y: object = None) -> Self:
        fixations = visible_columns(table_of(trials), self.families)
        self.measures_ = measures_of(fixations)
        self.spread_ = gaze_spread(fixations)
        self.centre_ = fixations[["x", "y"]].median().to_numpy()
        self.areas_ = main_areas(fixations) if "area" in fixations else []
        self.functions_ = [resolve(each) for each in self.own_features]
        self.names_ = self.medians_ = None
        if self.fill or self.functions_:
            features = self.transform(fixations)
            self.names_ = list(features)
            self.medians_ = features.median().fillna(0).to_dict() if self.fill else None
        return self

    def transform(self, trials: TrialArray | pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        fixations = visible_columns(table_of(trials), self.families)
        features = pd.concat(map(self._chosen, in_batches(fixations)), ignore_index=True)
        if features.columns.empty:
            raise InputError(f"The families {listing(self.families)} leave this study no feature.")
        features = features.reindex(columns=self.names_) if self.names_ else features
        return features.fillna(self.medians_) if self.medians_ else features

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(self.names_, object)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Files of format 1 lack these."""
        super().__setstate__(
            {"areas_": [], "functions_": [], "names_": None, "medians_": None} | state
        )

    def _chosen(self, fixations: pd.DataFrame) -> pd.DataFrame:
        trials = Segments.of(fixations)
        features = self._features(fixations, trials)
        features = {name: v for name, v in features.items() if is_visible(name, self.families)}
        if self.areas_ and self.feature_set != "means":
            features |= area_features(fixations, trials, self.areas_)
        for function in self.functions_:
            features |= own_features(function, fixations, trials)
        return pd.DataFrame(features, pd.RangeIndex(trials.count))

    def _features(self, fixations: pd.DataFrame, trials: Segments) -> Features:
        columns = {name: fixations[name].to_numpy(float) for name in self.measures_}
        if self.feature_set == "means":
            return {f"{name}_mean": trials.mean(values) for name, values in columns.items()}

        amplitude, direction = saccades(fixations, trials)
        x, y = ((fixations[["x", "y"]].to_numpy(float) - self.centre_) / self.spread_).T
        features: Features = {"fixation_count": trials.lengths.astype(float)}
        for name, values in {**columns, "saccade": amplitude}.items():
            features |= _distribution(name, values, trials)
        features |= _movement(x, y, direction, trials)
        for name, cell_size in _GRIDS.items():
            features |= _coverage(name, x / cell_size, y / cell_size, trials)
        features["path_length"] = trials.sum(amplitude)
        if "duration" in columns:
            features["viewing_time"] = trials.sum(columns["duration"])
        return features


def feature_table(
    fixations: pd.DataFrame, families: Sequence[str], own: Sequence[OwnFeature]
) -> pd.DataFrame:
    """For people to read. Decoders measure their own against their training trials alone."""
    features = TrialFeatures(families=families, own_features=own, fill=False).fit_transform(
        fixations
    )
    trials = trials_of(fixations)
    return trials.filter(
        [*TRIAL, "recording", "stimulus", target_of(trials), *covariates_of(trials)]
    ).join(features)


def _distribution(name: str, values: np.ndarray, trials: Segments) -> Features:
    quantiles = trials.quantiles(values, [level / 100 for level in _PERCENTILES])
    return {
        f"{name}_mean": trials.mean(values),
        f"{name}_sd": trials.std(values),
        **{f"{name}_p{level}": quantiles[:, i] for i, level in enumerate(_PERCENTILES)},
        f"{name}_opening": trials.mean(np.where(trials.rank < _OPENING_FIXATIONS, values, np.nan)),
        f"{name}_trend": trials.correlation(values, trials.rank.astype(float)),
        f"{name}_lag1": trials.correlation(values, trials.previous(values)),
    }


def _movement(x: np.ndarray, y: np.ndarray, direction: np.ndarray, trials: Segments) -> Features:
    heading = trials.shares(np.round(direction / (np.pi / 4)) % 8, 8)
    turn = np.arccos(np.cos(trials.step(direction)))
    turning = trials.shares(np.minimum(turn // (np.pi / 4), 3), 4)
    return {
        **{f"heading_{name}": heading[:, i] for i, name in enumerate(_DIRECTIONS)},
        **{f"turn_{name}": turning[:, i] for i, name in enumerate(_TURNS)},
        "horizontal_share": trials.mean(np.abs(np.cos(direction))),
        "xy_correlation": trials.correlation(x, y),
        "eccentricity": trials.mean(np.hypot(x, y)),
        "distance_after_4": trials.mean(np.hypot(trials.step(x, 4), trials.step(y, 4))),
    }


def _coverage(name: str, x: np.ndarray, y: np.ndarray, trials: Segments) -> Features:
    """How many grid cells a trial visits, how evenly, and how often it comes back."""
    column, row = (np.clip(np.floor(axis), -128, 127).astype(np.int64) + 128 for axis in (x, y))
    cell = (trials.trial * 256 + column) * 256 + row
    _, which, counts = np.unique(cell, return_inverse=True, return_counts=True)
    company = counts[which].astype(float)
    visited = np.round(trials.sum(1 / company))
    entries = trials.sum(trials.step(cell.astype(float)) != 0)
    return {
        f"{name}_cells": visited,
        f"{name}_entropy": -trials.mean(np.log(company / trials.lengths[trials.trial])),
        f"{name}_recurrence": divide(trials.mean(company) - 1, trials.lengths - 1),
        f"{name}_returns": 1 - visited / entries,
    }
