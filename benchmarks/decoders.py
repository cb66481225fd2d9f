"""The ensemble against two baselines, its shuffled control, and its time per prediction."""

import numpy as np
import pandas as pd

from benchmarks.common import load_study, parse_arguments, seconds, shipped_decoder
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.decoders.ensemble import Ensemble
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.protocols.shuffles import permutation_within
from gaze_kedro.protocols.splits import Protocol, SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.table import take_trials, trials_of
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds
from gaze_kedro.scoring.intervals import balanced_accuracy, paired_gain, scored

SEEDS, SHUFFLES, RESAMPLES = (0, 1, 2), 20, 2000
COMPUTE = ComputeOptions(cache="data/cache")
ENSEMBLE = shipped_decoder("ensemble")
BASELINES = [
    DecoderSpec(name="density", model="benchmarks.baselines.DensityRecipe"),
    shipped_decoder("minirocket"),
]


def predictions(
    study: pd.DataFrame, decoder: DecoderSpec, protocol: Protocol, seeds: tuple[int, ...]
) -> pd.DataFrame:
    parts = []
    for seed in seeds:
        splits = iter_splits(study, make_folds(study, protocol, SplitOptions(), seed))
        rounds = list(real_rounds(splits, 0, seed))
        parts.append(
            predict_rounds(rounds, [decoder], seed, COMPUTE, decoder.name).assign(seed=seed)
        )
    return pd.concat(parts, ignore_index=True)


def swapped_within_stimulus(study: pd.DataFrame, shuffle: int) -> pd.DataFrame:
    """Each scanpath gets the participant, trial and task of another trial on its stimulus."""
    trials = trials_of(study)
    order = permutation_within(pd.factorize(trials["stimulus"])[0], rng_for(shuffle, "swap"))
    labels = trials[["participant", "trial", "task"]].iloc[np.repeat(order, trials["length"])]
    return study.assign(**labels.set_axis(study.index))


def milliseconds_per_trial(study: pd.DataFrame) -> tuple[float, float]:
    """One trial per call, and all in one call."""
    saved, count = SavedDecoder.of("ensemble", Ensemble().fit(study), study), len(trials_of(study))
    singles = [take_trials(study, np.arange(count) == index) for index in range(50)]
    alone = float(np.median([seconds(saved.predict, trial) for trial in singles]))
    return 1000 * alone, 1000 * seconds(saved.predict, study) / count


def show(label: str, values: dict[str, float]) -> None:
    print(f"  {label}:", ", ".join(f"{name} {100 * value:.1f}" for name, value in values.items()))


def main() -> None:
    arguments = parse_arguments(__doc__, ["borji2014", "taskvis"])
    for name in arguments.studies:
        study = load_study(arguments.data, name)
        print(name)
        ours = predictions(study, ENSEMBLE, "new_participants", SEEDS)
        show("ensemble", scored(ours, RESAMPLES, 0))
        show(
            "per seed", {str(seed): balanced_accuracy(rows) for seed, rows in ours.groupby("seed")}
        )
        confidence = ours.filter(like="p_").max(axis=1).mean()
        show(
            "calibration",
            {"confidence": confidence, "accuracy": ours["task"].eq(ours["predicted"]).mean()},
        )
        for baseline in BASELINES:
            theirs = predictions(study, baseline, "new_participants", SEEDS)
            show(
                baseline.name,
                scored(theirs, RESAMPLES, 0) | paired_gain(ours, theirs, RESAMPLES, 0),
            )
        crossed = predictions(study, ENSEMBLE, "new_participants_and_stimuli", SEEDS[:1])
        show("new participants and stimuli", scored(crossed, RESAMPLES, 0))
        nulls = [
            balanced_accuracy(
                predictions(
                    swapped_within_stimulus(study, shuffle),
                    ENSEMBLE,
                    "new_participants",
                    (shuffle,),
                )
            )
            for shuffle in range(SHUFFLES)
        ]
        show(
            "swapped within stimulus",
            {"mean": float(np.mean(nulls)), "lowest": min(nulls), "highest": max(nulls)},
        )
        print(
            "  ms per trial, alone and in one call: {:.1f}, {:.2f}".format(
                *milliseconds_per_trial(study)
            )
        )


if __name__ == "__main__":
    main()
