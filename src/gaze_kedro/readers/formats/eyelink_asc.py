"""EyeLink ASC, as edf2asc writes it."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import LABEL_NAMES, read_columns
from gaze_kedro.readers.ledger import Ledger
from gaze_kedro.readers.messages import PICTURE, TRIAL, Message, Script
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import TypedTable

HEADERS: list[str] = []

_MARKS = re.compile(
    r"^(\*\* |MSG\s+\d|START\s+\d|EFIX\s+[LR]\s"
    r"|\d[\d.]*(?:\t *[-\d.]+){3,}[\t ]+[.I](?:[.C][.R]){1,2}(?:\s|$))",
    re.MULTILINE,
)
# Samples make up nearly all of a file, and this pattern skips them without a Python loop.
_EVENT = re.compile(rb"\n(EFIX|MSG|START|END|EVENTS|SAMPLES|PUPIL)[ \t]+([^\r\n]*)")
_MESSAGE = re.compile(r"([\d.]+)\s+(.*)")
_SCREEN = re.compile(r"(?:GAZE|DISPLAY)_COORDS\W+\S+\s+\S+\s+(\d+)\S*\s+(\d+)")
_SAMPLE = re.compile(rb"^\d[^\r\n]*", re.MULTILINE)
_FIELDS = ("eye", "onset", "duration", "x", "y", "pupil")
_MEASURES = ("x", "y", "pupil")


class _Log:
    """A pass over the event lines."""

    def __init__(self, source: Source) -> None:
        self.text, self._path = b"\n" + source.content, source.path
        self.messages: list[Message] = []
        self.starts: list[Message] = []
        # Where each stretch of samples begins (offset and line), and its eyes.
        self.stretches: list[tuple[int, int, list[str]]] = [(0, 0, [])]
        self.fixations: dict[int, list[str]] = {}
        self.pupil_units: set[str] = set()
        self._layout: list[str] = []
        line, counted_to = 0, 0
        for event in _EVENT.finditer(self.text):
            line += self.text.count(b"\n", counted_to, event.start() + 1)
            counted_to = event.start() + 1
            self._take(event[1].decode(), event[2].decode(), line, event.start() + 1)

    def _take(self, kind: str, rest: str, line: int, offset: int) -> None:
        if kind == "EFIX":
            self._fixation(rest.split(), line)
        elif kind == "EVENTS":
            self._layout = rest.split()
        elif kind == "PUPIL":
            self.pupil_units.add(rest.strip().lower())
        elif kind in ("START", "SAMPLES"):
            self.stretches.append((offset, line, [e for e in ("LEFT", "RIGHT") if e in rest]))
        if kind in ("MSG", "START") and (match := _MESSAGE.match(rest + " ")):
            message = Message(line, float(match[1]), match[2].strip())
            (self.messages if kind == "MSG" else self.starts).append(message)

    def _fixation(self, fields: list[str], line: int) -> None:
        if "HREF" in self._layout:
            # Head-referenced values come first; the resolution, if any, comes last.
            fields = fields[:4] + fields[4 : len(fields) - 2 * ("RES" in self._layout)][-3:]
        if len(fields) < 7:
            raise InputError(f"{self._path}, line {line}: the EFIX line is cut short. Delete it.")
        self.fixations[line] = [*fields[:2], *fields[3:7]]

    def samples(self) -> Iterator[pd.DataFrame]:
        ends = [offset for offset, _, _ in self.stretches[1:]] + [len(self.text)]
        for (offset, line, eyes), end in zip(self.stretches, ends, strict=True):
            # Before the first START, lines that begin with a digit are calibration tables.
            if (eyes or not self.starts) and (lines := _SAMPLE.findall(self.text, offset, end)):
                text = np.frombuffer(self.text, np.uint8, end - offset, offset)
                firsts = text[1:][text[:-1] == ord("\n")]
                numbers = line + 1 + np.flatnonzero((firsts >= ord("0")) & (firsts <= ord("9")))
                yield _parse_samples(lines, eyes).set_axis(numbers)


def _parse_samples(lines: list[bytes], eyes: list[str]) -> pd.DataFrame:
    # Without a header, five flags instead of three show that both eyes were recorded.
    eyes = eyes or ["LEFT", "RIGHT"][not re.search(rb"\s[.A-Z]{5}(\s|$)", lines[0]) :]
    names = ["time", *(f"{'left_' * (eye == 'LEFT')}{name}" for eye in eyes for name in _MEASURES)]
    text = io.BytesIO(b"\n".join(lines))
    cells = pd.read_csv(text, sep=r"\s+", header=None, usecols=range(len(names)), na_values=".")
    return cells.set_axis(names, axis=1)


def recognises(source: Source) -> bool:
    marks = _MARKS.findall(source.head)
    return len(marks) > 1 or any(mark.startswith("EFIX") for mark in marks)


def read(source: Source, options: StudyOptions) -> Reading:
    log = _Log(source)
    if len(log.pupil_units) > 1:
        raise InputError(f"{source.path} records pupil area in some trials and diameter in others.")
    parts = [] if log.fixations and options.detection.method == "auto" else list(log.samples())
    if parts:
        gaze = pd.concat(parts)
    elif log.fixations:
        gaze = pd.DataFrame.from_dict(log.fixations, "index", columns=_FIELDS)
        gaze = gaze.apply(_as_numbers)
    else:
        raise InputError(f"{source.path} holds no fixation and no sample. Convert the EDF again.")

    script = Script(log.messages, log.starts or [Message(0, 0, "")])
    times = pd.to_numeric(gaze["time" if parts else "onset"], errors="coerce").to_numpy()
    trial = script.trial_at(gaze.index.to_numpy(), times)
    ledger = Ledger.of(source.path, gaze)
    ledger.leave_out(gaze.index[trial < 0], "rows before a trial's start or after its end")
    # The @ keeps the tracker's own fields apart from trial variables of the same name.
    roles = {role: [f"@{role}"] for role in ("x", "y", *gaze)}
    labels = script.labels().take(trial[trial >= 0]).set_axis(gaze.index[trial >= 0])
    table = TypedTable(
        source.path, pd.concat([gaze[trial >= 0].add_prefix("@"), labels], axis=1), ledger
    )
    text = {"eye": roles.pop("eye", []), "trial": [TRIAL]}
    text["stimulus"] = [*LABEL_NAMES["stimulus"], PICTURE]
    units = dict.fromkeys(("time", "onset", "duration"), "ms")
    reading = read_columns(table, options, "EyeLink ASC", roles, text, units)
    reading.state("samples" if parts else "fixations", "px", "top_left")
    reading.pupil_unit = next(iter(log.pupil_units), None)
    if screens := [found for each in log.messages if (found := _SCREEN.search(each.text))]:
        reading.supply("screen", ["-".join(screens[-1].groups())], "the messages")
    return reading


def _as_numbers(cells: pd.Series) -> pd.Series:
    """Left as text where a cell is no number, so that the table reader can name it."""
    try:
        return cells.astype(float)
    except ValueError:
        return cells
