"""Whether a generator's trials may be shared, and what they are then still good for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.fitting import fit_and_predict
from gaze_kedro.decoders.options import ENSEMBLE, DecoderSpec
from gaze_kedro.fidelity.membership import FEWEST_PEOPLE, membership_aucs
from gaze_kedro.fidelity.sequences import sequence_scores
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.export import ExportOptions, as_observers
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.generators.sampling import sample_trials
from gaze_kedro.protocols.splits import group_folds
from gaze_kedro.scanpaths.ks import mean_ks
from gaze_kedro.scanpaths.table import take_trials, trials_of, unlabelled
from gaze_kedro.scoring.intervals import scored

_BLURS = (0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0, 1.5)
# The first of several tries to pass may do so by luck, so blurring goes on to this far below.
_SAFETY_MARGIN = 0.02
_FOLDS, _FOLDS_IF_SLOW, _MOST_TRAINING_TRIALS, _RESAMPLES = 5, 2, 5000, 2000
_JUDGE = DecoderSpec(name="ensemble", model=ENSEMBLE)


def measure_risks(
    spec: GeneratorSpec,
    fixations: pd.DataFrame,
    options: ExportOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """A row per blur tried. The one that is `chosen` is within the limit."""
    if (people := fixations["participant"].nunique()) < FEWEST_PEOPLE:
        raise InputError(
            f"Nothing was exported: the study has {people} participant(s), and it takes "
            f"{FEWEST_PEOPLE} to hide anyone, or to measure whether they are hidden."
        )
    least, rows = spec.settings.get("blur", _BLURS[0]), []
    for blur in [least, *(b for b in _BLURS if b > least)] if spec.can_blur else [np.nan]:
        aucs = membership_aucs(blurred(spec, blur), fixations, options.trials, seed, compute)
        rows.append({"blur": blur, "membership_auc": aucs.iloc[0], "strongest_test": aucs.index[0]})
        if aucs.iloc[0] <= options.risk_limit - _SAFETY_MARGIN:
            break
    risks = pd.DataFrame(rows)
    safest = risks.loc[risks["membership_auc"].idxmin()]
    if safest["membership_auc"] > options.risk_limit:
        other = "" if spec.can_blur else "Use export.generator=population, which blurs. "
        raise InputError(
            f"Nothing was exported: from the trials of {blurred(spec, safest['blur']).label}, "
            "someone who holds a person's recordings can tell that they took part, with an AUC of "
            f"{safest['membership_auc']:.3f}. The limit is {options.risk_limit:g}. {other}To "
            "accept that risk, raise export.risk_limit."
        )
    return risks.assign(chosen=risks.index == safest.name)


def blurred(spec: GeneratorSpec, blur: float) -> GeneratorSpec:
    return spec if np.isnan(blur) else spec.with_settings(blur=float(blur))


def measure_worth(
    specs: Sequence[GeneratorSpec],
    fixations: pd.DataFrame,
    count: int,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """A row per generator: its fidelity, and the ensemble's score on real people it never saw."""
    trials, folds = trials_of(fixations), _FOLDS_IF_SLOW if specs[0].is_slow else _FOLDS
    people, tasks = trials["participant"].to_numpy(), trials["task"].to_numpy()
    fold = group_folds(people, tasks, folds, rng_for(seed, "worth"))
    given = {"fixations": fixations, "count": min(count, _MOST_TRAINING_TRIALS)}
    jobs = [
        Job(
            _learn_from,
            given | {"spec": spec, "tested": fold == n, "seed": derive_seed(seed, "worth", n)},
            (specs[0].module, *_JUDGE.modules),
        )
        for spec in (None, *specs)
        for n in range(folds)
    ]
    results, rows = run_jobs(jobs, compute, "Measuring what the export is good for"), []
    for first in range(0, len(results), folds):
        likeness, predictions = zip(*results[first : first + folds], strict=True)
        together = pd.concat(predictions, ignore_index=True).assign(fold=0)
        rows.append({**pd.DataFrame(likeness).mean(), **scored(together, _RESAMPLES, seed)})
    real, worth, chance = rows[0], pd.DataFrame(rows[1:]), 1 / len(set(tasks))
    margin = real["balanced_accuracy"] - chance if real["ci_low"] > chance else np.nan
    kept = (worth["balanced_accuracy"] - chance) / margin
    return worth.assign(real_accuracy=real["balanced_accuracy"], chance=chance, margin_kept=kept)


def _learn_from(
    spec: GeneratorSpec | None, fixations: pd.DataFrame, tested: np.ndarray, count: int, seed: int
) -> tuple[dict[str, float], pd.DataFrame]:
    """Without a generator, it learns from the real trials."""
    train, test, likeness = take_trials(fixations, ~tested), take_trials(fixations, tested), {}
    if spec:
        real, train = (
            train,
            as_observers(sample_trials(fit_generator(spec, train, seed), count, seed)),
        )
        likeness = {"ks": mean_ks(real, train), **sequence_scores(real, train)}
    answers = fit_and_predict(
        _JUDGE, [train.drop(columns="generator", errors="ignore")], unlabelled(test), seed
    )
    return likeness, trials_of(test).assign(predicted=answers["predicted"])
