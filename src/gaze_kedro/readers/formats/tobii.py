"""Tobii Pro Lab and Tobii Studio. Most exports repeat a fixation on each of its samples."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.readers.columns import LABEL_NAMES, as_labels, changes, joined, read_columns
from gaze_kedro.readers.events import is_fixation, is_lost
from gaze_kedro.readers.kinds import unit_of_samples
from gaze_kedro.readers.options import AUTO, StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table

_CLOCK = ["Recording timestamp", "Timestamp"]
_DURATION = ["Eye movement event duration", "Gaze event duration", "FixationDuration"]
_TEXT = {
    "participant": ["Participant name"],
    "stimulus": ["Presented Stimulus name", "Presented Media name", "MediaName", "StimuliName"],
    "recording_name": ["Recording name"],
    "sensor": ["Sensor"],
    "event": ["Eye movement type", "GazeEventType"],
    "number": ["Eye movement type index", "FixationIndex"],
}
_LOGGED = {"logged": ["Event"], "logged_value": ["Event value"]}
_MARKS = ["Recording timestamp", "MappedFixationPointX", "Eye movement type", "GazeEventType"]
HEADERS = [*_MARKS, *_DURATION, "Fixation point X", "Fixation point Y", "FixationIndex"]


def recognises(source: Source) -> bool:
    return source.table.has_any(_MARKS)


def read(source: Source, options: StudyOptions) -> Reading:
    table, eye = source.table, options.eye or "right"
    sample = _position(table, f"Gaze point {eye}", "Gaze point") if options.eye else {}
    sample = sample or _position(table, "Mapped gaze point", "Gaze point", f"Gaze point {eye}")
    fixation = _position(table, "Mapped fixation", "MappedFixationPoint", "Fixation point")
    fixation = {} if sample and options.detection.method != "auto" else fixation
    one_row_each = bool(fixation) and not table.has_any([_CLOCK[0], *_TEXT["event"], "GazePointX"])
    if len(maps := table.find_all("Mapped fixation X")) > 1 and options.columns.x == AUTO:
        raise InputError(
            f"{source.path}: gaze is mapped onto several snapshots, {listing(maps)}. Choose one "
            "with study.columns.x and study.columns.y."
        )

    numbers = (fixation or sample or {"x": [], "y": []}) | {"time": _CLOCK}
    numbers["pupil"] = [f"Pupil diameter {eye}", f"Pupil{eye}"]
    if fixation:
        numbers |= {"duration": _DURATION} | {
            f"gaze_{axis}": names for axis, names in sample.items()
        }
    named = table.has_any([*_TEXT["stimulus"], *LABEL_NAMES["stimulus"]])
    text = _TEXT if named or options.columns.stimulus != AUTO else _TEXT | _LOGGED
    reading = read_columns(table, options, "Tobii", numbers, text)
    reading.state("fixations" if fixation else "samples", origin="top_left")
    reading.pupil_unit = "diameter in mm"
    _stimuli_from_log(reading)
    if "sensor" in reading.rows:
        sensor = reading.rows.pop("sensor").astype("string").str.casefold()
        reading.drop(sensor.ne("eye tracker").fillna(True), "rows of events and other sensors")
    if fixation and not one_row_each:
        gaze = reading.rows.filter(["x", "gaze_x", "event", "number"])
        reading.drop(gaze.isna().all(axis=1), "rows of events and other sensors")
    _identify(reading, source)
    if fixation and not one_row_each:
        _collapse(reading)
    return reading


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """Studio writes several files for a recording; its fixations are read, or else all its data."""
    twins = {
        path.with_name(path.name.replace(best, other))
        for path in paths
        for best, others in (
            ("-Fixation-Data", ("-All-Data", "-Event-Data")),
            ("-All-Data", ("-Event-Data",)),
        )
        for other in others
        if best in path.name
    }
    return twins & set(paths)


def _position(table: Table, *stems: str) -> dict[str, list[str]]:
    """Pixels are preferred where a position comes in several units, and the media's among those."""
    for stem in stems:
        found = {axis: table.find_all(f"{stem} {axis}") for axis in "xy"}
        if all(found.values()):
            return {axis: [min(headers, key=_rank)] for axis, headers in found.items()}
    return {}


def _rank(header: str) -> bool:
    return header.endswith((")", "]")) and "px" not in header


def _stimuli_from_log(reading: Reading) -> None:
    rows = reading.rows
    logged, value = (rows.pop(role).astype("string") if role in rows else None for role in _LOGGED)
    if logged is not None and value is not None:
        starts, ends = (
            logged.str.endswith(f"Stimulus{edge}").fillna(False) for edge in ("Start", "End")
        )
        if starts.any():
            shown = value.where(starts).mask(ends, "").ffill()
            rows["stimulus"] = shown.mask(shown == "").astype(object).astype("category")
            reading.headers["stimulus"] = "Event value"


def _identify(reading: Reading, source: Source) -> None:
    """Each showing of a stimulus is a trial, and so is each stretch between two."""
    reading.supply("participant", [source.subject], "the preamble")
    rows = reading.rows
    parts = [rows.pop("recording_name")] if "recording_name" in rows else []
    if "trial" in rows:
        if parts:
            rows["session"] = parts[0]
        return
    if "stimulus" in rows and rows["stimulus"].notna().any():
        owners = [
            np.zeros(len(rows)),
            *parts,
            *([rows["participant"]] if "participant" in rows else []),
        ]
        showing = pd.Series(changes([*owners, rows["stimulus"]])).groupby(
            np.cumsum(changes(owners))
        )
        parts.append(as_labels(showing.cumsum(), rows.index))
    if parts:
        rows["trial"], reading.headers["trial"] = joined(parts), "each showing of a stimulus"


def _collapse(reading: Reading) -> None:
    """A fixation that outlasts a stimulus belongs to the trial in which it began."""
    rows = reading.rows
    if "time" in rows:
        reading.units.setdefault("time", unit_of_samples(rows["time"]))
    gaze = {axis: rows.pop(f"gaze_{axis}") for axis in "xy" if f"gaze_{axis}" in rows}
    fixating = rows["x"].notna().to_numpy()
    if "event" in rows:
        events = rows.pop("event")
        fixating, lost = is_fixation(events), is_lost(events)
        reading.drop(lost, "lost samples")
        fixating = fixating[~lost]
    reading.drop(~fixating, "samples between fixations")
    if (rows := reading.rows).empty:
        return
    keys = ["participant", *(["number"] if "number" in rows else ["x", "y"])]
    first = changes([rows[name] for name in keys if name in rows])
    first[1:] |= np.diff(rows["time"]) < 0 if "time" in rows else False
    fixation = np.cumsum(first)
    if rows["x"].isna().all():
        # Without media there are no fixation points, only the gaze on the screen.
        for axis, values in gaze.items():
            rows[axis] = values[rows.index].groupby(fixation).transform("median")
            reading.headers[axis] = reading.headers[f"gaze_{axis}"]
    if "pupil" in rows:
        rows["pupil"] = rows["pupil"].where(rows["pupil"] > 0).groupby(fixation).transform("mean")
    reading.drop(~first, "further rows of a fixation")
