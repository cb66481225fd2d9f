"""One report of a run links to all else that the run saved, and the others link back to it."""

import posixpath
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from gaze_kedro.datasets import ReportDataset
from gaze_kedro.datasets.whole_file import WholeFileDataset
from gaze_kedro.reports.page import RUN_FILES, RUN_STAMP, TEMPLATES, fill, with_contents

# The first of these that a run wrote is its front page. A user's own report comes before them.
_REPORTS = [
    f"{name}_report"
    for name in ("decoding", "flight", "fly", "benchmark", "export", "fidelity", "quality")
]
_KINDS = {
    "Reports": (".html",),
    "Decoders and policies": (".skops", "policies.json", ".onnx"),
    "Tables and records": ("",),
}


def link_reports(saved: dict[str, WholeFileDataset[Any]]) -> ReportDataset | None:
    """Returns the front page, if the run wrote any report."""
    names = [*(name for name in saved if name not in _REPORTS), *_REPORTS]
    reports = [each for name in names if isinstance(each := saved.get(name), ReportDataset)]
    if not reports:
        return None
    front, *others = reports
    made = {"date": datetime.now(UTC), "version": version("gaze-kedro")}
    stamp = partial(fill, TEMPLATES / "run_stamp.html", run=front.resolve_save_version(), **made)
    for report in others:
        report.amend(partial(_filled, stamp=stamp(front=_link(report, front)), files=""))

    links: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
    for name, dataset in saved.items():
        if dataset is not front:
            kind = next(
                k for k, ends in _KINDS.items() if str(dataset.saved_address).endswith(ends)
            )
            branch, file = name.rpartition(".")[0], posixpath.basename(str(dataset.saved_address))
            links[kind][f"{branch}: {file}" if branch else file] = _link(front, dataset)
    links["Figures"] = {f"{name}.svg": quote(f"{name}.svg") for name in front.load().figures}
    files = fill(TEMPLATES / "run_files.html", links=links)
    front.amend(partial(_filled, stamp=stamp(front=None), files=files))
    return front


def _filled(html: str, stamp: str, files: str) -> str:
    filled = html.replace(RUN_STAMP, stamp).replace(RUN_FILES, files)
    return with_contents(filled) if RUN_FILES in html else html


def _link(page: WholeFileDataset[Any], target: WholeFileDataset[Any]) -> str:
    """Relative, so that a copied data folder keeps its links."""
    return quote(
        posixpath.relpath(str(target.saved_address), posixpath.dirname(str(page.saved_address)))
    )
