"""A synthetic study of any size, made a part at a time."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Literal

import pandas as pd
from pydantic import PositiveInt

from gaze_kedro.common.options import Options
from gaze_kedro.compute.progress import track
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.compute.worker import Job
from gaze_kedro.generators.sampling import FittedGenerator, sample_trials
from gaze_kedro.scanpaths.table import StudyInfo

_TRIALS_PER_TASK_AT_ONCE = 500


class ExportOptions(Options):
    generator: str = "scanpath"
    trials: PositiveInt = 1000
    format: Literal["csv", "parquet"] = "csv"


def sample_study(
    fitted: FittedGenerator, trials: int, source: StudyInfo, seed: int
) -> Iterator[pd.DataFrame]:
    """Balanced by task, each trial its own observer. The parts wait on disk, to spare memory."""
    size, waiting = _TRIALS_PER_TASK_AT_ONCE * len(fitted.tasks), tempfile.TemporaryFile()  # noqa: SIM115
    starts = range(0, trials, size)
    for start in track(starts, f"Sampling {fitted.name}", len(starts)):
        part = {"count": min(size, trials - start), "seed": derive_seed(seed, "export", start)}
        rows = Job(sample_trials, {"fitted": fitted, **part}).run()
        number = (rows.pop("draw") + start + 1).astype(str)
        rows = rows.assign(participant="synthetic-" + number, trial=number, synthetic=True)
        pickle.dump(source.attach(source.mark(rows)), waiting)
    waiting.seek(0)
    return (pickle.load(waiting) for _ in starts)
