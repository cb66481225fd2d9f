"""SMI samples: the IDF Converter's text, with messages between them, or BeGaze's raw data."""

import re

from gaze_kedro.readers.columns import for_both_eyes, read_columns
from gaze_kedro.readers.events import number_fixations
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
from gaze_kedro.readers.source import Source

_CONVERTED = {"time": ["Time"]} | for_both_eyes(
    "R",
    "L",
    x=["{} POR X", "B POR X"],
    y=["{} POR Y", "B POR Y"],
    pupil=["{} Pupil Diameter", "{} Mapped Diameter"],
)
_RAW = {"time": ["RecordingTime"]} | for_both_eyes(
    x=["Point of Regard Binocular X", "Point of Regard {} X"],
    y=["Point of Regard Binocular Y", "Point of Regard {} Y"],
    pupil="Pupil Diameter {}",
)
_EVENTS = for_both_eyes("R", "L", event="{} Event Info")
_CATEGORIES = for_both_eyes(event=["Category Binocular", "Category {}"])
HEADERS = [name for layout in (_CONVERTED, _RAW) for names in layout.values() for name in names]

_MESSAGE = re.compile(rb'^"?(\d+)\W+MSG\W+\d+\W+Message:([^\r\n]*)', re.MULTILINE)
_MEDIA = re.compile(r".*?\.(?:png|jpe?g|bmp|avi|wmv|mp4)", re.IGNORECASE)
_SCREEN = re.compile(r"Calibration Area:\W+(\d+)\W+(\d+)")


def recognises(source: Source) -> bool:
    return source.table.has_any(
        n for each in (_CONVERTED, _RAW) for n in each["x"] + each["left_x"]
    )


def read(source: Source, options: StudyOptions) -> Reading:
    if source.table.has_any(_RAW["time"]):
        reading = read_columns(source.table, options, "SMI samples", _RAW, _CATEGORIES)
    else:
        reading = _read_converted(source, options)
    reading.state("samples", "px", "top_left")
    for side in ("", "left_"):
        number_fixations(reading, side)
    return reading


def _read_converted(source: Source, options: StudyOptions) -> Reading:
    table, messages = cut_out_messages(source, _MESSAGE)
    # Each picture or film that a message names starts a trial, since Trial often stays 1.
    shown = [(each, found[0]) for each in messages if (found := _MEDIA.match(each.text))]
    script = Script([], [Message(each.place, each.time, "") for each, _ in shown])
    for trial, (_, name) in zip(script.trials, shown, strict=True):
        trial.pictures[name] = None
    text = _EVENTS | {"trial": [TRIAL], "stimulus": [PICTURE]}
    table = with_trials(table, script)
    reading = read_columns(table, options, "SMI samples", _CONVERTED, text, {"time": "us"})
    drop_message_rows(reading)
    subject = source.subject
    reading.supply("participant", [subject if subject != "NA" else None], "the preamble")
    if screen := _SCREEN.search(source.head):
        reading.supply("screen", ["-".join(screen.groups())], "the preamble")
    return reading
