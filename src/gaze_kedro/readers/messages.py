"""Trials and their variables, from the messages that an experiment sends to its tracker."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import ExtendedTable, Table
from gaze_kedro.readers.text_tables import Body, TextTable

TRIAL, PICTURE = "@trial", "@image"
_OFFSET = r"(?:-?\d+\s+)?(?:!V\s+)?"
# The first kind that a file has marks its trials.
_STARTS = [
    re.compile(r"(?:\S+\s+)?TRIALID\b\s*(.*)"),
    re.compile(rf"{_OFFSET}(?:start_trial|trial_start)\b\s*(.*)", re.IGNORECASE),
    re.compile(r"onset_()"),
]
_END = re.compile(rf"{_OFFSET}(?:TRIAL_RESULT|stop_trial|trial_end)\b|offset_", re.IGNORECASE)
_VARIABLE = re.compile(rf"{_OFFSET}(?:TRIAL_VAR|var)\s+(\S+)\s*(.*)")
_LISTED = re.compile(rf"{_OFFSET}TRIAL_VAR_(LABELS|DATA)\s+(.*)")
_SHOWN = re.compile(
    rf"(?:{_OFFSET}IMGLOAD\s+[A-Z_]+\s+|onset_)(.+?\.(?:png|jpe?g|bmp))", re.IGNORECASE
)
_NO_STIMULUS = re.compile(r"(?:^|/)[^/]*(?:fix|cross|blank|mask)[^/]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Message:
    """`place` orders it among the gaze: a line of the file, or a time."""

    place: float
    time: float
    text: str


@dataclass
class _Trial:
    name: str
    start: Message
    end: Message | None = None
    variables: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, None] = field(default_factory=dict)


class Script:
    """Without messages that start trials, each of the recording's `blocks` is one."""

    def __init__(self, messages: Sequence[Message], blocks: Sequence[Message] = ()) -> None:
        starts = [(each, "") for each in blocks]
        for pattern in _STARTS:
            if found := [(m, match[1]) for m in messages if (match := pattern.match(m.text))]:
                starts = found
                break
        names = _distinct(name.strip() or str(n + 1) for n, (_, name) in enumerate(starts))
        self.trials = [_Trial(name, start) for name, (start, _) in zip(names, starts, strict=True)]
        self._starts = np.array([trial.start.place for trial in self.trials])
        if self.trials:
            self._read(messages)

    def labels(self) -> pd.DataFrame:
        """A row per trial. The @ keeps these names apart from the experiment's own variables."""
        rows = [trial.variables | {TRIAL: trial.name} for trial in self.trials]
        everywhere = Counter(picture for trial in self.trials for picture in trial.pictures)
        for row, trial in zip(rows, self.trials, strict=True):
            shown = [p for p in trial.pictures if not _NO_STIMULUS.search(p)] or [*trial.pictures]
            if own := [p for p in shown if everywhere[p] < len(self.trials)] or shown:
                row[PICTURE] = "+".join(own)
        return pd.DataFrame(rows, dtype="category")

    def trial_at(self, places: np.ndarray, times: np.ndarray | None = None) -> np.ndarray:
        """Each row's place among the trials, or -1. With `times`, those decide a trial's end."""
        latest = np.searchsorted(self._starts, places, side="right") - 1
        ends = [
            (t.end.place if times is None else t.end.time) if t.end else np.inf for t in self.trials
        ]
        over = (places if times is None else times) > np.array([*ends, np.inf])[latest]
        return np.where(over, -1, latest)

    def _read(self, messages: Sequence[Message]) -> None:
        sent: dict[str, list[tuple[int, Message, str]]] = {}
        listed: list[str] = []
        latest = np.searchsorted(self._starts, [each.place for each in messages], side="right") - 1
        for index, message in zip(latest.tolist(), messages, strict=True):
            values: Iterable[tuple[str, str]] = ()
            if match := _VARIABLE.match(message.text):
                values = [(match[1], match[2].strip())]
            elif (match := _LISTED.match(message.text)) and match[1] == "LABELS":
                listed = match[2].split()
            elif match:
                values = zip(listed, match[2].split(), strict=False)
            elif index >= 0 and (match := _SHOWN.match(message.text)):
                self.trials[index].pictures[match[1].replace("\\", "/")] = None
            elif index >= 0 and _END.match(message.text):
                self.trials[index].end = self.trials[index].end or message
            for name, value in values:
                sent.setdefault(name, []).append((index, message, value))
        for name, sendings in sent.items():
            self._assign(name, sendings)

    def _assign(self, name: str, sendings: list[tuple[int, Message, str]]) -> None:
        """A variable sent ahead of its trial holds until it is sent again."""
        ahead = self._is_sent_ahead(sendings)
        values = {index + ahead: value for index, _, value in sendings}
        value = None
        for index, trial in enumerate(self.trials):
            if (value := values.get(index, value if ahead else None)) is not None:
                trial.variables[name] = value

    def _is_sent_ahead(self, sendings: list[tuple[int, Message, str]]) -> bool:
        """Two signs of three: one before all trials, none in the last, each near the next."""
        between = [(i, m) for i, m, _ in sendings if 0 <= i < len(self.trials) - 1]
        closed = [(end := self.trials[i].end) and m.place < end.place for i, m in between]
        if sum(map(bool, closed)) > len(between) / 2:
            return False
        spans = [
            (self.trials[i].start.time, m.time, self.trials[i + 1].start.time) for i, m in between
        ]
        near_next = sum(after - sent < 0.05 * (after - before) for before, sent, after in spans)
        signs = [
            sendings[0][0] < 0,
            sendings[-1][0] < len(self.trials) - 1,
            near_next > len(spans) / 2,
        ]
        return sum(signs) >= 2


def cut_out_messages(source: Source, pattern: re.Pattern[bytes]) -> tuple[Table, list[Message]]:
    """The table without the lines that `pattern` matches, whose groups are a time and a text."""
    text, messages, line, counted = source.content, [], 1, 0
    for match in pattern.finditer(text):
        line, counted = line + text.count(b"\n", counted, match.start()), match.start()
        messages.append(Message(line, float(match[1]), match[2].decode().strip()))
    # They are blanked, not removed, so that errors name the right line.
    return TextTable([Body.of(source.path, pattern.sub(b"", text), source.known)]), messages


def drop_message_rows(reading: Reading) -> None:
    """Left in, they would break a fixation in two."""
    if "time" in reading.rows:
        reading.drop(reading.rows["time"].isna(), "empty rows")
    reading.ledger.rename("empty rows", "messages and empty rows")


def with_trials(table: Table, script: Script, clock: str | None = None) -> Table:
    """The table with the script's labels as columns, matched by line or by the column `clock`."""
    if not script.trials:
        return table
    labels = script.labels()

    def derive(cells: pd.DataFrame) -> pd.DataFrame:
        places = (
            pd.to_numeric(cells[clock].astype(object), errors="coerce") if clock else cells.index
        )
        return labels.reindex(script.trial_at(places.to_numpy())).set_axis(cells.index)

    return ExtendedTable(table, list(labels), derive, {clock} if clock else set())


def _distinct(names: Iterable[str]) -> list[str]:
    """A repeated id is another trial, as when an aborted one is run again."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
