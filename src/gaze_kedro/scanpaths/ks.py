"""The paper's score: one minus the two-sample Kolmogorov-Smirnov statistic."""

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.table import measures_of


def ks_score(real: np.ndarray | pd.Series, other: np.ndarray | pd.Series) -> float:
    from sdmetrics.single_column import KSComplement

    first, second = (pd.Series(values, dtype=float).dropna() for values in (real, other))
    return float(KSComplement.compute(first, second)) if len(first) and len(second) else np.nan


def column_ks(real: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    return {name: ks_score(real[name], other[name]) for name in measures_of(real)}


def mean_ks(real: pd.DataFrame, other: pd.DataFrame) -> float:
    return float(pd.Series(column_ks(real, other)).mean())
