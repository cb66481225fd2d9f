"""The headline decoder against its own refits on shuffled labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.fitting import refit_and_predict
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.protocols.design import ordered_trials
from gaze_kedro.protocols.shuffles import Unit, shuffled_targets, targets_of
from gaze_kedro.protocols.splits import Mask
from gaze_kedro.scanpaths.table import take_trials, unlabelled
from gaze_kedro.scoring.metrics import Metric, metric_for

SIGNIFICANCE = 0.05
# Besag & Clifford (1991): refitting stops once this many shuffles have matched the true labels.
_ENOUGH_MATCHES = 5
_REFITS_AT_ONCE = 10
_TIE = 1e-9


@dataclass(frozen=True)
class PermutationTest:
    """`scores` has the true labels' first, then each shuffle's."""

    unit: Unit
    scores: np.ndarray
    p_value: float

    def as_row(self, metric: Metric) -> dict[str, object]:
        return {
            "control": "permutation",
            metric.name: self.scores[0],
            "p_value": self.p_value,
            "shuffled_mean": self.scores[1:].mean(),
            "shuffled_p95": np.quantile(self.scores[1:], 0.95),
            "permutations": len(self.scores) - 1,
            "shuffled": self.unit,
        }


def p_value(scores: np.ndarray) -> float:
    return float(np.mean(scores >= scores[0] - _TIE))


def permutation_test(
    fixations: pd.DataFrame,
    masks: Sequence[Mask],
    units: Sequence[Unit],
    headline: DecoderSpec,
    count: int,
    seed: int,
    compute: ComputeOptions,
) -> PermutationTest:
    """The headline must beat the shuffles of every unit, so this is the least favourable test."""
    trials = ordered_trials(fixations)
    truth = targets_of(trials)[None]
    shuffles = {u: shuffled_targets(trials, u, rng_for(seed, "shuffles", u), count) for u in units}
    refits = _Refits(fixations, masks, headline, seed, compute)
    if headline.has_stand_in:
        scores = refits.scores(np.vstack([truth, *shuffles.values()]))
        parts = [np.r_[scores[0], part] for part in np.split(scores[1:], len(units))]
        tests = [PermutationTest(u, s, p_value(s)) for u, s in zip(units, parts, strict=True)]
    else:
        observed = refits.scores(truth)
        tests = [_sequential(unit, observed, shuffles[unit], refits) for unit in units]
    return max(tests, key=lambda test: test.p_value)


class _Refits:
    def __init__(
        self,
        fixations: pd.DataFrame,
        masks: Sequence[Mask],
        spec: DecoderSpec,
        seed: int,
        compute: ComputeOptions,
    ) -> None:
        self._modules, self._masks, self._compute = spec.modules, masks, compute
        self._metric, blind = metric_for(fixations), unlabelled(fixations)
        self._folds = [
            {"train": take_trials(blind, train), "test": take_trials(blind, test)}
            | {"spec": spec, "seed": derive_seed(seed, fold)}
            for fold, (train, test) in enumerate(masks)
        ]

    def scores(self, labelings: np.ndarray) -> np.ndarray:
        """Each labelling's metric; the best, where a decoder offers several answers."""
        jobs = [
            Job(refit_and_predict, fold | {"labelings": labelings[:, train]}, self._modules)
            for fold, (train, _) in zip(self._folds, self._masks, strict=True)
        ]
        answers = np.concatenate(run_jobs(jobs, self._compute, "Refitting on shuffled labels"), 2)
        truth = np.hstack([labelings[:, test] for _, test in self._masks])
        return np.max([self._metric.of_many(truth, each) for each in answers], axis=0)


def _sequential(
    unit: Unit, observed: np.ndarray, shuffles: np.ndarray, refits: _Refits
) -> PermutationTest:
    scores = observed
    for start in range(0, len(shuffles), _REFITS_AT_ONCE):
        scores = np.r_[scores, refits.scores(shuffles[start : start + _REFITS_AT_ONCE])]
        matches = np.flatnonzero(scores[1:] >= scores[0] - _TIE)
        if len(matches) >= _ENOUGH_MATCHES:
            drawn = int(matches[_ENOUGH_MATCHES - 1]) + 1
            return PermutationTest(unit, scores[: drawn + 1], _ENOUGH_MATCHES / drawn)
    return PermutationTest(unit, scores, p_value(scores))
