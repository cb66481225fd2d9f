"""Out-of-fold predictions for every decoder, fold and amount of synthetic data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.progress import note
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.fitting import find_obstacle, fit_and_predict
from gaze_kedro.decoders.options import Aid, DecoderSpec
from gaze_kedro.generators.synthesis import SynthesisOptions, first_trials
from gaze_kedro.protocols.pooled import pooled_splits
from gaze_kedro.protocols.splits import POOLED, Split
from gaze_kedro.scanpaths.table import NO_GENERATOR, TRIAL, trials_of, unlabelled


@dataclass(frozen=True)
class Round:
    """What one fit trains and tests on, and the columns that describe it.

    `train` is the real trials, then any synthetic ones. `aids` say, by decoder, how to use those.
    """

    key: dict[str, Any]
    train: list[pd.DataFrame]
    test: pd.DataFrame
    aids: Mapping[str, Aid] = field(default_factory=dict)


def real_rounds(splits: Iterable[Split], repeats: int, seed: int) -> Iterator[Round]:
    for split in splits:
        yield from _rounds(
            split, [], {"generator": NO_GENERATOR, "synthetic_ratio": 0.0}, repeats, seed
        )


def augmented_rounds(
    splits: Iterable[Split],
    synthetic: pd.DataFrame,
    options: SynthesisOptions,
    repeats: int,
    seed: int,
) -> Iterator[Round]:
    generator = synthetic["generator"].iloc[0]
    for split in (split for split in splits if split.augmented):
        for ratio, count in options.amounts(split).items():
            key = {"generator": generator, "synthetic_ratio": float(ratio)}
            yield from _rounds(split, [first_trials(synthetic, split, count)], key, repeats, seed)


def _rounds(
    split: Split, added: list[pd.DataFrame], key: dict[str, Any], repeats: int, seed: int
) -> Iterator[Round]:
    parts = [split.train.assign(generator=NO_GENERATOR), *added]
    if split.protocol != POOLED:
        yield Round(split.key | key, parts, split.test.assign(generator=NO_GENERATOR))
        return
    everything = pd.concat(parts, ignore_index=True)
    for repeat, (train, test) in enumerate(pooled_splits(everything, repeats, seed)):
        yield Round(split.key | key | {"fold": repeat}, [train], test)


def usable_decoders(decoders: Sequence[DecoderSpec], compute: ComputeOptions) -> list[DecoderSpec]:
    """The first is the headline, which must be. Any other that is left out is named."""
    jobs = [Job(find_obstacle, {"spec": spec}, spec.modules) for spec in decoders]
    obstacles = run_jobs(jobs, compute, None)
    if obstacles[0]:
        raise InputError(f"decoding.headline is {decoders[0].name}, which {obstacles[0]}.")
    for spec, obstacle in zip(decoders, obstacles, strict=True):
        if obstacle:
            note(f"{spec.name} is left out, because it {obstacle}.")
    return [spec for spec, obstacle in zip(decoders, obstacles, strict=True) if not obstacle]


def predict_rounds(
    rounds: Sequence[Round],
    decoders: Sequence[DecoderSpec],
    seed: int,
    compute: ComputeOptions,
    description: str | None,
) -> pd.DataFrame:
    """A row per test trial, round and decoder."""
    asked = [unlabelled(each.test) for each in rounds]
    # The smallest rounds come last, so that no worker waits long for another.
    order = sorted(range(len(rounds)), key=lambda index: -sum(map(len, rounds[index].train)))
    grid = [(index, spec) for spec in reversed(decoders) for index in order]
    jobs = [decoding_job(spec, rounds[index], asked[index], seed) for index, spec in grid]
    tested = [_describe(each) for each in rounds]
    results = [
        tested[index].assign(decoder=spec.name, **_weight(rounds[index], spec)).join(answers)
        for (index, spec), answers in zip(grid, run_jobs(jobs, compute, description), strict=True)
    ]
    return pd.concat(reversed(results), ignore_index=True)


def decoding_job(spec: DecoderSpec, given: Round, test: pd.DataFrame, seed: int) -> Job:
    """At a weight of zero it is the job on real trials, whose result the cache already has."""
    arguments = {"spec": spec, "train": given.train, "test": test}
    if aid := given.aids.get(spec.name):
        arguments |= {"aid": aid} if aid.weight else {"train": given.train[:1]}
    seeded = arguments | {"seed": derive_seed(seed, given.key["fold"])}
    return Job(fit_and_predict, seeded, spec.modules)


def _weight(given: Round, spec: DecoderSpec) -> dict[str, float]:
    aid = given.aids.get(spec.name)
    return {"synthetic_weight": aid.weight} if aid and not spec.pretrains else {}


def _describe(tested: Round) -> pd.DataFrame:
    trials = trials_of(tested.test)
    labels = trials.filter([*TRIAL, "recording", "stimulus", "task", "score"])
    labels = labels.assign(synthetic=trials["generator"] != NO_GENERATOR)
    return pd.DataFrame(tested.key, index=labels.index).join(labels)
