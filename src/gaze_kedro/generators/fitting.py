"""Build, fit and sample the generator that a catalog entry describes. Runs in workers."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from gaze_kedro.compute.seeds import seed_globals
from gaze_kedro.errors import InputError, listing
from gaze_kedro.generators.base import Generator, GeneratorSpec
from gaze_kedro.generators.per_task import PerTask
from gaze_kedro.scanpaths.ks import mean_ks
from gaze_kedro.scanpaths.table import COLUMNS, measures_of, stack_compactly, trials_of


@dataclass(frozen=True)
class FittedGenerator:
    """The model travels as bytes, so that only the workers import its libraries."""

    name: str
    model: bytes
    tasks: tuple[str, ...]
    measures: tuple[str, ...]
    steps: int | None
    ks: float | None = None


def build_generator(spec: GeneratorSpec) -> Generator:
    try:
        model = pkgutil.resolve_name(spec.model)
        if any(base.__module__.startswith("sdv.") for base in model.__mro__):
            from gaze_kedro.generators.sdv_rows import SdvRows

            generator = SdvRows(model, spec.settings, spec.steps)
        else:
            generator = model(**spec.settings, **({"steps": spec.steps} if spec.steps else {}))
        if not isinstance(generator, Generator):
            raise TypeError("it needs the methods fit(fixations, seed) and sample(counts, seed)")
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(
            f"The catalog entry {spec.name}.generator cannot build {spec.model}: {error}. "
            "Correct its `model` or `settings`; your own module belongs in the project's folder."
        ) from error
    return PerTask(generator) if spec.per_task else generator


def check_generator(spec: GeneratorSpec) -> None:
    build_generator(spec)


def fit_generator(spec: GeneratorSpec, fixations: pd.DataFrame, seed: int) -> FittedGenerator:
    """With a `target_ks`, train past `steps` until it is reached or `max_steps` is.

    A CTGAN is judged as it trains. Any other model is refitted with twice the steps.
    """
    trials = trials_of(fixations)
    tasks, measures = tuple(sorted(set(trials["task"]))), tuple(measures_of(fixations))
    best: list[FittedGenerator] = []

    def good_enough(generator: Generator, steps: int | None) -> bool:
        fitted = FittedGenerator(spec.name, cloudpickle.dumps(generator), tasks, measures, steps)
        if spec.target_ks:
            ks = mean_ks(fixations, sample_trials(fitted, len(trials), seed))
            fitted = replace(fitted, ks=ks)
        best[:] = [max([*best, fitted], key=lambda attempt: attempt.ks or 0)]
        return (fitted.ks or 0) >= (spec.target_ks or 0)

    def build(steps: int | None) -> Any:
        seed_globals(seed)
        return build_generator(spec.model_copy(update={"steps": steps}))

    steps, most = spec.steps, (spec.max_steps if spec.target_ks else None) or 0
    generator = build(steps)
    if steps and most > steps and getattr(generator, "can_stop_early", False):
        generator, least = build(most), steps
        generator.fit(
            fixations, seed, lambda so_far: so_far >= least and good_enough(generator, so_far)
        )
        good_enough(generator, most)
        return best[0]
    while True:
        generator.fit(fixations.copy(), seed)
        if good_enough(generator, steps) or not steps or 2 * steps > most:
            return best[0]
        steps *= 2
        generator = build(steps)


def sample_trials(fitted: FittedGenerator, count: int, seed: int) -> pd.DataFrame:
    """Exactly `count` trials, numbered by `draw` so that any first few are balanced by task."""
    seed_globals(seed)
    wanted = balanced_counts(fitted.tasks, count)
    rows = cloudpickle.loads(fitted.model).sample(wanted, seed).reset_index(drop=True)
    _check_sample(rows, fitted)
    identity = [name for name in ("participant", "trial", "task") if name in rows]
    trial = rows.groupby(identity, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    tasks = rows["task"].iloc[np.unique(trial, return_index=True)[1]].astype(object)
    if tasks.value_counts().to_dict() != wanted:
        raise InputError(
            f"The generator {fitted.name} was asked for these trials per task: {wanted}, and "
            f"returned {tasks.value_counts().to_dict()}. Give each trial its own `trial` value."
        )
    draw = tasks.groupby(tasks).cumcount() * len(fitted.tasks) + tasks.map(fitted.tasks.index)
    draws = draw.to_numpy()[trial]
    rows = rows.astype({"task": object, **dict.fromkeys(fitted.measures, float)}).assign(
        participant=fitted.name, trial=np.arange(count).astype(str).astype(object)[draws]
    )
    kept = {"participant", "trial", "task", "stimulus", *fitted.measures}
    rows = rows[[name for name in COLUMNS if name in rows and name in kept]]
    rows = rows.assign(generator=fitted.name, draw=draws)
    return rows.sort_values("draw", kind="stable", ignore_index=True)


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
