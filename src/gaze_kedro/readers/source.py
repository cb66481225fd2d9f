"""One file or sheet, decoded only as far as a format asks."""

import io
import re
import zipfile
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.files import HDF5, as_utf8, check_size, is_text, read_bytes
from gaze_kedro.readers.headers import first_lines, header_score
from gaze_kedro.readers.tables import Table, TypedTable
from gaze_kedro.readers.text_tables import Body, TextTable

_HEAD_LINES = 1000
_RECORDS = re.compile(rb"\s*\[\s*\{")
_SUBJECT = re.compile(
    r'^[#" ]*(?:Subject|Participant):[ \t,;"]*([^\t;,"\r\n]+)', re.IGNORECASE | re.MULTILINE
)


class Source:
    """`content` is UTF-8, Parquet or HDF5. One sheet of several has the path `workbook/sheet`."""

    def __init__(self, path: Path, content: bytes, known_headers: Collection[str]) -> None:
        self.path, self.content, self.known = path, content, known_headers

    @property
    def is_delimited(self) -> bool:
        return is_text(self.content) and not _RECORDS.match(self.content)

    @cached_property
    def head(self) -> str:
        return "".join(first_lines(self.content, _HEAD_LINES)) if self.is_delimited else ""

    @property
    def subject(self) -> str | None:
        """The participant that a preamble above the table names."""
        named = _SUBJECT.search(self.head)
        return named[1].strip() if named else None

    @cached_property
    def body(self) -> Body:
        return Body.of(self.path, self.content, self.known)

    @cached_property
    def table(self) -> Table:
        if self.is_delimited:
            return TextTable([self.body])
        parse = TypedTable.of_json if is_text(self.content) else TypedTable.of_parquet
        return parse(self.path, self.content)


def open_sources(path: Path, known_headers: Collection[str]) -> list[Source]:
    """The file, or each sheet of a workbook."""
    content = read_bytes(path)
    if is_text(content):
        text = as_utf8(content, path)
        # Old Macs end their lines with \r alone.
        return [Source(path, text if b"\n" in text else text.replace(b"\r", b"\n"), known_headers)]
    if content.startswith((b"PAR1", HDF5)):
        return [Source(path, content, known_headers)]
    if not (sheets := _sheets_as_csv(path, content)):
        raise InputError(f"{path} is empty. Export it again, or remove it.")
    return [
        Source(path / name if len(sheets) > 1 else path, text, known_headers)
        for name, text in sheets.items()
    ]


def open_table(path: Path, known_headers: Collection[str]) -> Table:
    """A table that describes recordings; in a workbook, the sheet that looks most like it."""
    sources = open_sources(path, known_headers)
    return max(sources, key=lambda s: header_score(s.head.splitlines(), known_headers)[0]).table


def _sheets_as_csv(path: Path, content: bytes) -> dict[str, bytes]:
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_size(path, sum(member.file_size for member in archive.infolist()))
        sheets = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except InputError:
        raise
    except Exception as error:  # Each parser has its own kinds of error for a damaged file.
        raise InputError(f"{path} is damaged or not a table: {error}") from error
    return {
        name: sheet.to_csv(header=False, index=False).encode()
        for name, sheet in sheets.items()
        if not sheet.empty
    }
