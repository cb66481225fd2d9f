"""A synthetic study of any size, made a part at a time."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd
from pydantic import Field, PositiveInt

from gaze_kedro.common.options import Options
from gaze_kedro.compute.progress import track
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.compute.worker import Job
from gaze_kedro.generators.sampling import FittedGenerator, sample_trials
from gaze_kedro.scanpaths.table import StudyInfo

_TRIALS_PER_TASK_AT_ONCE = 500


class ExportOptions(Options):
    generator: str = "population"
    risk_limit: float = Field(default=0.65, gt=0.5, le=1)
    trials: PositiveInt = 1000
    format: Literal["csv", "parquet"] = "csv"


@dataclass(frozen=True)
class Export:
    """A table that comes in parts, and the files to save beside it."""

    parts: Iterable[pd.DataFrame]
    beside: dict[str, bytes]


def as_observers(rows: pd.DataFrame, earlier: int = 0) -> pd.DataFrame:
    number = (rows.pop("draw") + earlier + 1).astype(str)
    return rows.assign(participant="synthetic-" + number, trial=number)


def sample_study(
    fitted: FittedGenerator, trials: int, source: StudyInfo, seed: int
) -> Iterator[pd.DataFrame]:
    """Balanced by task, each trial its own observer. The parts wait on disk, to spare memory."""
    size, waiting = _TRIALS_PER_TASK_AT_ONCE * len(fitted.tasks), tempfile.TemporaryFile()  # noqa: SIM115
    starts = range(0, trials, size)
    # Notes name the people left out, and a study is named for its file, which may be for a person.
    source = replace(source, name="synthetic", notes=[], label_candidates=[])
    for start in track(starts, f"Sampling {fitted.name}", len(starts)):
        part = {"count": min(size, trials - start), "seed": derive_seed(seed, "export", start)}
        rows = Job(sample_trials, {"fitted": fitted, **part}).run()
        rows = as_observers(rows, start).assign(synthetic=True)
        pickle.dump(source.attach(source.mark(rows)), waiting)
    waiting.seek(0)
    return (pickle.load(waiting) for _ in starts)
