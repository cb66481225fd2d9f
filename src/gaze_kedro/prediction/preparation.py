"""New recordings, read and prepared as a decoder's own study was."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.readers.labels import match_key
from gaze_kedro.readers.options import ColumnNames, NewRecordingOptions, StudyOptions
from gaze_kedro.readers.study import read_frame, read_study

type Recordings = pd.DataFrame | str | Path

# How files are read can be overridden for new ones. What is then done to their rows cannot.
_READING = (
    "columns",
    "pattern",
    "areas",
    "trials_per_file",
    "eye",
    "screen",
    "rows",
    "units",
    "origin",
    "sampling_hz",
    "lost_values",
    "min_confidence",
)
_PREPARING = ("detection", "clean", "window_seconds", "sample")


def preparation_of(study: StudyOptions) -> dict[str, Any]:
    return study.model_dump(mode="json", include={*_READING, *_PREPARING})


def prepare(
    recordings: Recordings, preparation: dict[str, Any], given: StudyOptions
) -> pd.DataFrame:
    """`given` holds the user's `study` parameters; `preparation` is empty in format 1."""
    own = given.model_dump(exclude_defaults=True, exclude={"path", "exclude", "stimuli"})
    settings = preparation | own | {n: preparation[n] for n in _PREPARING if n in preparation}
    saved = ColumnNames(**preparation.get("columns", {})).given()
    columns = preparation.get("columns", {}) | own.get("columns", {})
    settings |= {
        "columns": columns | {"covariates": ()},
        "clean": settings.get("clean", {}) | {"unlabelled": False},
        "optional": {
            "task",
            "score",
            *(r for r, n in saved.items() if given.columns.given().get(r, n) == n),
        },
    }
    if isinstance(recordings, pd.DataFrame):
        return read_frame(recordings, NewRecordingOptions(**settings), sort=False).fixations
    return read_study(NewRecordingOptions(**settings, path=str(recordings))).fixations


def respelled(labels: pd.Series, known: Iterable[str]) -> pd.Series:
    """Labels in training's spelling, where they differ only in case, spacing or leading zeros."""
    known = list(known)
    spellings = {match_key(name): name for name in known}
    changes = {
        label: spellings.get(match_key(label), label)
        for label in set(labels.dropna().unique()) - set(known)
    }
    return labels.replace(changes) if changes else labels
