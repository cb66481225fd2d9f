"""Finding a text table's header row, and what a header says."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import clevercsv

from gaze_kedro.common.errors import InputError

HEAD_LINES = 200
_DELIMITERS = ",;\t| "
_UNIT = re.compile(r"\s*[\[(]([^\])]*)[\])]\s*$")
_UNIT_SUFFIX = re.compile(r"[_ .](s|sec|ms|msec|us|ns|px|pix|deg|dva|norm|mm)$", re.IGNORECASE)
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")
_ROWS_THAT_CONFIRM, _ROW_SAMPLE = 5, 3000
_ONE_COLUMN = "\x1f"


@dataclass(frozen=True)
class Header:
    """`lines` are the first of the file, and `index` is the header's place among them."""

    names: tuple[str, ...]
    delimiter: str
    index: int
    lines: list[str]


@cache
def simplify(header: str) -> str:
    """A header without case, spacing, punctuation or a unit in brackets."""
    return re.sub(r"[^\w@]+|_", "", _UNIT.sub("", header.strip().strip('"')).casefold())


def unit_of(header: str) -> str | None:
    match = _UNIT.search(header) or _UNIT_SUFFIX.search(header)
    return match[1].strip().casefold() if match else None


def first_lines(text: bytes, count: int = HEAD_LINES) -> list[str]:
    return list(islice(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""), count))


def find_header(path: Path, text: bytes, known: Collection[str]) -> Header:
    """The early row with the most `known` (simplified) column names."""
    lines = first_lines(text)
    index = header_score(lines, known)[1]
    line = lines[index].rstrip("\r\n")
    # A row beside the header shows whether spaces separate the columns or belong to their names.
    row = next((each for each in lines[index + 1 :] if re.search(r"\w", each)), "")
    try:
        dialect = clevercsv.Sniffer().sniff(f"{line}\n{row[:_ROW_SAMPLE]}", list(_DELIMITERS))
        delimiter = dialect.delimiter if dialect and dialect.delimiter else _ONE_COLUMN
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except (csv.Error, clevercsv.Error) as error:
        raise InputError(f"{path} is damaged or not a table: {error}") from error
    names = tuple(field.strip() for field in fields)
    if len(names) == 1 and line.startswith('"') and len(_fields(line)) > 1:
        raise InputError(f"{path}: each whole line is in quotes. Save it again without them.")
    if sum(bool(_NUMBER.fullmatch(name)) for name in names) > len(names) / 2:
        raise InputError(
            f"{path} has no header row. Add a first line that names the columns, such as time,x,y."
        )
    return Header(names, delimiter, index, lines)


def header_score(lines: list[str], known: Collection[str]) -> tuple[float, int]:
    """How much the likeliest header among these lines looks like one, and which it is."""
    best, index, width = -1.0, 0, 0
    for number, line in enumerate(lines):
        fields = _fields(line)
        words = fields if len(fields) > 1 else line.split()
        names = {simplify(word) for word in words if not _NUMBER.fullmatch(word)} - {""}
        # Prose splits at spaces too, so a row with real separators wins a tie.
        score = sum(name in known for name in names) + 0.5 * (len(fields) > 1 and len(names) > 1)
        if score > best:
            best, index, width = score, number, len(fields)
        elif best > 2 and number >= index + _ROWS_THAT_CONFIRM and len(fields) == width > 2:
            break
    return best, index


def _fields(line: str) -> list[str]:
    return re.split(f"[{_DELIMITERS.strip(' ')}]", line.rstrip("\r\n"))
