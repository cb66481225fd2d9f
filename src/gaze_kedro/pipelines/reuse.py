"""Reports come from the cache too, since drawing takes most of an unchanged run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gaze_kedro.compute.fingerprint import hash_files
from gaze_kedro.compute.jobs import reused
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.reports.page import TEMPLATES, Report
from gaze_kedro.scanpaths.table import StudyInfo


def reused_report(
    write: Callable[..., Report],
    arguments: dict[str, Any],
    info: StudyInfo,
    compute: ComputeOptions,
    pictures: Sequence[Path] = (),
) -> Report:
    """A table's hash leaves out its `attrs`, so `info` counts separately."""
    return reused(
        Job(
            write, arguments, depends_on=(info, hash_files([*TEMPLATES.glob("*.html"), *pictures]))
        ),
        compute,
    )
