"""Whether synthetic trials replay the people they were learned from."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gaze_kedro.scanpaths.runs import near_distance, runs_of


def copied_share(train: pd.DataFrame, held_out: pd.DataFrame, other: pd.DataFrame) -> float:
    """The share of `other`'s runs closer to a training run than 95% of held-out runs are."""
    near, judged = near_distance(train, held_out), runs_of(other)
    if np.isnan(near) or not len(judged):
        return np.nan
    return float((KDTree(runs_of(train)).query(judged, distance_upper_bound=near)[0] < near).mean())
