"""SMI BeGaze's "Event Statistics" export: one table of fixations, saccades and blinks."""

from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table

_NUMBERS = {
    "x": ["Fixation Position X", "Visual Intake Position X"],
    "y": ["Fixation Position Y", "Visual Intake Position Y"],
    "onset": ["Event Start Trial Time", "Event Start Raw Time"],
    "duration": ["Event Duration"],
    "pupil": ["Fixation Average Pupil Diameter", "Visual Intake Average Pupil Diameter"],
}
HEADERS = [name for names in _NUMBERS.values() for name in names]


def recognises(source: Source) -> bool:
    return source.table.has_any(_NUMBERS["onset"])


def read_table(table: Table, options: StudyOptions) -> Reading:
    text = {"eye": ["Eye L/R"], "event": ["Category"]}
    reading = read_columns(table, options, "SMI BeGaze", _NUMBERS, text)
    reading.state("fixations", origin="top_left")
    return reading
