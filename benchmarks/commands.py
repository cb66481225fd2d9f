"""Time a command in an empty folder, as a user would start it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    """`gigabytes` is the peak resident memory, summed over all processes."""

    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB"


@contextmanager
def empty_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def python(folder: Path, *arguments: str, fails: bool = False) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        command = psutil.Popen(
            [sys.executable, *arguments], cwd=folder, stdout=output, stderr=output
        )
        while command.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                everything = [command, *command.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in everything))
                command.wait(0.2)
        if bool(command.returncode) != fails:
            output.seek(0)
            raise RuntimeError(f"{arguments} ended with {command.returncode}:\n{output.read()}")
    return Cost(time.perf_counter() - start, peak / 1e9)


def pipeline(
    folder: Path, name: str, parameters: str = "seed=0", *options: str, fails: bool = False
) -> Cost:
    return python(
        folder,
        "-m",
        "gaze_kedro",
        f"--pipelines={name}",
        f"--params={parameters}",
        *options,
        fails=fails,
    )


def newest(folder: Path, name: str) -> Path:
    return max(folder.glob(f"data/**/{name}/*/{name}"), key=lambda path: path.parent.name)
