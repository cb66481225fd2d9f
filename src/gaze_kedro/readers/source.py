"""One file, decoded only as far as a format asks."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from gaze_kedro.readers.files import as_utf8, is_text, read_bytes
from gaze_kedro.readers.tables import Table

_HEAD_BYTES = 2**16
_SUBJECT = re.compile(r'[\r\n]"?(?:Subject|Participant):[ \t,;"]*([^\t;,"\r\n]+)', re.IGNORECASE)


class Source:
    def __init__(self, path: Path, known_headers: Collection[str]) -> None:
        content = read_bytes(path)
        self.path, self._known = path, known_headers
        self.content = as_utf8(content, path) if is_text(content) else content

    @cached_property
    def head(self) -> str:
        return self.content[:_HEAD_BYTES].decode(errors="ignore")

    @property
    def subject(self) -> str | None:
        """The participant that a preamble above the table names."""
        named = _SUBJECT.search(self.head)
        return named[1].strip() if named else None

    @cached_property
    def table(self) -> Table:
        return Table(self.path, self.content, self._known)
