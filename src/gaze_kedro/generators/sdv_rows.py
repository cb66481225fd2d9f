"""Any SDV single-table synthesizer, as a generator of trials."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sdv.metadata import Metadata

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.neural import start_torch
from gaze_kedro.scanpaths.table import measures_of, trials_of

_TABLE = "fixations"
_SAMPLING_ROUNDS = 30
_LARGEST_DRAW = 200_000


class SdvRows:
    """Draws fixations one by one, and strings them into trials as long as real ones."""

    def __init__(self, synthesizer: type, settings: dict[str, Any], steps: int | None) -> None:
        arguments = inspect.signature(synthesizer).bind(None, **settings)
        if steps and "epochs" in settings:
            raise TypeError("give `steps` or `settings.epochs`, not both")
        arguments.apply_defaults()
        self.batch_size = arguments.arguments.get("batch_size")
        if steps and not self.batch_size:
            raise TypeError("this synthesizer is not trained in steps; remove `steps`")
        self.synthesizer, self.settings, self.steps = synthesizer, settings, steps

    def fit(self, fixations: pd.DataFrame, seed: int) -> None:
        start_torch(seed)
        trials = trials_of(fixations)
        self.lengths = {task: rows["length"].to_numpy() for task, rows in trials.groupby("task")}
        self.tasks = list(self.lengths)
        rows = fixations[measures_of(fixations)].dropna(axis=1, how="all")
        self.columns = measures_of(fixations)
        sdtypes = dict.fromkeys(rows, "numerical")
        if len(self.tasks) > 1:
            sdtypes["task"] = "categorical"
            rows = rows.assign(task=fixations["task"])
        settings = dict(self.settings)
        if self.steps and self.batch_size:
            # SDV counts epochs, whose length grows with the study.
            rows = rows.sample(min(len(rows), self.steps * self.batch_size), random_state=seed)
            epoch_steps = max(len(rows) // self.batch_size, 1)
            settings["epochs"] = round(self.steps / epoch_steps)
        columns = {name: {"sdtype": sdtype} for name, sdtype in sdtypes.items()}
        metadata = Metadata.load_from_dict({"tables": {_TABLE: {"columns": columns}}})
        self.model = self.synthesizer(metadata, **settings)
        self.model.fit({_TABLE: rows.reset_index(drop=True)})

    def sample(self, trials_per_task: Mapping[str, int], seed: int) -> pd.DataFrame:
        start_torch(seed)
        rng = np.random.default_rng(seed)
        lengths = {task: rng.choice(self.lengths[task], n) for task, n in trials_per_task.items()}
        rows = self._draw_rows({task: int(sizes.sum()) for task, sizes in lengths.items()}, seed)
        return pd.concat(
            rows[task].assign(trial=np.repeat(np.arange(len(sizes)), sizes))
            for task, sizes in lengths.items()
        ).reindex(columns=["trial", "task", *self.columns])

    def _draw_rows(self, wanted: dict[str, int], seed: int) -> dict[str, pd.DataFrame]:
        """Sort unconditional draws by task; SDV's conditional sampling may return too few."""
        self.model.reset_sampling()
        self.model._set_random_state(seed)  # SDV has no public seed.
        missing, total = pd.Series(wanted), sum(wanted.values())
        draws = []
        for _ in range(_SAMPLING_ROUNDS * (1 + total // _LARGEST_DRAW)):
            size = min(int(missing.max() * len(self.tasks) * 1.1) + 500, _LARGEST_DRAW)
            draw = self.model.sample(size)[_TABLE]
            draws.append(draw if "task" in draw else draw.assign(task=self.tasks[0]))
            missing -= draws[-1]["task"].value_counts().reindex(missing.index, fill_value=0)
            if (missing <= 0).all():
                rows = pd.concat(draws, ignore_index=True)
                return {task: rows[rows["task"] == task].head(n) for task, n in wanted.items()}
        raise InputError(
            f"{self.synthesizer.__name__} hardly ever draws the task {missing.idxmax()!r}. "
            "Raise `steps` in its catalog entry, or set `per_task: true`."
        )
