"""Descriptive statistics per label."""

import pandas as pd

from gaze_kedro.reports.formats import BLANK

_MEASURES = {
    "fixation_count": "Fixations",
    "duration_mean": "Fixation duration (ms)",
    "saccade_mean": "Saccade amplitude",
    "pupil_mean": "Pupil size",
}


def descriptives(features: pd.DataFrame, label: str) -> pd.DataFrame:
    """Each measure's mean and standard deviation over trials. A score has one row."""
    measures = {"score": label} | _MEASURES
    groups = features.groupby("task") if "task" in features else [("all", features)]
    return pd.DataFrame(
        {"Label": name, "People": trials["participant"].nunique(), "Trials": len(trials)}
        | {title: _mean_and_sd(trials[key]) for key, title in measures.items() if key in trials}
        for name, trials in groups
    )


def _mean_and_sd(values: pd.Series) -> str:
    if values.count() < 2:
        return BLANK if values.isna().all() else f"{values.mean():.4g}"
    digits = (
        0 if values.std() >= 30 else 1 if values.std() >= 3 else 2 if values.std() >= 0.3 else 3
    )
    return f"{values.mean():.{digits}f} ({values.std():.{digits}f})".replace("-", "−")
