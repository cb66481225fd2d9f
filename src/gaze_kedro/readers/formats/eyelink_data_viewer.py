"""EyeLink Data Viewer's fixation reports and sample reports."""

from gaze_kedro.readers.columns import for_both_eyes, read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table

_FIXATIONS = {
    "x": ["CURRENT_FIX_X"],
    "y": ["CURRENT_FIX_Y"],
    "onset": ["CURRENT_FIX_START"],
    "end": ["CURRENT_FIX_END"],
    "duration": ["CURRENT_FIX_DURATION"],
    "pupil": ["CURRENT_FIX_PUPIL"],
}
_SAMPLES = {"time": ["TIMESTAMP"]} | for_both_eyes(
    x="{}_GAZE_X",
    y="{}_GAZE_Y",
    pupil="{}_PUPIL_SIZE",
    blink="{}_IN_BLINK",
    fixation="{}_FIX_INDEX",
)
_TEXT = {
    "session": ["RECORDING_SESSION_LABEL", "Session_Name_", "DATA_FILE"],
    "trial": ["TRIAL_INDEX", "TRIAL_LABEL"],
}
HEADERS = [name for names in (_FIXATIONS | _TEXT).values() for name in names]


def recognises(source: Source) -> bool:
    table = source.table
    samples = table.has_any(["RIGHT_GAZE_X", "LEFT_GAZE_X"]) and table.has_any(_TEXT["session"])
    return samples or table.has_any(["CURRENT_FIX_X", "CURRENT_FIX_Y"])


def read_table(table: Table, options: StudyOptions) -> Reading:
    fixations = table.has_any(["CURRENT_FIX_X", "CURRENT_FIX_Y"])
    numbers, text = (_FIXATIONS, _TEXT | {"eye": ["EYE_USED"]}) if fixations else (_SAMPLES, _TEXT)
    units = dict.fromkeys(("time", "onset", "end", "duration"), "ms")
    reading = read_columns(table, options, "EyeLink Data Viewer", numbers, text, units)
    reading.state("fixations" if fixations else "samples", "px", "top_left")
    rows = reading.rows
    for side in ("", "left_"):
        if f"{side}blink" in rows:
            reading.blank(rows.pop(f"{side}blink") == 1, side)
        if f"{side}fixation" in rows:
            rows[f"{side}fixation"] = rows[f"{side}fixation"].fillna(-1)
    if "session" in rows:
        # A subject variable outranks the session's label, since one person may have two sessions.
        reading.headers.setdefault("participant", reading.headers["session"])
        session = rows["session"].astype(object)
        named = rows.get("participant", session).astype(object)
        named = named.fillna(named.groupby(session).transform("first")).fillna(session)
        rows["participant"] = named.astype("category")
    return reading
