"""Helpers that several test modules share."""

import os
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from kedro.framework.project import configure_project
from kedro.framework.session import KedroSession
from kedro.runner import SequentialRunner

from gaze_kedro.compute.cache import Cache
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import Recorded, read_study
from gaze_kedro.reports.page import Report

ROOT = Path(__file__).parent.parent
INLINE = ComputeOptions(workers=1)


def read(path, **options):
    return read_study(StudyOptions(path=str(path), **options)).fixations


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


def trial_set(table):
    return set(zip(table["participant"], table["trial"], strict=True))


@dataclass
class Project:
    folder: Path

    def run(self, pipeline="decoding", env="test", part=None, **parameters):
        """Run in this process, which is quick and lets a test watch calls."""
        configure_project("gaze_kedro")
        with KedroSession.create(self.folder, env=env, runtime_params=parameters) as run:
            run.run(pipeline_names=[pipeline], runner=SequentialRunner(), **part or {})

    def command(self, *arguments):
        """Run `kedro` as a user would."""
        return subprocess.run(
            [sys.executable, "-m", "kedro", *arguments],
            cwd=self.folder,
            # `kedro ipython` looks for its program on the PATH.
            env=os.environ
            | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def start(self, *arguments, **options):
        """Start `gaze-kedro` in its own process group, as a terminal does."""
        return subprocess.Popen(
            [sys.executable, "-m", "gaze_kedro", "--env=test", *arguments],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            **options,
        )

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def versions(self, name):
        return sorted((self.folder / "data").rglob(f"{name}/*/{name}"), key=lambda p: p.parent.name)

    def cached_only_ingestion(self):
        cache, entries = Cache(self.folder / "data/cache"), self.folder.rglob("*.job")
        return all(isinstance(cache[path.stem], Recorded | Report) for path in entries)

    def table(self, name):
        reader = pd.read_csv if name.endswith(".csv") else pd.read_parquet
        return reader(self.versions(name)[-1])

    def page(self, name):
        return self.versions(name)[-1].read_text(encoding="utf-8")
