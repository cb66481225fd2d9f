"""What named covariates, such as age, predict alone, and what gaze adds to them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.fitting import fit_and_predict, probabilities_in
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.protocols.design import whole_recordings
from gaze_kedro.protocols.splits import Mask, group_folds, strata_of
from gaze_kedro.scanpaths.table import (
    TRIAL,
    covariates_of,
    take_trials,
    target_of,
    trials_of,
    unlabelled,
    without_setup,
)
from gaze_kedro.scoring.metrics import chance_for, metric_for

ALONE, WITH_GAZE = "covariates", "covariates_and_gaze"
_INNER_FOLDS, _FEWEST_NUMBERS, _KNOTS = 4, 4, 4
_LEAST_PROBABILITY = 1e-3


def as_numbers(covariate: pd.Series) -> pd.Series | None:
    """None for a covariate of categories."""
    numbers = pd.to_numeric(covariate.str.replace(",", "."), errors="coerce")
    words = covariate[numbers.isna()].nunique()  # Such as NA or "unknown".
    measured = numbers.nunique() >= _FEWEST_NUMBERS and words < numbers.nunique()
    return numbers if measured else None


def gaze_beyond_covariates(
    fixations: pd.DataFrame,
    masks: Sequence[Mask],
    protocol: str,
    headline: DecoderSpec,
    resamples: int,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """Two rows of controls; the second has the paired gain over the first."""
    jobs = [
        Job(
            _predict_both,
            {
                "fixations": fixations,
                "mask": mask,
                "headline": headline,
                "seed": derive_seed(seed, fold),
            },
            headline.modules,
        )
        for fold, mask in enumerate(masks)
    ]
    rows = pd.concat(run_jobs(jobs, compute, "Adding gaze to the covariates"), ignore_index=True)
    rows, metric = rows.assign(protocol=protocol, fold=0), metric_for(rows)
    alone, both = (rows.assign(predicted=rows[name]) for name in (ALONE, WITH_GAZE))
    first, second = (metric.scored(part, resamples, seed) for part in (alone, both))
    gain, chance = metric.paired_gain(both, alone, resamples, seed), chance_for(rows)
    if first[metric.name] < chance:
        # Holding people out turns a useless covariate against itself, which is no gain of gaze's.
        gain = {name: value - chance for name, value in zip(gain, second.values(), strict=True)}
    return pd.DataFrame([{"control": ALONE, **first}, {"control": WITH_GAZE, **second, **gain}])


def _predict_both(
    fixations: pd.DataFrame, mask: Mask, headline: DecoderSpec, seed: int
) -> pd.DataFrame:
    """The second model also gets the headline's answer, from a fit that has not seen the trial."""
    from sklearn.linear_model import LogisticRegression, Ridge

    trials, (train, test) = trials_of(fixations), mask
    target, basis = trials[target_of(trials)].to_numpy(), _basis(trials, train)
    gaze = _held_out_answers(without_setup(fixations), mask, headline, seed)
    gaze = (gaze - gaze[train].mean(axis=0)) / (gaze[train].std(axis=0) + 1e-9)
    tested = trials[test].filter([*TRIAL, "recording", "stimulus", "task", "score"])
    for name, inputs in ((ALONE, basis), (WITH_GAZE, np.hstack([basis, gaze]))):
        model = Ridge() if "score" in trials else LogisticRegression(class_weight="balanced")
        tested[name] = model.fit(inputs[train], target[train]).predict(inputs[test])
    return tested


def _held_out_answers(
    fixations: pd.DataFrame, mask: Mask, headline: DecoderSpec, seed: int
) -> np.ndarray:
    trials, (train, test) = trials_of(fixations), mask
    known = trials[train]
    shares_people = trials["participant"][test].isin(known["participant"]).any()
    units = whole_recordings(known) if shares_people else known["participant"].to_numpy()
    inner = np.full(len(trials), -1)
    strata = strata_of(known[target_of(known)].to_numpy())
    inner[train] = group_folds(units, strata, _INNER_FOLDS, rng_for(seed, "covariates"))
    tasks = [] if "score" in trials else sorted(set(known["task"]))
    answers = np.zeros((len(trials), len(tasks) or 1))
    inner_masks = [(train & (inner != k), inner == k) for k in np.unique(inner[train])]
    for learn, ask in [mask, *inner_masks]:
        if trials["task"][learn].nunique() > 1:
            asked = unlabelled(take_trials(fixations, ask))
            rows = fit_and_predict(headline, [take_trials(fixations, learn)], asked, seed)
            answers[ask] = _centred(rows, tasks)
    return answers


def _centred(rows: pd.DataFrame, tasks: list[str]) -> np.ndarray:
    """Log probabilities less their mean, or without tasks a score less its training mean."""
    if not tasks:
        return (rows["predicted"] - rows["baseline"]).to_numpy()[:, None]
    probabilities = probabilities_in(rows, tasks)
    logits = np.log(probabilities.to_numpy(float) + _LEAST_PROBABILITY)
    return logits - logits.mean(axis=1, keepdims=True)


def _basis(trials: pd.DataFrame, train: np.ndarray) -> np.ndarray:
    """A number enters as a line and a curve, so that gaze gains nothing by knowing it too."""
    from sklearn.preprocessing import SplineTransformer

    parts = []
    for name in covariates_of(trials):
        if (numbers := as_numbers(trials[name])) is None:
            parts.append(pd.get_dummies(trials[name], dummy_na=True).to_numpy(float))
            continue
        standard = (numbers - numbers[train].mean()) / (numbers[train].std() or 1)
        line = standard.fillna(0).to_numpy()[:, None]
        curve = SplineTransformer(_KNOTS).fit(line[train]).transform(line)
        parts += [line, curve, numbers.isna().to_numpy(float)[:, None]]
    return np.hstack(parts)
