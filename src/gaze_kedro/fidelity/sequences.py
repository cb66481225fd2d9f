"""Whether rows form scanpaths, which a score on single columns cannot see."""

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.ks import ks_score
from gaze_kedro.scanpaths.segments import Segments, saccades
from gaze_kedro.scanpaths.table import measures_of


def sequence_scores(real: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    first, second = Segments.of(real), Segments.of(other)
    (real_amplitude, real_direction), (amplitude, direction) = (
        saccades(real, first),
        saccades(other, second),
    )
    measures = measures_of(real)
    lag_errors = (lag1(real, measures) - lag1(other, measures)).abs()
    spread_ratios = _spread(other, second, measures) / _spread(real, first, measures)
    return {
        "saccade_ks": ks_score(real_amplitude, amplitude),
        "direction_ks": ks_score(real_direction, direction),
        "length_ks": ks_score(first.lengths, second.lengths),
        "lag1_error": float(lag_errors.max()),
        "spread_ratio": float(spread_ratios.replace(np.inf, np.nan).mean()),
    }


def lag1(fixations: pd.DataFrame, measures: list[str]) -> pd.Series:
    """Each column's correlation with its value one fixation earlier in the same trial."""
    trials = Segments.of(fixations)
    earlier = fixations[measures].apply(lambda column: trials.previous(column.to_numpy(float)))
    with np.errstate(all="ignore"):
        return fixations[measures].corrwith(earlier)


def _spread(fixations: pd.DataFrame, trials: Segments, measures: list[str]) -> pd.Series:
    """How much the trials' means differ from each other."""
    return fixations[measures].groupby(trials.trial).mean().std()
