"""EyeLink Data Viewer fixation reports."""

from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.recording import Recording
from gaze_kedro.readers.source import Source

_NUMBERS = {
    "x": ["CURRENT_FIX_X"],
    "y": ["CURRENT_FIX_Y"],
    "onset": ["CURRENT_FIX_START"],
    "duration": ["CURRENT_FIX_DURATION"],
    "pupil": ["CURRENT_FIX_PUPIL"],
}
_TEXT = {
    "participant": ["RECORDING_SESSION_LABEL", "Session_Name_", "DATA_FILE"],
    "trial": ["TRIAL_INDEX", "TRIAL_LABEL"],
    "eye": ["EYE_USED"],
}
HEADERS = [name for names in (_NUMBERS | _TEXT).values() for name in names]


def recognises(source: Source) -> bool:
    return source.table.has_any(name for names in _NUMBERS.values() for name in names)


def read(source: Source, options: StudyOptions) -> Recording:
    units = {"onset": "ms", "duration": "ms"}
    return read_columns(source.table, options, "EyeLink Data Viewer", _NUMBERS, _TEXT, units)
