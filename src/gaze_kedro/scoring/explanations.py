"""What tells the tasks apart, and how much viewing that takes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.protocols.splits import Split
from gaze_kedro.scanpaths.table import NO_GENERATOR, trials_of
from gaze_kedro.scanpaths.timing import is_timed, until, viewing_times
from gaze_kedro.scoring.crossval import Round, predict_rounds
from gaze_kedro.scoring.intervals import balanced_accuracy, scored

_FAMILIES = {
    "position": "x_|y_|xy_|eccentricity",
    "fixation duration": "duration_",
    "pupil size": "pupil_",
    "saccade amplitude": "saccade_|distance_|path_",
    "saccade direction": "heading_|turn_|horizontal_",
    "coverage and returns": "fine_|coarse_",
    "trial length": "fixation_count|viewing_time",
}
_SCRAMBLES = 10
_SHARES_OF_A_TRIAL = (1 / 8, 1 / 4, 1 / 2)


def feature_importance(splits: Sequence[Split], seed: int, compute: ComputeOptions) -> pd.DataFrame:
    """The balanced accuracy that a forest loses on held-out trials when a family is scrambled."""
    jobs = [Job(_scrambled, {"train": s.train, "test": s.test, "seed": seed}) for s in splits]
    predictions = pd.concat(run_jobs(jobs, compute, "Weighing features"), ignore_index=True)
    scores = pd.Series(
        {name: balanced_accuracy(rows) for name, rows in predictions.groupby("family")}
    )
    losses = (scores.pop("") - scores).sort_values(ascending=False)
    return losses.rename_axis("family").rename("accuracy_lost").reset_index()


def _scrambled(train: pd.DataFrame, test: pd.DataFrame, seed: int) -> pd.DataFrame:
    from gaze_kedro.decoders.trees import RandomForest

    forest, rng = RandomForest(seed=seed).fit(train), rng_for(seed, "importance")
    known, tested = (forest.features_.transform(part)[forest.columns_] for part in (train, test))
    repeated, tasks = pd.concat([tested] * _SCRAMBLES), np.tile(trials_of(test)["task"], _SCRAMBLES)
    families = {
        name: list(known.columns[known.columns.str.match(p)]) for name, p in _FAMILIES.items()
    }
    answers = []
    for family, columns in {"": [], **{k: v for k, v in families.items() if v}}.items():
        features = repeated.copy()
        features[columns] = known[columns].to_numpy()[rng.integers(len(known), size=len(features))]
        predicted = forest.classes_[forest.classifier_.predict(features)]
        answers.append(pd.DataFrame({"family": family, "task": tasks, "predicted": predicted}))
    return pd.concat(answers)


def accuracy_by_viewing(
    fixations: pd.DataFrame,
    splits: Sequence[Split],
    decoder: DecoderSpec,
    resamples: int,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """Train and test on only the start of each trial. `whole` is a typical trial's full length."""
    unit = "seconds" if is_timed(fixations) else "fixations"
    whole = float(np.median(viewing_times(fixations)))
    rounds = [
        Round(split.key | {"limit": limit}, [_until(split.train, limit)], _until(split.test, limit))
        for limit in sorted({whole * share for share in _SHARES_OF_A_TRIAL})
        for split in splits
    ]
    predictions = predict_rounds(rounds, [decoder], seed, compute, "Decoding from shorter viewing")
    rows = [
        {"limit": key} | scored(part, resamples, seed) for key, part in predictions.groupby("limit")
    ]
    return pd.DataFrame(rows).assign(unit=unit, whole=whole)


def _until(fixations: pd.DataFrame, limit: float) -> pd.DataFrame:
    return until(fixations, limit).assign(generator=NO_GENERATOR)
