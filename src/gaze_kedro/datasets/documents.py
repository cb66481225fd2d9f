"""JSON files and reports."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, ClassVar

from gaze_kedro.datasets.previews import HTMLPreview, listed, paragraphs
from gaze_kedro.datasets.whole_file import WholeFileDataset
from gaze_kedro.reports.page import Report, data_uri

_ANSWER = "answer.txt"


class JsonDataset(WholeFileDataset[dict[str, Any]]):
    BASE = "kedro_datasets.json.JSONDataset"

    def _write(self, data: dict[str, Any], path: PurePosixPath) -> None:
        self._base(path).save(data)

    def _read(self, path: PurePosixPath) -> dict[str, Any]:
        return self._base(path).load()

    def preview(self, keys: Sequence[str] = ()) -> HTMLPreview:
        content = self.load()
        return paragraphs(listed({key: content[key] for key in keys or content}))


class ReportDataset(WholeFileDataset[Report]):
    """A self-contained page. Its answer stands beside it as text, and each figure as SVG."""

    BASE = "kedro_datasets.text.TextDataset"
    BASE_KEYS: ClassVar = {
        "fs_args": {way: {"encoding": "utf-8"} for way in ("open_args_load", "open_args_save")}
    }

    def _write(self, data: Report, path: PurePosixPath) -> None:
        files = {f"{name}.svg": svg.encode() for name, svg in data.figures.items()}
        self._write_beside(path, files | {_ANSWER: f"{data.title}\n{data.answer}".encode()})
        self._base(path).save(data.html)

    def _read(self, path: PurePosixPath) -> Report:
        files = self._beside(path, ".svg")
        figures = {name.removesuffix(".svg"): svg.decode() for name, svg in files.items()}
        title, _, answer = self._beside(path, _ANSWER).get(_ANSWER, b"").decode().partition("\n")
        return Report(self._base(path).load(), figures, title, answer)

    def amend(self, change: Callable[[str], str]) -> None:
        """Rewrite this run's page."""
        report = self.load()
        self._save_at(self._get_load_path(), replace(report, html=change(report.html)))

    def preview(self) -> HTMLPreview:
        report = self.load()
        pictures = [data_uri("image/svg+xml", svg.encode()) for svg in report.figures.values()]
        return paragraphs([report.title, *report.answer.splitlines()], pictures)
