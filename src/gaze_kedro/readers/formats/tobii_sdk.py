"""Samples from Tobii's SDKs, as they come or as Titta, PyGaze and E-Prime save them."""

import re
from pathlib import Path

import pandas as pd

from gaze_kedro.readers.columns import for_both_eyes, read_columns
from gaze_kedro.readers.messages import (
    PICTURE,
    TRIAL,
    Message,
    Script,
    cut_out_messages,
    drop_message_rows,
    with_trials,
)
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source, open_table
from gaze_kedro.readers.tables import ExtendedTable, Table

_POINT = "{}_gaze_point_on_display_area"
_PAIRS = [_POINT.format(eye) for eye in ("right", "left")]
# Per layout: its columns, the unit of its clock, and that of its positions.
_LAYOUTS = [
    (
        {"time": ["device_time_stamp", "system_time_stamp"]}
        | for_both_eyes(x=f"{_POINT}_x", y=f"{_POINT}_y", pupil="{}_pupil_diameter"),
        None,
        "normalised",
    ),
    (
        {"time": ["TETTime", "RTTime"]}
        | for_both_eyes(
            x=["XGazePos{}Eye", "GazePointPositionDisplayX{}Eye"],
            y=["YGazePos{}Eye", "GazePointPositionDisplayY{}Eye"],
            pupil=["DiameterPupil{}Eye", "PupilDiameter{}Eye"],
        ),
        "ms",
        None,
    ),
    (
        {"time": ["TimeStamp"]}
        | for_both_eyes(x="GazePointX{}", y="GazePointY{}", pupil=["PupilSize{}", "Pupil{}"]),
        None,
        None,
    ),
    (
        {"time": ["Time"]}
        | for_both_eyes("R", "L", x="{}GazePos2dx", y="{}GazePos2dy", pupil="{}PupilDm"),
        None,
        "normalised",
    ),
]
_VALIDITY = for_both_eyes(
    validity=["{}_gaze_point_validity", "{}_gaze_point_valid", "Validity{}Eye", "Validity{}"]
)
_VALIDITY["validity"].append("RValidity")
_VALIDITY["left_validity"].append("LValidity")
HEADERS = [*_PAIRS, *(n for columns, _, _ in _LAYOUTS for names in columns.values() for n in names)]

_PYGAZE_MESSAGE = re.compile(rb"^(\d[\d.]*)\t([^\t\r\n]*)(?=\r?$)", re.MULTILINE)
_PAIR = r"([^\s,(\[]+)[\s,]+([^\s,)\]]+)"


def recognises(source: Source) -> bool:
    axes = (name for columns, _, _ in _LAYOUTS for name in columns["x"] + columns["left_x"])
    return source.table.has_any([*_PAIRS, *axes])


def read(source: Source, options: StudyOptions) -> Reading:
    table, script, clock = _with_split_pairs(source.table), Script([]), None
    columns, time_unit, position_unit = next(
        layout for layout in _LAYOUTS if table.has_any(layout[0]["x"] + layout[0]["left_x"])
    )
    if table.has_any(["PupilValidityLeft"]) and source.is_delimited:
        table, messages = cut_out_messages(source, _PYGAZE_MESSAGE)
        script = Script(messages)
    elif (clock := table.find(["system_time_stamp"])) and (files := sidecars(source.path)):
        script = Script(_titta_messages(files[0]))
    text = _VALIDITY | ({"trial": [TRIAL], "stimulus": [PICTURE]} if script.trials else {})
    units = {"time": time_unit} if time_unit else {}
    table = with_trials(table, script, clock)
    reading = read_columns(table, options, "Tobii SDK", columns, text, units)
    reading.state("samples", position_unit, "top_left")
    drop_message_rows(reading)
    reading.pupil_unit = "diameter in mm"
    return reading


def sidecars(path: Path) -> list[Path]:
    """Titta keeps its messages in a table of their own."""
    messages = path.with_name(f"{path.stem}_msg{path.suffix}")
    return [messages] if messages.is_file() else []


def _titta_messages(path: Path) -> list[Message]:
    table = open_table(path, {"systemtimestamp", "msg"})
    text, time = (table.require(name, [name]) for name in ("msg", "system_time_stamp"))
    rows = table.read({"text": text}, {"time": time}).dropna()
    return [Message(row.time, row.time, row.text) for row in rows.itertuples()]


def _with_split_pairs(table: Table) -> Table:
    """The SDK itself gives each point as one cell, (x, y)."""
    pairs = [header for name in _PAIRS if (header := table.find([name]))]

    def derive(cells: pd.DataFrame) -> pd.DataFrame:
        halves = (
            cells[pair]
            .astype("string")
            .str.extract(_PAIR)
            .set_axis([f"{pair}_x", f"{pair}_y"], axis=1)
            for pair in pairs
        )
        return pd.concat(halves, axis=1).fillna("")

    added = [f"{pair}_{axis}" for pair in pairs for axis in "xy"]
    return ExtendedTable(table, added, derive, set(pairs)) if pairs else table
