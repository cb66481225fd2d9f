"""Build and fit the generator that a catalog entry describes. Runs in workers."""

import pkgutil
from dataclasses import replace

import cloudpickle
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.seeds import seed_globals
from gaze_kedro.generators.base import Generator, GeneratorSpec
from gaze_kedro.generators.per_task import PerTask
from gaze_kedro.generators.sampling import FittedGenerator, sample_trials
from gaze_kedro.scanpaths.ks import mean_ks
from gaze_kedro.scanpaths.table import measures_of, trial_starts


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
    """With a `target_ks`, the first fit that reaches it, or else the best."""
    if not spec.target_ks:
        return _fit_once(spec, spec.steps, fixations, seed)
    attempts = []
    for steps in _growing_budgets(spec):
        fitted = _fit_once(spec, steps, fixations, seed)
        ks = mean_ks(fixations, sample_trials(fitted, len(trial_starts(fixations)), seed))
        attempts.append(replace(fitted, ks=ks))
        if ks >= spec.target_ks:
            break
    return max(attempts, key=lambda attempt: attempt.ks or 0)


def _growing_budgets(spec: GeneratorSpec) -> list[int | None]:
    """`steps`, doubled each time up to `max_steps`."""
    steps = spec.steps
    budgets = [steps]
    while steps and spec.max_steps and steps < spec.max_steps:
        steps = min(2 * steps, spec.max_steps)
        budgets.append(steps)
    return budgets


def _fit_once(
    spec: GeneratorSpec, steps: int | None, fixations: pd.DataFrame, seed: int
) -> FittedGenerator:
    seed_globals(seed)
    generator = build_generator(spec.model_copy(update={"steps": steps}))
    generator.fit(fixations.copy(), seed)
    return FittedGenerator(
        name=spec.name,
        model=cloudpickle.dumps(generator),
        tasks=tuple(sorted(fixations["task"].unique())),
        measures=tuple(measures_of(fixations)),
        steps=steps,
    )
