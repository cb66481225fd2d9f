"""Pupil Labs Core: Pupil Player's fixations or gaze, in the scene camera or on a surface."""

import re
from pathlib import Path

import numpy as np

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import changes, read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source

_POSITION = {"x": ["norm_pos_x", "x_norm"], "y": ["norm_pos_y", "y_norm"]}
_FIXATIONS = {
    "onset": ["start_timestamp"],
    "duration": ["duration"],
    "number": ["fixation_id", "id"],
}
_SAMPLES = {"time": ["gaze_timestamp", "timestamp"], "confidence": ["confidence"]}
HEADERS = ["norm_pos_x", "norm_pos_y", "start_timestamp", "gaze_timestamp"]
# What is read of an export, best first.
_PARTS = ("fixations_on_surface", "fixations.", "gaze_positions_on_surface", "gaze_positions.")
_LONGEST_HEADER = 1000


def recognises(source: Source) -> bool:
    table = source.table
    on_surface = table.has_any(["x_norm"]) and table.has_any(["gaze_timestamp"])
    clocks = ["start_timestamp", "pupil_timestamp", *_SAMPLES["time"]]
    return on_surface or (table.has_any(["norm_pos_x"]) and table.has_any(clocks))


def read(source: Source, options: StudyOptions) -> Reading:
    table, fixations = source.table, source.table.has_any(["start_timestamp"])
    if not fixations and table.has_any(["pupil_timestamp", "ellipse_center_x", "diameter"]):
        raise InputError(
            f"{source.path} holds the pupil's place in the eye camera, which is not gaze. Use "
            "gaze_positions.csv or fixations.csv."
        )
    numbers = _POSITION | (_FIXATIONS if fixations else _SAMPLES)
    units = {"onset": "s", "time": "s", "duration": "ms"}
    text = {"on_surface": ["on_surf", "on_srf"]}
    reading = read_columns(table, options, "Pupil Core", numbers, text, units)
    reading.state("fixations" if fixations else "samples", "normalised", "bottom_left")
    if {"onset", "duration"} <= set(reading.rows):
        _join_repeats(reading)
    if "on_surface" in reading.rows:
        reading.keep_on_surface()
    if source.path.name.startswith(_PARTS):
        reading.supply("participant", [_wearer(source.path)], "the recording's folder")
    return reading


def _join_repeats(reading: Reading) -> None:
    """A fixation is repeated for each frame on a surface, and as it goes on when found live."""
    rows = reading.rows
    first = changes([rows.get("number", rows["onset"])])
    fixation = np.cumsum(first)
    ends = (rows["onset"] + rows["duration"] / 1000).groupby(fixation).transform("max")
    moved = rows["onset"].groupby(fixation).transform("max") > rows["onset"]
    rows["duration"] = rows["duration"].mask(moved, 1000 * (ends - rows["onset"]))
    reading.drop(~first | rows["onset"].duplicated(), "repeated rows of a fixation")


def _export_of(path: Path) -> Path:
    folder = path.absolute().parent
    return folder.parent if folder.name == "surfaces" else folder


def _recording_of(export: Path) -> Path:
    return export.parents[1] if export.parent.name == "exports" else export


def _wearer(path: Path) -> str:
    """A session's recordings count from 000. Its own name is the day, unless one was typed."""
    folder = _recording_of(_export_of(path))
    for info in sidecars(path):
        if name := re.search(r"^name,(.*\S)", info.read_text("latin-1"), re.MULTILINE):
            return name[1]
    if not re.fullmatch(r"\d{3}", folder.name):
        return folder.name
    named = (folder.parent / "000").is_dir() and not re.fullmatch(r"[\d_-]{8,}", folder.parent.name)
    return folder.parent.name if named else f"{folder.parent.name}/{folder.name}"


def sidecars(path: Path) -> list[Path]:
    if not path.name.startswith(_PARTS):
        return []
    info = _recording_of(_export_of(path)) / "user_info.csv"
    return [info] if info.is_file() else []


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """Of each recording, the best part of its latest export of each stretch of time is read."""
    marks = ("export_info", "gaze_positions", "fixations_on_surface")
    exports = sorted({_export_of(path) for path in paths if path.name.startswith(marks)})
    latest = {(_recording_of(export), _stretch(export)): export for export in exports}
    members: dict[Path, list[Path]] = {}
    for path in paths if exports else ():
        members.setdefault(_export_of(path), []).append(path)
    passed_over = set()
    for export in exports:
        # A folder that Pupil Player did not write may hold other recordings too.
        whole = (export / "export_info.csv").exists()
        own = [p for p in members[export] if whole or p.name.startswith((*_PARTS, "pupil_pos"))]
        parts = ([p for p in own if p.name.startswith(part) and _has_rows(p)] for part in _PARTS)
        best = next(filter(None, parts), []) if export in latest.values() else []
        passed_over |= set(own) - set(best)
    return passed_over


def _stretch(export: Path) -> str:
    info = export / "export_info.csv"
    text = info.read_text("latin-1") if info.is_file() else ""
    return "".join(re.findall(r"^Frame Index Range.*", text, re.MULTILINE))


def _has_rows(path: Path) -> bool:
    return path.stat().st_size > _LONGEST_HEADER or len(path.read_bytes().split()) > 1
