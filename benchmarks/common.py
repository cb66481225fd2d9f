"""What the benchmarks share."""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd
from joblib.externals.loky import get_reusable_executor
from kedro.io import DataCatalog

from gaze_kedro.api import read_fixations
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.scanpaths.table import take_trials, trials_of

TEN_STUDIES = "borji2014 taskvis benfatto coutrot gazere gear sbsat webqamgaze wynn zstring".split()


def parse_arguments(
    description: str | None, studies: list[str], **choices: list[str]
) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data", type=Path, help="a folder with borji2014/, greene2012/, taskvis/, studies/"
    )
    parser.add_argument("--studies", nargs="+", default=studies)
    parser.add_argument("--workers", type=int, default=2)
    for name, options in choices.items():
        parser.add_argument(f"--{name}", nargs="+", default=options, choices=options)
    return parser.parse_args()


def load_study(data: Path, name: str) -> pd.DataFrame:
    if (table := data / "studies" / f"{name}.parquet").exists():
        return read_fixations(table)
    return read_fixations(data / name, name=None if name == "taskvis" else name)


def cut_to(fixations: pd.DataFrame, most: int = 1500) -> pd.DataFrame:
    """About that many trials: from fewer people, down to twenty, and then from fewer stimuli."""
    for column, fewest in (("participant", 20), ("stimulus", 1)):
        trials = trials_of(fixations)
        if len(trials) > most and column in trials:
            names = trials[column].drop_duplicates().sample(frac=1, random_state=0)
            kept = names.head(max(round(len(names) * most / len(trials)), fewest))
            fixations = take_trials(fixations, trials[column].isin(kept).to_numpy())
    return fixations


def shipped(entry: str, **parameters: Any) -> Any:
    config = LayeredConfigLoader(None, None, parameters)
    return DataCatalog.from_config(config["catalog"]).load(entry)


def shipped_decoder(name: str, **decoding: Any) -> DecoderSpec:
    return shipped(f"{name}.decoder", decoding=decoding)


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def in_new_process(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The seconds that a call takes, imports and all, and its result."""
    start = time.perf_counter()
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        result = process.submit(_call_and_release_workers, function, *arguments).result()
    return time.perf_counter() - start, result


def _call_and_release_workers(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    finally:
        get_reusable_executor(reuse=True).shutdown(kill_workers=True)
