"""A synthetic study of any size, made a part at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import PositiveInt

from gaze_kedro.compute.progress import track
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.compute.worker import quietly
from gaze_kedro.generators.fitting import FittedGenerator, sample_trials
from gaze_kedro.options import Options
from gaze_kedro.scanpaths.table import StudyInfo

_TRIALS_PER_TASK_AT_ONCE = 500


class ExportOptions(Options):
    generator: str = "scanpath"
    trials: PositiveInt = 1000
    format: Literal["csv", "parquet"] = "csv"


@dataclass(frozen=True)
class SyntheticStudy:
    fitted: FittedGenerator
    trials: int
    source: StudyInfo
    seed: int

    def parts(self) -> Iterator[pd.DataFrame]:
        """Balanced by task. Each trial is its own observer, named as synthetic."""
        size = _TRIALS_PER_TASK_AT_ONCE * len(self.fitted.tasks)
        starts = range(0, self.trials, size)
        for start in track(starts, f"Sampling {self.fitted.name}", len(starts)):
            with quietly():
                seed = derive_seed(self.seed, "export", start)
                rows = sample_trials(self.fitted, min(size, self.trials - start), seed)
            number = (rows.pop("draw") + start + 1).astype(str)
            yield self.source.mark(
                rows.assign(participant="synthetic-" + number, trial=number, synthetic=True)
            )
