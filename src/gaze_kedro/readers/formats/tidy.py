"""A plain table with a row per fixation, per event or per raw sample."""

import re
from pathlib import Path

import numpy as np

from gaze_kedro.readers.columns import LABEL_NAMES, for_both_eyes, read_columns
from gaze_kedro.readers.events import names_events
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table
from gaze_kedro.readers.validity import varies_within_trials
from gaze_kedro.scanpaths.table import COVARIATE

_AXIS = (
    "{0} fix_{0} fixation_{0} {0}_fix gaze_{0} {0}_gaze {0}_pos pos_{0} position_{0} {0}_position "
    "mean_{0} avg_{0} {0}_coord {0}_coordinate fixation_point_{0} gaze_point_{0} location_{0}"
)
_STEMS = {
    "x": _AXIS.format("x"),
    "y": _AXIS.format("y"),
    "duration": "duration dur fix_dur fix_duration fixation_duration fixation_dur fix_d",
    "onset": "onset start_time start_t start fix_start fix_onset fixation_start fixation_onset",
    "end": "offset end_time end_t end stop fix_end fixation_end",
    "time": "time timestamp t",
    "pupil": "pupil pupil_size pupil_diameter pupil_area",
    "confidence": "confidence",
}
_TIME_UNITS, _POSITION_UNITS = ("ms", "s", "sec", "us", "ns"), ("px", "pix", "deg", "norm")
_UNITS = dict.fromkeys("xy", _POSITION_UNITS) | dict.fromkeys(
    ("duration", "onset", "end", "time"), _TIME_UNITS
)
_NUMBERS = {
    role: [
        stem + unit
        for unit in ("", *(f"_{u}" for u in _UNITS.get(role, ())))
        for stem in stems.split()
    ]
    for role, stems in _STEMS.items()
}
_VALIDITY = ["validity", "valid", "is_valid", "gaze_valid"]
_EVENT_HEADERS = re.compile(r"event|type|categ|class|movement|label|kind", re.IGNORECASE)
_CLOCK_HEADERS = re.compile(r"time|clock", re.IGNORECASE)
_FIXATION_FILE = re.compile(r"fix(ations?)?", re.IGNORECASE)
_OTHER_FILE = re.compile(r"sacc?(ades?)?|blinks?|samples?|gaze|raw", re.IGNORECASE)
HEADERS = [name for names in _NUMBERS.values() for name in names]


def _sided(names: dict[str, list[str]]) -> dict[str, list[str]]:
    forms = {r: [f for n in each for f in (n + "_{}", "{}_" + n)] for r, each in names.items()}
    words, letters = for_both_eyes("right", "left", **forms), for_both_eyes("r", "l", **forms)
    return {role: words[role] + letters[role] for role in words}


_SIDED_NUMBERS = _sided({role: _NUMBERS[role] for role in ("x", "y", "pupil")})
_SIDED_VALIDITY = _sided({"validity": _VALIDITY})


def recognises(source: Source) -> bool:
    return True


def has_positions(table: Table, options: StudyOptions) -> bool:
    named = options.columns.given().get("x", ())
    return table.has_any([*named, *_NUMBERS["x"], *_SIDED_NUMBERS["x"], *_SIDED_NUMBERS["left_x"]])


def read_table(table: Table, options: StudyOptions) -> Reading:
    numbers = _NUMBERS | {"lost_share": ["lost_share"]}
    text = {"eye": ["eye", "eye_used"], "validity": _VALIDITY, "event": _event_columns(table)}
    if table.has_any(_SIDED_NUMBERS["x"] + _SIDED_NUMBERS["left_x"]):
        numbers = numbers | _SIDED_NUMBERS | {"pupil": _SIDED_NUMBERS["pupil"] + _NUMBERS["pupil"]}
        text |= _SIDED_VALIDITY if table.has_any(_SIDED_VALIDITY["validity"]) else {}
    if not table.has_any(numbers["time"] + numbers["onset"] + numbers["duration"]):
        numbers["time"] = _clock_columns(table)
    text |= {"simulated": ["simulated"], "synthetic": ["synthetic"]}
    if table.study:
        covariates = [name for name in table.headers if name.startswith(COVARIATE)]
        text |= {name: [name] for name in ("recording", "screen", "area", *covariates)}
        numbers |= {} if "task" in options.columns.given() else {"score": ["score"]}
    reading = read_columns(table, options, "tidy table", numbers, text)
    rows = reading.rows
    if (
        "event" in rows
        and "event" not in options.columns.given()
        and not varies_within_trials(rows["event"], rows)
    ):
        # It says what kind of trial each is, as in a study of saccades.
        del rows["event"]
        reading.label_candidates.append(reading.headers.pop("event"))
    if "end" in rows and "onset" not in rows and "time" not in rows:
        del rows["end"], reading.headers["end"]
    _restore_marks(reading, table)
    return reading


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """Beside P1_fixations, P1_saccades and P1_samples are the same recording."""

    def twin(path: Path, word: re.Pattern[str]) -> Path | None:
        return path.with_name(word.sub("*", path.stem)) if word.search(path.stem) else None

    fixations = {twin(path, _FIXATION_FILE) for path in paths} - {None}
    return {path for path in paths if twin(path, _OTHER_FILE) in fixations}


def _event_columns(table: Table) -> list[str]:
    """Any column whose cells name fixations and other events, whatever its header."""
    labels = {simplify(name) for names in LABEL_NAMES.values() for name in names}
    return [
        header
        for header in table.headers
        if header and simplify(header) not in labels and len(table.find_all(header)) == 1
        if names_events(table.first_cells(header), surely=not _EVENT_HEADERS.search(header))
    ]


def _clock_columns(table: Table) -> list[str]:
    """The one column that is named like a clock and keeps rising, if there is just one."""
    rising = []
    for header in filter(_CLOCK_HEADERS.search, table.headers):
        cells = [
            c.replace(",", ".")
            for c in table.first_cells(header)
            if re.fullmatch(r"\d+([.,]\d+)?", c)
        ]
        if len(cells) > 2 and (np.diff(np.array(cells, float)) > 0).mean() > 0.8:
            rising.append(header)
    return rising if len(rising) == 1 else []


def _restore_marks(reading: Reading, table: Table) -> None:
    """This project's own outputs keep their marks and units when they are read back."""
    marks = [reading.rows.pop(n) for n in ("simulated", "synthetic") if n in reading.rows]
    marked = any(mark.isin(["True", "true", "TRUE"]).any() for mark in marks)
    reading.simulated = bool(table.study.get("simulated") or marked)
    reading.position_unit = table.study.get("position_unit") or reading.position_unit
    reading.pupil_unit = table.study.get("pupil_unit", reading.pupil_unit)
    reading.label = table.study.get("label")
    reading.kind = "fixations" if table.study and "time" not in reading.rows else None
