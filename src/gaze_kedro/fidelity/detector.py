"""Whether a classifier can tell a set of trials from the real ones."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from gaze_kedro.scanpaths.features import TrialFeatures
from gaze_kedro.scanpaths.table import without

_FOLDS, _TREES = 5, 100
_MOST_TRIALS = 2000


def detector_auc(real: pd.DataFrame, other: pd.DataFrame, seed: int) -> float:
    """0.5 if it cannot. Near copies score below that, since each one's twin has the other label.

    SDMetrics' detection score folds everything under 0.5 into "perfect", so it is not used.
    """
    features = TrialFeatures(fill=False).fit(without(real, ["area"]))
    parts = [features.transform(table) for table in (real, other)]
    parts = [part.sample(min(len(part), _MOST_TRIALS), random_state=seed) for part in parts]
    folds = min(_FOLDS, *map(len, parts))
    if folds < 2:
        return np.nan
    return float(
        cross_val_score(
            RandomForestClassifier(_TREES, min_samples_leaf=2, random_state=seed),
            pd.concat(parts).fillna(0),
            np.repeat([0, 1], list(map(len, parts))),
            cv=StratifiedKFold(folds, shuffle=True, random_state=seed),
            scoring="roc_auc",
        ).mean()
    )
