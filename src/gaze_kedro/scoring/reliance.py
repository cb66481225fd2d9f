"""What the headline decoder relies on, and in which direction."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.fitting import PROBABILITY, fit_decoder
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.protocols.splits import Split
from gaze_kedro.scanpaths.families import visible_columns
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import TRIAL, covariates_of, trials_of
from gaze_kedro.scoring.metrics import CORRELATION, metric_for

_SWAPPED = {
    "position": ["x", "y"],
    "fixation duration": ["duration"],
    "pupil size": ["pupil"],
    "areas of interest": ["area"],
}
_ORDER, _UNCHANGED = "order of the fixations", ""
_DRAWS, _MOST_CUES, _CUES_OF_A_KIND = 2, 10, 2


def reliance(
    splits: Sequence[Split],
    headline: DecoderSpec,
    resamples: int,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """What it loses on held-out trials when one thing about them comes from another trial."""
    jobs = [
        Job(
            _predict_scrambled,
            {"spec": headline, "train": s.train, "test": s.test, "seed": derive_seed(seed, s.fold)},
            headline.modules,
        )
        for s in splits
    ]
    answers = run_jobs(jobs, compute, f"Probing {headline.name}")
    keyed = (rows.assign(**split.key) for rows, split in zip(answers, splits, strict=True))
    families = dict(list(pd.concat(keyed, ignore_index=True).groupby("family")))
    whole = families.pop(_UNCHANGED)
    lost = "r_lost" if "score" in whole else "accuracy_lost"
    table = pd.DataFrame(
        {"family": name} | metric_for(whole).paired_gain(whole, rows, resamples, seed)
        for name, rows in families.items()
    )
    names = {"gain": lost, "gain_low": "lost_low", "gain_high": "lost_high"}
    return table.rename(columns=names).sort_values(lost, ascending=False, ignore_index=True)


def _predict_scrambled(
    spec: DecoderSpec, train: pd.DataFrame, test: pd.DataFrame, seed: int
) -> pd.DataFrame:
    decoder, rng = fit_decoder(spec, [train], seed), rng_for(seed, "reliance")
    truth = trials_of(test).filter([*TRIAL, "recording", "stimulus", "task", "score"])
    seen = visible_columns(test, decoder.families)
    tables = [(_UNCHANGED, seen), *(x for _ in range(_DRAWS) for x in _scrambled(seen, train, rng))]
    return pd.concat(truth.assign(family=name, predicted=decoder.predict(t)) for name, t in tables)


def _scrambled(
    test: pd.DataFrame, train: pd.DataFrame, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Values come from a random training trial, of the same stimulus where there is one."""
    trials, known = Segments.of(test), trials_of(train)
    donors = rng.integers(len(known), size=trials.count)
    if "stimulus" in known:
        alike = known.groupby("stimulus").indices
        for index, stimulus in enumerate(trials_of(test)["stimulus"]):
            donors[index] = rng.choice(alike[stimulus]) if stimulus in alike else donors[index]
    givers, donor = Segments.of(train), donors[trials.trial]
    # Forward and back along a shorter donor, so that every step is one of its saccades.
    period = np.maximum(2 * givers.lengths[donor] - 2, 1)
    rows = givers.starts[donor] + np.minimum(trials.rank % period, -trials.rank % period)
    for family, columns in _SWAPPED.items():
        if set(columns) <= set(test):
            yield family, test.assign(**{name: train[name].array[rows] for name in columns})
    order = np.lexsort((rng.random(len(test)), trials.trial))
    moved = test.columns.intersection(["x", "y", "area"])
    yield _ORDER, test.assign(**{name: test[name].array[order] for name in moved})


def cues(
    predictions: pd.DataFrame, features: pd.DataFrame, resamples: int, seed: int
) -> pd.DataFrame:
    """The trial features that its held-out answers follow most closely, each with its `answer`."""
    labels = [
        "recording",
        "stimulus",
        "task",
        "score",
        "study",
        "simulated",
        *covariates_of(features),
    ]
    values = features.set_index(TRIAL).drop(columns=labels, errors="ignore").astype(float)
    by_trial = predictions.groupby(TRIAL)
    named = ["predicted"] if "score" in predictions else predictions.filter(regex=f"^{PROBABILITY}")
    answers = by_trial[list(named)].mean()
    values = values.reindex(answers.index).pipe(lambda v: v.fillna(v.median())).rank()
    values, answers = (table.loc[:, table.nunique() > 1] for table in (values, answers.rank()))
    pairs = [(f, a, r) for a in answers for f, r in values.corrwith(answers[a]).abs().items()]
    best = pd.DataFrame(pairs, columns=["feature", "answer", "size"]).sort_values("size")[::-1]
    best = best.drop_duplicates("feature")
    best = best.groupby(best["feature"].map(lambda name: name.split("_")[0])).head(_CUES_OF_A_KIND)
    rows = []
    for feature, answer, _ in best.head(_MOST_CUES).itertuples(index=False):
        both = pd.DataFrame({"score": values[feature], "predicted": answers[answer]}).reset_index()
        named_as = {"feature": feature, "answer": answer.removeprefix(PROBABILITY)}
        rows.append(named_as | CORRELATION.scored(both, resamples, seed))
    return pd.DataFrame(rows, columns=["feature", "answer", "r", "ci_low", "ci_high"])
