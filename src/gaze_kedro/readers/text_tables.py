"""Delimited text. Files with one header are parsed together."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.headers import Header, find_header
from gaze_kedro.readers.ledger import Entry, Ledger
from gaze_kedro.readers.numbers import MISSING, shows_mark
from gaze_kedro.readers.tables import Table
from gaze_kedro.scanpaths.table import stack_compactly

_TAIL_BYTES, _CONTEXT_LINES = 2**16, 40
_ROWS_AT_ONCE = 2**22
_SPARE, _MARK = "\0", "\x1e"
_TOTAL_ROW = re.compile(rb'\s*"?(?:grand )?(total|totals|sum)"?[,;\t|]', re.IGNORECASE)


@dataclass(frozen=True)
class Body:
    """A file's rows below its header, without the blank space or row of totals that ends it."""

    path: Path
    header: Header
    rows: memoryview
    first_line: int
    had_totals: bool

    @classmethod
    def of(cls, path: Path, text: bytes, known: Collection[str], first_line: int = 1) -> Body:
        header = find_header(path, text, known)
        start = len("".join(header.lines[: header.index + 1]).encode())
        offset = max(len(text) - _TAIL_BYTES, start)
        tail = text[offset:].rstrip(b"\r\n \x1a")
        last = (tail.splitlines() or [b""])[-1]
        end = offset + len(tail)
        if had_totals := _is_total(last, text, start, header.delimiter.encode()):
            end = offset + len(tail[: -len(last)].rstrip(b"\r\n"))
        elif last.strip() and end == len(text):
            _check_is_whole(path, text, last, header)
        return cls(
            path, header, memoryview(text)[start:end], first_line + header.index + 1, had_totals
        )

    @cached_property
    def context(self) -> str:
        return "".join(self.header.lines[self.header.index :][:_CONTEXT_LINES])

    @property
    def layout(self) -> tuple[Any, ...]:
        """Bodies with one layout can be parsed as one."""
        has_commas = self.header.delimiter != "," and shows_mark("comma", self.context)
        return self.header.names, self.header.delimiter, has_commas


class TextTable(Table):
    def __init__(self, bodies: Sequence[Body]) -> None:
        self._bodies, self._delimiter = list(bodies), bodies[0].header.delimiter
        self._head, self.context = bodies[0].header, "".join(body.context for body in bodies[:20])
        super().__init__(Ledger([Entry(body.path, 0, 0) for body in bodies]), self._head.names)

    def first_cells(self, header: str) -> list[str]:
        place = self.headers.index(header)
        return [row[place].strip() for row in self._first_rows if len(row) > place]

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        lines = (line[:_TAIL_BYTES] for line in self._head.lines[self._head.index + 1 :])
        return [
            next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True), [])
            for line in lines
        ]

    def _cells(self, text: set[str], numbers: set[str], decimal: str | None) -> pd.DataFrame:
        # Beside semicolons, 1.234 may be a whole number with its digits grouped.
        doubtful = decimal == "comma" or self._delimiter == ";"
        parts = self._parse(text | numbers if doubtful else text, numbers)
        if not doubtful and any(
            p[h].dtype.kind not in "iuf" for p in parts for h in numbers - text
        ):
            parts.clear()
            parts = self._parse(text | numbers, set())
        # The text is let go before the parts are joined, a column at a time.
        self._bodies = [replace(body, rows=memoryview(b"")) for body in self._bodies]
        columns = {
            name: stack_compactly([part.pop(name).to_frame() for part in parts])[name]
            for name in list(parts[0])
        }
        extra = columns.pop(_SPARE)
        cells = self._numbered(pd.DataFrame(columns, copy=False), np.flatnonzero(extra == _MARK))
        if (overlong := (extra.notna() & ~extra.isin(["", _MARK]))[extra != _MARK]).any():
            raise InputError(
                f"{self.ledger.where(cells.index[np.argmax(overlong)])}: the row has more fields "
                f"than the header's {len(self.headers)}. Put quotes around cells that hold "
                f"{self._delimiter!r}."
            )
        return cells

    def _parse(self, text: set[str], numbers: set[str]) -> list[pd.DataFrame]:
        position = {header: self.headers.index(header) for header in text | numbers}
        # One spare column takes a trailing separator and shows up rows with too many fields.
        spare, delimiter = len(self.headers), self._delimiter.encode()
        names = delimiter.join(b"%d" % index for index in range(spare + 1))
        # A row with only this mark in the spare column stands before each file's rows.
        mark = b"\n" + (b'""' + delimiter) * spare + _MARK.encode()
        pieces = [
            p for body in self._bodies for p in (mark, b"\n" if body.rows else b"", body.rows)
        ]
        try:
            # A column that mixes numbers and text is no surprise here: the cell is found later.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                reader = pd.read_csv(
                    io.BufferedReader(_Joined([names, *pieces, b"\n"])),
                    sep=self._delimiter,
                    usecols=[*position.values(), spare],
                    index_col=False,
                    dtype={str(place): "category" for place in [*map(position.get, text), spare]},
                    na_values={str(position[header]): MISSING for header in numbers - text},
                    keep_default_na=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    chunksize=_ROWS_AT_ONCE,
                )
                parts = list(reader)
        except pd.errors.ParserError as error:
            raise InputError(f"{self.ledger.name}: {error}. Look for an unclosed quote.") from error
        headers = {str(place): header for header, place in position.items()}
        return [part.rename(columns=headers | {str(spare): _SPARE}, copy=False) for part in parts]

    def _numbered(self, cells: pd.DataFrame, marks: np.ndarray) -> pd.DataFrame:
        """Open the ledger, and give each row its number there."""
        if len(marks) != len(self._bodies):
            raise InputError(f"{self.ledger.name}: a quote is left open. Close it or remove it.")
        counts, entries = np.diff(marks, append=len(cells)) - 1, []
        for body, count in zip(self._bodies, counts.tolist(), strict=True):
            left_out = +Counter({"closing rows of totals": int(body.had_totals)})
            entries.append(
                Entry(
                    body.path, count + body.had_totals, body.first_line + count, left_out=left_out
                )
            )
        self.ledger = Ledger(entries)
        firsts = [
            e.offset + b.first_line for e, b in zip(self.ledger.entries, self._bodies, strict=True)
        ]
        if len(firsts) == 1:
            return cells.iloc[1:].set_axis(
                pd.RangeIndex(firsts[0], firsts[0] + counts[0]), copy=False
            )
        numbers = np.concatenate(
            [first + np.arange(n) for first, n in zip(firsts, counts, strict=True)]
        )
        return cells.drop(index=marks).set_axis(numbers, copy=False)


class _Joined(io.RawIOBase):
    """Several pieces of text as one stream, without a copy of them all."""

    def __init__(self, pieces: Sequence[bytes | memoryview]) -> None:
        self._pieces = [memoryview(piece) for piece in reversed(pieces) if len(piece)]

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._pieces:
            return 0
        piece = self._pieces.pop()
        size = min(len(buffer), len(piece))
        buffer[:size] = piece[:size]
        if size < len(piece):
            self._pieces.append(piece[size:])
        return size


def _is_total(last: bytes, text: bytes, start: int, delimiter: bytes) -> bool:
    """Not if other rows begin with the same word, or if the row has labels as they do."""
    if not (word := _TOTAL_ROW.match(last)):
        return False
    earlier = text.count(b"\n" + word[0], max(start - 1, 0))
    cells = last.split(delimiter)[1:]
    return earlier <= 1 and not (all(cells) and any(re.search(rb"[A-Za-z]", c) for c in cells))


def _check_is_whole(path: Path, text: bytes, last: bytes, header: Header) -> None:
    if last.count(header.delimiter.encode()) + 1 < len(list(filter(None, header.names))):
        raise InputError(
            f"{path}, line {len(text.splitlines())}: the file is cut short in the middle of this "
            "row. Copy it again, or delete the row."
        )
