"""A folder's files as readings, one for each layout that they come in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.progress import track
from gaze_kedro.readers.discovery import Folder
from gaze_kedro.readers.formats import format_of, known_headers, tidy
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading, stack
from gaze_kedro.readers.source import Source, open_sources
from gaze_kedro.readers.tables import Table
from gaze_kedro.readers.text_tables import Body, TextTable

_MOST_PROBLEMS_SHOWN = 5
_BYTES_AT_ONCE = 2**27


class Problems:
    """Gathers what is wrong, so that one message names all that is needed."""

    def __init__(self) -> None:
        self._found: list[str] = []

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._found.append(str(error))

    def stop(self) -> None:
        if self._found:
            rest = len(self._found) - _MOST_PROBLEMS_SHOWN
            shown = " Also, ".join(self._found[:_MOST_PROBLEMS_SHOWN])
            raise InputError(shown + (f" {rest} more file(s) have problems." if rest > 0 else ""))


def read_folder(folder: Folder, options: StudyOptions) -> list[Reading]:
    """Adds the files and sheets that turn out to hold no gaze to `folder.passed_over`."""
    reader = _Reader(options)
    for path in track(folder.files, "Reading files", len(folder.files)):
        with reader.problems.gathered():
            reader.add_all(_sources_with_gaze(path, folder, reader))
    readings = reader.finish()
    if not readings:
        raise InputError(f"{options.path} holds no file with gaze positions.")
    return by_layout(readings)


def by_layout(readings: list[Reading]) -> list[Reading]:
    """Files that are alike are decided on together."""
    layouts: dict[tuple[Any, ...], list[Reading]] = {}
    for each in readings:
        roles = frozenset((role, simplify(header)) for role, header in each.headers.items())
        stated = each.kind, each.position_unit, each.origin, each.pupil_unit
        layouts.setdefault((each.format, roles, *stated, *sorted(each.units.items())), []).append(
            each
        )
    return [stack(alike) for alike in layouts.values()]


class _Reader:
    def __init__(self, options: StudyOptions) -> None:
        self.options, self.known, self.problems = options, known_headers(options), Problems()
        self._readings: list[Reading] = []
        self._waiting: dict[tuple[ModuleType, Any], list[Body]] = {}
        self._waiting_bytes = 0

    def add_all(self, sources: list[Source]) -> None:
        for source in sources:
            self._add(source)

    def _add(self, source: Source) -> None:
        module = format_of(source)
        if hasattr(module, "read"):
            self._readings.append(module.read(source, self.options))
        elif not source.is_delimited:
            self._read_table(module, source.table)
        else:
            if self._waiting_bytes > _BYTES_AT_ONCE:
                self._read_waiting()
            self._waiting.setdefault((module, source.body.layout), []).append(source.body)
            self._waiting_bytes += len(source.content)

    def finish(self) -> list[Reading]:
        self._read_waiting()
        self.problems.stop()
        return self._readings

    def _read_waiting(self) -> None:
        for module, layout in list(self._waiting):
            self._read_table(module, TextTable(self._waiting.pop((module, layout))))
        self._waiting_bytes = 0

    def _read_table(self, module: ModuleType, table: Table) -> None:
        with self.problems.gathered():
            self._readings.append(module.read_table(table, self.options))


def _sources_with_gaze(path: Path, folder: Folder, reader: _Reader) -> list[Source]:
    try:
        sources = open_sources(path, reader.known)
    except InputError as error:
        if path not in folder.doubtful:
            raise
        folder.passed_over[path] = str(error).removeprefix(f"{path} ")
        return []
    if len(sources) == 1 and path not in folder.doubtful:
        return sources
    with_gaze = [source for source in sources if _has_gaze(source, reader.options)]
    if not with_gaze and path not in folder.doubtful:
        # Reading them says what each lacks.
        return sources
    others = (source.path for source in sources if source not in with_gaze)
    folder.passed_over |= dict.fromkeys(others, "no gaze positions")
    return with_gaze


def _has_gaze(source: Source, options: StudyOptions) -> bool:
    try:
        return format_of(source) is not tidy or tidy.has_positions(source.table, options)
    except InputError:
        return False
