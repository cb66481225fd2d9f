"""What is to be predicted, a label or a score, and what the study calls it."""

import re

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import listing
from gaze_kedro.readers.columns import describes_trials
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.options import NewRecordingOptions, StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.scanpaths.table import target_of, trial_starts

_MEASUREMENT = re.compile(
    r"(?<![a-z])(age|score|rating|iq|years|accuracy|rt)(?![a-z])", re.IGNORECASE
)
_FEW_LEVELS, _FEW_CODES, _MOST_COUNTED_CODES = 3, 10, 30


def check_named_columns(reading: Reading, options: StudyOptions) -> None:
    """Neither the recordings nor the design need hold each, but one of them must."""
    for role, (name, *_) in options.columns.given().items():
        source = reading.headers.get(role, "")
        found = source.startswith("study.") or simplify(source) == simplify(name)
        expected = describes_trials(role) and (options.design or role != "task")
        if expected and not found and not isinstance(options, NewRecordingOptions):
            nor = f", nor in {options.design}" if options.design else ""
            raise reading.refuse(f"there is no column {name!r} in it{nor}.")
    if "score" in reading.rows:
        # As text, it is settled per trial as every label is.
        scores = reading.rows["score"].astype(float).astype("category")
        reading.rows["score"] = scores.cat.rename_categories(lambda score: repr(float(score)))


def name_of_target(reading: Reading, options: StudyOptions) -> str:
    target = target_of(reading.rows)
    given, header = options.columns.given().get(target, ("",))[0], reading.headers.get(target, "")
    stored = None if reading.label == "task" else reading.label
    if given and not (given == target and stored):
        return given
    return stored or ("condition" if header.lower() == "condition" else target)


def check_target(reading: Reading, options: StudyOptions, name: str) -> None:
    if isinstance(options, NewRecordingOptions) or reading.rows.empty:
        return
    if "score" in reading.rows:
        if reading.rows["score"].isna().all():
            raise reading.refuse(f"no trial has a number for {name!r}.")
    elif "task" in reading.rows and not options.numbers_are_labels:
        _refuse_measurements(reading, name)


def _refuse_measurements(reading: Reading, name: str) -> None:
    labels = pd.Series(reading.rows["task"].dropna().unique(), dtype=object)
    values = pd.to_numeric(labels.str.replace(",", "."), errors="coerce").sort_values()
    if values.notna().all() and _look_measured(values.to_numpy(float), name):
        raise reading.refuse(
            f"{name!r} holds {len(values)} different numbers ({listing(labels[values.index], 4)}), "
            f"which look like a measurement. To predict it, set study.columns.score={name} instead "
            "of study.columns.task. If they are codes, set study.numbers_are_labels=true."
        )


def _look_measured(values: np.ndarray, name: str) -> bool:
    if len(values) <= _FEW_LEVELS:
        return False
    if (values % 1).any() or _MEASUREMENT.search(name):
        return True
    steps = np.unique(np.diff(values))
    counted = values[0] in (0, 1) and list(steps) == [1] and len(values) <= _MOST_COUNTED_CODES
    scattered = len(values) > _FEW_LEVELS + 1 and len(steps) > 2 and steps.max() > 3
    return not counted and (len(values) > _FEW_CODES or scattered)


def halves_of_scores(fixations: pd.DataFrame) -> np.ndarray:
    """The `task` of a study with a score: what the design checks and the figures go by."""
    score = fixations["score"].to_numpy()
    of_trials = score[trial_starts(fixations)]
    values, counts = np.unique(of_trials[~np.isnan(of_trials)], return_counts=True)
    middle = values[np.argmin(np.abs(counts.cumsum() / counts.sum() - 0.5))]
    names = np.array([f"up to {middle:.4g}", f"over {middle:.4g}", np.nan], object)
    return names[np.where(np.isnan(score), 2, score > middle)]
