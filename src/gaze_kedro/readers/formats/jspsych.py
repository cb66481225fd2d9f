"""jsPsych's WebGazer extension: a row per trial, with its gaze as JSON in one cell."""

import json

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import LABEL_NAMES, read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import TypedTable

HEADERS = ["webgazer_data"]
_NUMBERS = {"x": ["@x"], "y": ["@y"], "time": ["@t"]}
_TEXT = {"participant": [*LABEL_NAMES["participant"], "prolific_pid"], "trial": ["trial_index"]}


def recognises(source: Source) -> bool:
    return source.table.has_any(HEADERS)


def read(source: Source, options: StudyOptions) -> Reading:
    """Its rows are gaze points, so a line in a later message is the point's number."""
    table, cell = source.table, source.table.require("webgazer_data", HEADERS)
    trials = table.read({name: name for name in table.headers if name}, {})
    cells = trials.pop(cell).dropna()
    points = []
    for line, text in cells.items():
        try:
            points += [
                (line, point["x"], point["y"], point["t"]) for point in json.loads(text) or []
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{source.path}, row {line}: {cell} is not a list of x, y and t ({error}). A "
                "spreadsheet cuts long cells short, so use the original file."
            ) from error
    gaze = pd.DataFrame(points, columns=["line", "@x", "@y", "@t"])
    rows = gaze.join(trials, on="line").drop(columns="line").set_axis(gaze.index + 1)
    reading = read_columns(
        TypedTable(source.path, rows), options, "jsPsych WebGazer", _NUMBERS, _TEXT, {"time": "ms"}
    )
    reading.state("samples", "px", "top_left")
    reading.webcam = True
    return reading
