"""Features of a study's design or data that can mislead its results."""

import pandas as pd

from gaze_kedro.common.errors import listing
from gaze_kedro.protocols.design import assignment_of, stimulus_gives_task
from gaze_kedro.scanpaths.table import StudyInfo

_FEW_FIXATIONS = 5
_IMBALANCE = 2
_PLAUSIBLE_MEDIAN_MS = (80, 1000)


def find_problems(fixations: pd.DataFrame, trials: pd.DataFrame) -> list[str]:
    problems = _design_problems(trials, StudyInfo.of(fixations).label) if "task" in trials else []
    short = int((trials["length"] < _FEW_FIXATIONS).sum())
    if short and trials["length"].max() > 1:
        problems.append(f"{short} trial(s) have fewer than {_FEW_FIXATIONS} fixations.")
    for name in ("duration", "pupil"):
        if name in fixations and (missing := fixations[name].isna().mean()) > 0.05:
            problems.append(f"{missing:.0%} of fixations have no {name}.")
    low, high = _PLAUSIBLE_MEDIAN_MS
    if "duration" in fixations and not low <= (median := fixations["duration"].median()) <= high:
        problems.append(
            f"The median fixation lasts {median:.0f} ms. Check the unit and the detection."
        )
    return problems


def _design_problems(trials: pd.DataFrame, label: str) -> list[str]:
    problems = []
    if unlabelled := int(trials["task"].isna().sum()):
        problems.append(f"{unlabelled} trial(s) have no {label}.")
    trials = trials.dropna(subset="task")
    counts, people = trials["task"].value_counts(), trials.groupby("task")["participant"].nunique()
    if len(counts) < 2:
        return [*problems, f"There is only one {label}, so there is nothing to decode."]
    if trials["participant"].nunique() > 1 and (people == 1).any():
        problems.append(
            f"Only one participant has the {label} {listing(people.index[people == 1])}, which "
            "therefore cannot be tested on new people."
        )
    if counts.iloc[0] > _IMBALANCE * counts.iloc[-1]:
        problems.append(
            f"The labels are unbalanced: {counts.index[0]!r} has {counts.iloc[0]} trials and "
            f"{counts.index[-1]!r} has {counts.iloc[-1]}. Read balanced accuracy, not accuracy."
        )
    if stimulus_gives_task(trials):
        problems.append(f"Each stimulus has only one {label}, so the stimulus gives it away.")
    if "score" not in trials and assignment_of(trials) == "participants":
        problems.append(
            f"Each participant has one {label}, so any other difference between the groups "
            "looks like it."
        )
    return problems
