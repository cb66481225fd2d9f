"""One model per task."""

from collections.abc import Mapping
from copy import deepcopy

import pandas as pd

from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.generators.base import Generator


class PerTask:
    def __init__(self, template: Generator) -> None:
        self.template = template

    def fit(self, fixations: pd.DataFrame, seed: int) -> None:
        self.models = {}
        for task, rows in fixations.groupby("task"):
            self.models[task] = deepcopy(self.template)
            self.models[task].fit(rows.reset_index(drop=True), derive_seed(seed, task))

    def sample(self, trials_per_task: Mapping[str, int], seed: int) -> pd.DataFrame:
        return pd.concat(
            self.models[task].sample({task: count}, derive_seed(seed, task))
            for task, count in trials_per_task.items()
        )
