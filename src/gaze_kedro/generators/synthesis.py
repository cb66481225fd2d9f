"""Synthetic trials for every fold, from that fold's training trials alone."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from gaze_kedro.common.options import Options
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.compute.worker import Job
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.generators.sampling import FittedGenerator, sample_compactly
from gaze_kedro.protocols.splits import POOLED, SPLIT, Split
from gaze_kedro.scanpaths.table import stack_compactly, trial_starts


class SynthesisOptions(Options):
    use: Literal["weighed", "poured"] = "weighed"
    curve_decoders: tuple[str, ...] = ()
    ratios: tuple[PositiveFloat, ...] = (5,)
    pooled_ratios: tuple[PositiveFloat, ...] = (1, 2, 3, 5)

    def amounts(self, split: Split) -> dict[float, int]:
        """The number of synthetic trials that each ratio adds to this split."""
        real = len(trial_starts(split.train))
        ratios = self.pooled_ratios if split.protocol == POOLED else self.ratios
        return {ratio: max(1, round(ratio * real)) for ratio in sorted(ratios)}


def fit_each(
    spec: GeneratorSpec, splits: Sequence[Split], seed: int, compute: ComputeOptions
) -> list[FittedGenerator]:
    jobs = [
        Job(
            fit_generator,
            {"spec": spec, "fixations": s.train, "seed": derive_seed(seed, "fit", *s.key.values())},
            (spec.module,),
        )
        for s in splits
    ]
    return run_jobs(jobs, compute, f"Fitting {spec.name}")


def synthesise(
    spec: GeneratorSpec,
    splits: Sequence[Split],
    options: SynthesisOptions,
    seed: int,
    compute: ComputeOptions,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every split's trials for its largest ratio (at least 1), and a row about each fit."""
    fits = fit_each(spec, splits, seed, compute)
    jobs = [
        Job(
            sample_compactly,
            {
                "fitted": fitted,
                "count": max([len(trial_starts(split.train)), *options.amounts(split).values()]),
                "seed": derive_seed(seed, "sample", *split.key.values()),
            },
            (spec.module,),
        )
        for split, fitted in zip(splits, fits, strict=True)
    ]
    samples = run_jobs(jobs, compute, f"Sampling {spec.name}")
    synthetic = [
        _labelled(
            rows, split.key | {"participant": " ".join(map(str, [spec.name, *split.key.values()]))}
        )
        for split, rows in zip(splits, samples, strict=True)
    ]
    described = {"generator": spec.name, "model": spec.model, "per_task": spec.per_task}
    described["names_stimuli"] = "stimulus" in samples[0]
    summary = [
        described | split.key | {"steps": fit.steps, "ks": fit.ks, "target_ks": spec.target_ks}
        for split, fit in zip(splits, fits, strict=True)
    ]
    numbers = dict.fromkeys(["steps", "ks", "target_ks"], float)
    return stack_compactly(synthetic), pd.DataFrame(summary).astype(numbers)


def first_trials(synthetic: pd.DataFrame, split: Split, count: int) -> pd.DataFrame:
    """The first `count` trials that `synthesise` drew for a split."""
    in_split = [synthetic[name] == value for name, value in split.key.items()]
    chosen = np.flatnonzero(np.logical_and.reduce([*in_split, synthetic["draw"] < count]))
    # They stand together unless the table was reordered, and a slice needs no copy.
    together = len(chosen) and chosen[-1] - chosen[0] == len(chosen) - 1
    rows = synthetic.iloc[slice(chosen[0], chosen[-1] + 1) if together else chosen]
    kept = [name for name in rows if name not in (*SPLIT, "draw")]
    return pd.DataFrame({name: rows[name].array for name in kept}, copy=False)


def _labelled(rows: pd.DataFrame, labels: dict[str, Any]) -> pd.DataFrame:
    every_row = np.zeros(len(rows), np.int8)
    for name, label in labels.items():
        text = isinstance(label, str)
        rows[name] = pd.Categorical.from_codes(every_row, [label]) if text else np.int32(label)
    return rows
