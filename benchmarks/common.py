"""What the benchmarks share."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.api import read_fixations


def parse_arguments(description: str | None, studies: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with borji2014/, greene2012/, taskvis/")
    parser.add_argument("--studies", nargs="+", default=studies)
    return parser.parse_args()


def load_study(data: Path, name: str) -> pd.DataFrame:
    return read_fixations(data / name, name=None if name == "taskvis" else name)


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start
