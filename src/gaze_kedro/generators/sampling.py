"""Draw whole trials from a fitted generator, and hold it to its contract."""

from collections.abc import Sequence
from dataclasses import dataclass

import cloudpickle
import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.compute.seeds import seed_globals
from gaze_kedro.scanpaths.table import COLUMNS, stack_compactly


@dataclass(frozen=True)
class FittedGenerator:
    """The model travels as bytes, so that only the workers import its libraries."""

    name: str
    model: bytes
    tasks: tuple[str, ...]
    measures: tuple[str, ...]
    steps: int | None
    ks: float | None = None


def sample_trials(fitted: FittedGenerator, count: int, seed: int) -> pd.DataFrame:
    """Exactly `count` trials, numbered by `draw` so that any first few are balanced by task."""
    seed_globals(seed)
    wanted = balanced_counts(fitted.tasks, count)
    rows = cloudpickle.loads(fitted.model).sample(wanted, seed).reset_index(drop=True)
    _check_sample(rows, fitted)
    draws = _draw_numbers(rows, fitted, wanted)
    names = np.arange(count).astype(str).astype(object)

    types = {"task": object} | dict.fromkeys(fitted.measures, float)
    rows = rows.filter(["task", "stimulus", *fitted.measures]).astype(types)
    rows = rows.assign(participant=fitted.name, trial=names[draws]).filter(COLUMNS)
    rows = rows.assign(generator=fitted.name, draw=draws)
    return rows.sort_values("draw", kind="stable", ignore_index=True)


def _draw_numbers(
    rows: pd.DataFrame, fitted: FittedGenerator, wanted: dict[str, int]
) -> np.ndarray:
    """Each row's trial, numbered so that the tasks take turns."""
    identity = [name for name in ("participant", "trial", "task") if name in rows]
    trial = rows.groupby(identity, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    first_rows = np.unique(trial, return_index=True)[1]
    tasks = rows["task"].iloc[first_rows].astype(object)
    if (returned := tasks.value_counts().to_dict()) != wanted:
        raise InputError(
            f"The generator {fitted.name} was asked for these trials per task: {wanted}, and "
            f"returned {returned}. Give each trial its own `trial` value."
        )
    turn, place_in_turn = tasks.groupby(tasks).cumcount(), tasks.map(fitted.tasks.index)
    return (turn * len(fitted.tasks) + place_in_turn).to_numpy()[trial]


def sample_compactly(fitted: FittedGenerator, count: int, seed: int) -> pd.DataFrame:
    return stack_compactly([sample_trials(fitted, count, seed).astype({"draw": np.int32})])


def balanced_counts(tasks: Sequence[str], count: int) -> dict[str, int]:
    return {task: len(range(i, count, len(tasks))) for i, task in enumerate(tasks) if i < count}


def _check_sample(rows: pd.DataFrame, fitted: FittedGenerator) -> None:
    if missing := [name for name in ("trial", "task", *fitted.measures) if name not in rows]:
        raise InputError(f"The generator {fitted.name} returned no column {listing(missing)}.")
    if not np.isfinite(rows[["x", "y"]].to_numpy(float)).all():
        raise InputError(f"The generator {fitted.name} returned positions that are not finite.")
    if "duration" in fitted.measures and (rows["duration"] <= 0).any():
        raise InputError(f"The generator {fitted.name} returned durations of zero or less.")
