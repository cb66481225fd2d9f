"""Numbers and marks as the reports print them."""

import pandas as pd

from gaze_kedro.scanpaths.table import StudyInfo

BLANK = "–"


def stamp_for(study: StudyInfo) -> str:
    return "SIMULATED DATA" if study.simulated else ""


def percent(rate: float) -> str:
    return BLANK if pd.isna(rate) else f"{100 * rate:.1f}"


def points(difference: float) -> str:
    return (
        BLANK if pd.isna(difference) else f"{round(100 * difference, 1) + 0:+.1f}".replace("-", "−")
    )


def gain_interval(row: pd.Series) -> str:
    if pd.isna(row["gain"]):
        return ""
    return f"{points(row['gain'])} ({points(row['gain_low'])} to {points(row['gain_high'])})"
