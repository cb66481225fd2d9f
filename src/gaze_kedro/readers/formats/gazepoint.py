"""Gazepoint: the fixations file, or a row per sample, in which each fixation grows."""

import re
from pathlib import Path

import numpy as np

from gaze_kedro.readers.columns import changes, read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table

HEADERS = ["FPOGX", "FPOGY", "FPOGS", "FPOGD", "FPOGID", "FPOGV", "BPOGX", "BPOGY"]
_ENDING = re.compile(r"(_fixations|_all_gaze|-user-fix|-user)\.\w+$", re.IGNORECASE)
_TWINS = {"_fixations": "_all_gaze", "-user-fix": "-user"}
_TEXT = {"stimulus": ["MEDIA_NAME"], "trial": ["MEDIA_ID"]}
_SECONDS = dict.fromkeys(("time", "onset", "duration"), "s")
_SAME_ONSET_S = 0.02


def recognises(source: Source) -> bool:
    return source.table.has_any(HEADERS)


def read_table(table: Table, options: StudyOptions) -> Reading:
    own = table.has_any(["FPOGD"]) and options.detection.method == "auto"
    point = "FPOG" if own or not table.has_any(["BPOGX"]) else "BPOG"
    pupil = "LPMM" if options.eye == "left" else "RPMM"
    numbers = {"x": [f"{point}X"], "y": [f"{point}Y"], "time": ["TIME"]}
    numbers |= {"pupil": [pupil], "pupil_valid": [f"{pupil}V"]}
    numbers |= {"onset": ["FPOGS"], "duration": ["FPOGD"], "number": ["FPOGID"]} if own else {}
    text = _TEXT | {"validity": [f"{point}V"]}
    reading = read_columns(table, options, "Gazepoint", numbers, text, _SECONDS)
    reading.state("fixations" if own else None, "normalised", "top_left")
    reading.pupil_unit, rows = "diameter in mm", reading.rows
    if {"pupil", "pupil_valid"} <= set(rows):
        rows["pupil"] = rows["pupil"].where(rows.pop("pupil_valid") == 1)
    names = [path.name for path in reading.ledger.paths]
    if all(map(_ENDING.search, names)):
        reading.supply("participant", [_ENDING.sub("", n) for n in names], "the file's name")
    if own:
        _keep_whole_fixations(reading)
    return reading


def _keep_whole_fixations(reading: Reading) -> None:
    reading.drop(reading.rows["x"].isna(), "rows marked invalid")
    rows = reading.rows
    if "onset" not in rows and {"time", "duration"} <= set(rows):
        # A row is written at the end of what has been seen of its fixation.
        rows["onset"] = rows["time"] - rows["duration"]
        reading.headers["onset"], reading.units["onset"] = "TIME less FPOGD", "s"
    keys = [rows[name] for name in ("participant", "trial", "number") if name in rows]
    first = changes([reading.ledger.file_of(rows.index), *keys])
    if "number" not in rows:
        first |= ~(rows.get("onset", rows["x"] * np.nan).diff().abs() < _SAME_ONSET_S).to_numpy()
    reading.drop(~np.roll(first, -1), "earlier rows of a fixation")


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """A file of all the gaze repeats the fixations file beside it."""
    twins = {
        path.with_name(path.name.replace(fixations, gaze))
        for path in paths
        for fixations, gaze in _TWINS.items()
        if fixations in path.name
    }
    folders = {path.parent for path in paths if _ENDING.search(path.name)}
    summaries = {
        path for path in paths if path.parent in folders and path.name.startswith("Data_Summary")
    }
    return twins & set(paths) | summaries
