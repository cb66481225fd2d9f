"""Runs of four consecutive fixations: the pieces by which a scanpath can be recognised."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gaze_kedro.scanpaths.segments import Segments

RUN_LENGTH = 4
_NEAR_QUANTILE, _SAMPLE = 0.05, 1000


def runs_of(fixations: pd.DataFrame) -> np.ndarray:
    """Every run's positions, as a point in eight dimensions."""
    last = np.flatnonzero(Segments.of(fixations).rank >= RUN_LENGTH - 1)
    positions = fixations[["x", "y"]].to_numpy(float)
    return positions[last[:, None] - np.arange(RUN_LENGTH)].reshape(len(last), 2 * RUN_LENGTH)


def near_distance(known: pd.DataFrame, unseen: pd.DataFrame) -> float:
    """How near to a known run the nearest 5% of unseen runs come; NaN without runs."""
    reference, runs = runs_of(known), runs_of(unseen)
    if not (len(reference) and len(runs)):
        return np.nan
    tree = KDTree(reference)
    # Far runs are slow to place and do not move the quantile, so a sample bounds the search.
    reach = np.quantile(tree.query(runs[:: len(runs) // _SAMPLE + 1])[0], 2 * _NEAR_QUANTILE)
    distances = tree.query(runs, distance_upper_bound=reach)[0]
    if np.isfinite(distances).sum() < _NEAR_QUANTILE * len(runs) + 2:
        distances = tree.query(runs)[0]
    # Never zero, so that exact copies count as near even where real runs repeat exactly.
    return max(float(np.quantile(distances, _NEAR_QUANTILE)), 1e-9)
