"""What tells the tasks apart, and how much viewing and how many people that takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.options import DecoderSpec, DecodingOptions
from gaze_kedro.protocols.splits import Split
from gaze_kedro.scanpaths.table import NO_GENERATOR, take_trials, trials_of
from gaze_kedro.scanpaths.timing import is_timed, until, viewing_times
from gaze_kedro.scoring.crossval import Round, predict_rounds
from gaze_kedro.scoring.metrics import metric_for

_FAMILIES = {
    "position": "x_|y_|xy_|eccentricity",
    "fixation duration": "duration_",
    "pupil size": "pupil_",
    "saccade amplitude": "saccade_|distance_|path_",
    "saccade direction": "heading_|turn_|horizontal_",
    "coverage and returns": "fine_|coarse_",
    "trial length": "fixation_count|viewing_time",
    "areas of interest": "area_",
    "your own features": "own_",
}
_SCRAMBLES = 10
# Enough to rank the families, and keeps a large study quick.
_MOST_TRIALS = 3000
_SHARES_OF_A_TRIAL = (1 / 8, 1 / 4, 1 / 2)


def feature_importance(
    splits: Sequence[Split], headline: DecoderSpec, seed: int, compute: ComputeOptions
) -> pd.DataFrame:
    """What a forest loses on held-out trials when a family is scrambled."""
    given = {"shared": headline.shared | {"feature_set": "scanpath"}, "seed": seed}
    jobs = [
        Job(_scrambled, given | {"train": s.train, "test": s.test}, headline.modules)
        for s in splits
    ]
    predictions = pd.concat(run_jobs(jobs, compute, "Weighing features"), ignore_index=True)
    scores = pd.Series(
        {name: metric_for(rows).of(rows) for name, rows in predictions.groupby("family")}
    )
    losses = (scores.pop("") - scores).sort_values(ascending=False)
    return (
        losses.rename_axis("family")
        .rename("r_lost" if "score" in predictions else "accuracy_lost")
        .reset_index()
    )


def _scrambled(
    train: pd.DataFrame, test: pd.DataFrame, shared: dict[str, Any], seed: int
) -> pd.DataFrame:
    from gaze_kedro.decoders.trees import RandomForest

    rng = rng_for(seed, "importance")
    train, test = (
        take_trials(part, rng.permutation(len(trials_of(part))) < _MOST_TRIALS)
        for part in (train, test)
    )
    forest = RandomForest(seed=seed, **shared).fit(train)
    known, tested = (forest.inputs(part) for part in (train, test))
    repeated, truth = (
        pd.concat([tested] * _SCRAMBLES),
        np.tile(trials_of(test)[forest.target], _SCRAMBLES),
    )
    names = pd.Index(forest.columns_)
    families = {name: list(known.columns[names.str.match(p)]) for name, p in _FAMILIES.items()}
    answers = []
    for family, columns in {"": [], **{k: v for k, v in families.items() if v}}.items():
        features = repeated.copy()
        features[columns] = known[columns].to_numpy()[rng.integers(len(known), size=len(features))]
        predicted = forest.classifier_.predict(features)
        predicted = predicted if forest.regresses else forest.classes_[predicted]
        answers.append(
            pd.DataFrame({"family": family, forest.target: truth, "predicted": predicted})
        )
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
        {"limit": key} | metric_for(part).scored(part, resamples, seed)
        for key, part in predictions.groupby("limit")
    ]
    return pd.DataFrame(rows).assign(unit=unit, whole=whole)


def _until(fixations: pd.DataFrame, limit: float) -> pd.DataFrame:
    return until(fixations, limit).assign(generator=NO_GENERATOR)


def accuracy_by_people(
    splits: Sequence[Split],
    everyone: pd.DataFrame,
    headline: DecoderSpec,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """Train on a share of each fold's people. `gain` is what training on `everyone` adds."""
    metric, resamples = metric_for(everyone), options.resamples
    rounds, counts = [], {1.0: np.mean([s.train["participant"].nunique() for s in splits])}
    for share in options.people_curve if "participants" in splits[0].protocol else ():
        trains = [_some_people(split, share, seed) for split in splits]
        count = np.mean([train["participant"].nunique() for train in trains])
        complete = all(
            t["task"].nunique() == s.train["task"].nunique()
            for t, s in zip(trains, splits, strict=True)
        )
        if complete and count not in counts.values():
            counts[share] = count
            rounds += [
                Round(s.key | {"share": share}, [train], s.test.assign(generator=NO_GENERATOR))
                for s, train in zip(splits, trains, strict=True)
            ]
    rows = []
    if rounds:
        predictions = predict_rounds(
            rounds, [headline], seed, compute, "Decoding from fewer people"
        )
        for share, part in predictions.groupby("share"):
            gain = metric.paired_gain(everyone, part, resamples, seed)
            rows.append({"people": counts[share], **metric.scored(part, resamples, seed), **gain})
    rows.append({"people": counts[1], **metric.scored(everyone, resamples, seed)})
    return pd.DataFrame(rows)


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
