"""Tobii Pro Lab and Tobii Studio. Most exports repeat a fixation on each of its samples."""

import pandas as pd

from gaze_kedro.readers.columns import joined, number_runs, read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.recording import Recording
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table, unit_of

_CLOCK = ["Recording timestamp", "Timestamp"]
_DURATION = ["Eye movement event duration", "Gaze event duration", "FixationDuration"]
_TEXT = {
    "participant": ["Participant name"],
    "stimulus": ["Presented Stimulus name", "Presented Media name", "MediaName", "StimuliName"],
    "session": ["Recording name"],
    "sensor": ["Sensor"],
    "kind": ["Eye movement type", "GazeEventType"],
    "index": ["Eye movement type index", "FixationIndex"],
}
_MARKS = ["Recording timestamp", "MappedFixationPointX", "Eye movement type", "GazeEventType"]
HEADERS = [*_MARKS, *_DURATION, "Fixation point X", "Fixation point Y", "FixationIndex"]


def recognises(source: Source) -> bool:
    return source.table.has_any(_MARKS)


def read(source: Source, options: StudyOptions) -> Recording:
    table, eye = source.table, options.eye or "right"
    fixation = _position(table, "MappedFixationPoint", "Fixation point")
    sample = _position(table, f"Gaze point {eye}", "Gaze point")
    pupil = {"pupil": [f"Pupil diameter {eye}", f"Pupil{eye}"]}
    one_row_each = bool(fixation) and not table.has_any([_CLOCK[0], *_TEXT["kind"], "GazePointX"])
    clock = {"onset" if one_row_each else "time": _CLOCK}
    numbers = (fixation or sample or {"x": [], "y": []}) | clock | pupil
    numbers |= {"duration": _DURATION} if fixation else {}
    recording = read_columns(table, options, "Tobii", numbers, _TEXT)
    recording.pupil_unit = "diameter in mm"
    if "sensor" in recording.rows:
        sensor = recording.rows["sensor"].astype("string").str.casefold()
        recording.drop(sensor.ne("eye tracker").fillna(True), "rows of events and other sensors")
    _identify(recording, source)
    if fixation and not one_row_each:
        _collapse(recording)
    return recording


def _position(table: Table, *stems: str) -> dict[str, list[str]]:
    """Pixels are preferred where a position comes in several units."""
    for stem in stems:
        found = {axis: table.find_all(f"{stem} {axis}") for axis in "xy"}
        if all(found.values()):
            return {
                axis: [min(headers, key=lambda header: "px" not in (unit_of(header) or "px"))]
                for axis, headers in found.items()
            }
    return {}


def _identify(recording: Recording, source: Source) -> None:
    """Each showing of a stimulus is a trial, and so is each stretch between two."""
    rows = recording.rows
    if "participant" not in rows and source.subject:
        rows["participant"] = source.subject
    if "trial" in rows:
        return
    parts = [rows["session"]] if "session" in rows else []
    if "stimulus" in rows:
        owner = rows.filter(["participant", "session"])
        parts.append(number_runs(owner.join(rows["stimulus"]), number_runs(owner.assign(all=0))))
    if parts:
        rows["trial"] = joined(parts)


def _collapse(recording: Recording) -> None:
    rows = recording.rows.rename(columns={"time": "onset"})
    fixating = rows["x"].notna()
    if "kind" in rows:
        kind = rows["kind"].astype("string").str.casefold()
        fixating = kind.eq("fixation").fillna(False)
        recording.count(int(kind.eq("eyesnotfound").sum()), "lost samples")
    rows = rows[fixating.to_numpy(bool)]
    # A fixation that outlasts a stimulus belongs to the trial in which it began.
    identity = rows.filter(
        ["participant", "session", *(["index"] if "index" in rows else ["x", "y"])]
    )
    fixation = pd.factorize(number_runs(identity))[0] if len(rows) else []
    if "pupil" in rows:
        rows = rows.assign(
            pupil=rows["pupil"].where(rows["pupil"] > 0).groupby(fixation).transform("mean")
        )
    recording.rows = rows[~pd.Series(fixation).duplicated().to_numpy()]
