"""Features that suit a linear model: on log or root scales, and in joint bins."""

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.segments import Segments, saccades

# Amplitudes in units of gaze spread; steepness as the sine of the angle from horizontal.
_AMPLITUDE_EDGES, _STEEPNESS_EDGES = (0.1, 0.3, 0.7, 1.4), (0.38, 0.85)
_PARTS = 3


def rhythm_features(fixations: pd.DataFrame, spread: float, timed: bool) -> np.ndarray:
    trials = Segments.of(fixations)
    amplitude, direction = saccades(fixations, trials)
    amplitude, steepness = amplitude / spread, np.abs(np.sin(direction))
    size = np.log(amplitude + 0.02)
    series = [size, steepness * amplitude**0.5, np.abs(np.cos(direction)) * amplitude**0.5]
    columns = []
    if timed:
        series.append(pause := np.log(fixations["duration"].to_numpy(float)))
        columns += [trials.correlation(size, values) for values in (pause, trials.previous(pause))]
    part = _PARTS * trials.rank // trials.lengths[trials.trial]
    for values in series:
        columns += [trials.mean(values), trials.std(values)]
        columns += [trials.mean(np.where(part == index, values, np.nan)) for index in range(_PARTS)]

    slopes = len(_STEEPNESS_EDGES) + 1
    kind = np.digitize(amplitude, _AMPLITUDE_EDGES) * slopes + np.digitize(
        steepness, _STEEPNESS_EDGES
    )
    shares = trials.shares(
        np.where(np.isnan(amplitude), np.nan, kind), slopes * (len(_AMPLITUDE_EDGES) + 1)
    )
    return np.column_stack([*columns, np.sqrt(shares)])
