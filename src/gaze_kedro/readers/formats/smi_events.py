"""SMI BeGaze event files, which interleave several tables."""

import re

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.options import AUTO, StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source

HEADERS: list[str] = []

_TITLE = "Table Header for Fixations"
_NUMBERS = {
    "x": ["Location X"],
    "y": ["Location Y"],
    "onset": ["Start"],
    "duration": ["Duration"],
    "pupil": ["Avg. Pupil Size X"],
}
_SHOWN = re.compile(
    r"UserEvent\W+(\d+)\W.*Message:\s*(.+\.(?:png|jpe?g|bmp|avi|wmv|mp4))", re.IGNORECASE
)


def recognises(source: Source) -> bool:
    return _TITLE.casefold() in source.head.casefold()


def read(source: Source, options: StudyOptions) -> Reading:
    lines = source.content.decode().splitlines()
    title = next(i for i, line in enumerate(lines) if _TITLE.casefold() in line.casefold())
    header = next((i for i in range(title + 1, len(lines)) if lines[i].strip(",;\t ")), None)
    if header is None:
        raise InputError(f"{source.path} ends before its first fixation. Export it again.")
    # The other tables' rows are blanked, not removed, so that errors name the right line.
    kept = (
        line if i == header or line.lstrip('"').startswith("Fixation") else ""
        for i, line in enumerate(lines)
    )
    table = Source(source.path, "\n".join([*kept, ""]).encode(), {simplify("Location X")}).table
    reading = read_columns(
        table,
        options,
        "SMI BeGaze",
        _NUMBERS,
        {"eye": [table.require("Event Type", ["Event Type"])]},
        {"onset": "us", "duration": "us"},
    )
    reading.state("fixations", "px", "top_left")
    reading.ledger.rename("empty rows", "other events and empty rows")
    rows = reading.rows
    if "eye" in rows:
        rows["eye"] = rows["eye"].map(lambda kind: kind[-1]).astype("category")
    reading.supply("participant", [source.subject], "the preamble")
    if "trial" in rows and options.columns.stimulus == AUTO:
        shown = {match[1]: match[2] for match in map(_SHOWN.match, reversed(lines)) if match}
        rows["stimulus"] = rows["trial"].astype(object).map(shown).astype("category")
    return reading
