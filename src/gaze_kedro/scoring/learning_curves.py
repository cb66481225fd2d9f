"""How many people decoding takes, and what synthetic trials add where there are fewer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.decoders.options import DecoderSpec, DecodingOptions
from gaze_kedro.generators.synthesis import synthesise
from gaze_kedro.protocols.splits import Split, held_out_splits
from gaze_kedro.scanpaths.table import take_trials, trials_of
from gaze_kedro.scoring.augmentation import Augmenter
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds
from gaze_kedro.scoring.intervals import paired_gain
from gaze_kedro.scoring.metrics import metric_for

GAIN_COLUMNS = ["generator", "decoder", "people", "gain", "gain_low", "gain_high"]
CURVE_TRIALS, CURVE_PEOPLE = 3000, 20


def curve_splits(fixations: pd.DataFrame, folds: pd.DataFrame) -> list[Split]:
    """The folds of the first dealing; in a large study, only as many as a curve needs."""
    splits, trials, people = [], 0, set()
    first = folds[folds["repeat"] == 0] if "repeat" in folds else folds
    for split in held_out_splits(fixations, first):
        splits.append(split)
        tested = trials_of(split.test)
        trials += len(tested)
        people |= set(tested["participant"])
        every_label = set(tested["task"]) == set(folds["task"])
        if trials >= CURVE_TRIALS and len(people) >= CURVE_PEOPLE and every_label:
            break
    return splits


def accuracy_by_people(
    splits: Sequence[Split],
    everyone: pd.DataFrame,
    headline: DecoderSpec,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """Train on a share of each fold's people. `gain` is what training on `everyone` adds."""
    metric, resamples, rows = metric_for(everyone), options.resamples, []
    for fewer in _with_fewer_people(splits, options.people_curve, seed):
        part = _decoded(fewer, [headline], seed, compute)
        gain = metric.paired_gain(everyone, part, resamples, seed)
        rows.append({"people": mean_people(fewer), **metric.scored(part, resamples, seed), **gain})
    rows.append({"people": mean_people(splits), **metric.scored(everyone, resamples, seed)})
    return pd.DataFrame(rows)


def gain_by_people(
    splits: Sequence[Split], augmenter: Augmenter, options: DecodingOptions
) -> Iterator[dict[str, object]]:
    """The generator learns from the same few people. It is judged at its largest amount."""
    generator, seed, compute = augmenter.generator, augmenter.seed, augmenter.compute
    amount = augmenter.options.model_copy(update={"ratios": (max(augmenter.options.ratios),)})
    for fewer in _with_fewer_people(splits, options.people_curve, seed):
        synthetic, _ = synthesise(generator, fewer, amount, seed, compute)
        aided = replace(augmenter, options=amount).predict(fewer, synthetic)
        for decoder, real in _decoded(fewer, augmenter.decoders, seed, compute).groupby("decoder"):
            gain = paired_gain(aided[aided["decoder"] == decoder], real, options.resamples, seed)
            named = {"generator": generator.name, "decoder": decoder}
            yield named | {"people": mean_people(fewer)} | gain


def mean_people(splits: Sequence[Split]) -> float:
    return float(np.mean([split.train["participant"].nunique() for split in splits]))


def _decoded(
    splits: Sequence[Split], decoders: Sequence[DecoderSpec], seed: int, compute: ComputeOptions
) -> pd.DataFrame:
    description = f"Decoding from {mean_people(splits):.3g} people"
    return predict_rounds(list(real_rounds(splits, 1, seed)), decoders, seed, compute, description)


def _with_fewer_people(
    splits: Sequence[Split], shares: Sequence[float], seed: int
) -> Iterator[list[Split]]:
    """For each share that leaves every label in every fold, and a new number of people."""
    counts = {mean_people(splits)}
    for share in sorted(shares) if "participants" in splits[0].protocol else ():
        fewer = [replace(split, train=_some_people(split, share, seed)) for split in splits]
        labels = [[split.train["task"].nunique() for split in each] for each in (splits, fewer)]
        if labels[0] == labels[1] and mean_people(fewer) not in counts:
            counts.add(mean_people(fewer))
            yield fewer


def _some_people(split: Split, share: float, seed: int) -> pd.DataFrame:
    """Drawn in turn from each label's people; a larger share holds a smaller one's."""
    trials = trials_of(split.train)
    people = trials.drop_duplicates("participant").sample(
        frac=1, random_state=rng_for(seed, "people", split.fold)
    )
    in_turn = people["participant"].iloc[
        np.argsort(people.groupby("task").cumcount().to_numpy(), kind="stable")
    ]
    chosen = in_turn.head(max(round(share * len(people)), 2))
    return take_trials(split.train, trials["participant"].isin(chosen))
