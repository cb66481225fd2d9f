"""Numbers and marks as the reports print them."""

import pandas as pd

from gaze_kedro.scanpaths.table import StudyInfo
from gaze_kedro.scoring.metrics import ACCURACY

BLANK = "–"


def stamp_for(study: StudyInfo) -> str:
    return "SIMULATED DATA" if study.simulated else ""


def percent(rate: float, sign: str = "") -> str:
    return BLANK if pd.isna(rate) else ACCURACY.number(rate, sign)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
