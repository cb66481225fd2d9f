"""Gazepoint Analysis: the fixations file, or the all-gaze file in which each fixation grows."""

import re
from pathlib import Path

from gaze_kedro.readers.columns import number_runs, read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.recording import Recording
from gaze_kedro.readers.source import Source

HEADERS = ["FPOGX", "FPOGY", "FPOGS", "FPOGD", "FPOGID", "FPOGV"]
_ENDING = re.compile(r"_(fixations|all_gaze)\.\w+$", re.IGNORECASE)
_TEXT = {"stimulus": ["MEDIA_NAME"], "trial": ["MEDIA_ID"], "index": ["FPOGID"]}


def recognises(source: Source) -> bool:
    return source.table.has_any(HEADERS)


def read(source: Source, options: StudyOptions) -> Recording:
    pupil = "LPMM" if options.eye == "left" else "RPMM"
    numbers = {"x": ["FPOGX"], "y": ["FPOGY"], "onset": ["FPOGS"], "duration": ["FPOGD"]}
    numbers |= {"valid": ["FPOGV"], "pupil": [pupil], "pupil_valid": [f"{pupil}V"]}
    seconds = {"onset": "s", "duration": "s"}
    recording = read_columns(source.table, options, "Gazepoint", numbers, _TEXT, seconds)
    recording.position_unit, recording.pupil_unit = "normalised", "diameter in mm"
    if "valid" in recording.rows:
        recording.drop(recording.rows["valid"] != 1, "rows marked invalid")
    rows = recording.rows
    if {"pupil", "pupil_valid"} <= set(rows):
        rows["pupil"] = rows["pupil"].where(rows["pupil_valid"] == 1)
    if "participant" not in rows and _ENDING.search(source.path.name):
        rows["participant"] = _ENDING.sub("", source.path.name)
    fixation = number_runs(
        rows.filter(["participant", "trial", "index" if "index" in rows else "onset"])
    )
    recording.rows = rows[~fixation.duplicated(keep="last")]
    return recording


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """An all-gaze file repeats the fixations file beside it."""
    twins = {
        path.with_name(path.name.replace("_fixations", "_all_gaze"))
        for path in paths
        if "_fixations" in path.name
    }
    folders = {path.parent for path in paths if _ENDING.search(path.name)}
    summaries = {
        path for path in paths if path.parent in folders and path.name.startswith("Data_Summary")
    }
    return twins & set(paths) | summaries
