"""What a study scores without its gaze: from the stimulus, the length, the order or the set-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.protocols.design import assignment_of, ordered_trials
from gaze_kedro.protocols.shuffles import Unit, shuffled_targets, targets_of
from gaze_kedro.protocols.splits import Mask
from gaze_kedro.scanpaths.setup import lost_shares, missing_shares, sampling_rates, screen_scales
from gaze_kedro.scanpaths.table import covariates_of
from gaze_kedro.scanpaths.timing import viewing_times
from gaze_kedro.scoring.covariates import as_numbers
from gaze_kedro.scoring.metrics import metric_for
from gaze_kedro.scoring.permutations import p_value

_SHUFFLES = 499
_BINS = 48
# In bins. A drift is slow, so the session is smoothed more than a measurement is.
_MEASURE_BLUR, _DRIFT_BLUR = 2.5, 5.0


@dataclass(frozen=True)
class Clue:
    """One fact per trial, as a code. With a `blur`, neighbouring codes are alike."""

    codes: np.ndarray
    blur: float = 0

    @classmethod
    def measured(cls, values: np.ndarray) -> Clue:
        ranks = rankdata(values.round(6)) / (len(values) + 1)
        return cls((ranks * _BINS).astype(int), _MEASURE_BLUR)

    def smooth(self, totals: np.ndarray) -> np.ndarray:
        """`totals` has a row per code."""
        return self._kernel @ totals if self.blur else totals

    @cached_property
    def _kernel(self) -> np.ndarray:
        steps = np.arange(self.codes.max() + 1) / self.blur
        return np.exp(-0.5 * (steps[:, None] - steps) ** 2)


def run_controls(
    fixations: pd.DataFrame, masks: Sequence[Mask], resamples: int, seed: int
) -> pd.DataFrame:
    """A row per clue: the score of guessing from it alone, and its p-value under the shuffles."""
    trials = ordered_trials(fixations)
    labelings, metric = _labelings(trials, assignment_of(trials), seed), metric_for(trials)
    tasks, rows = np.array(sorted(set(trials["task"])), object), []
    for name, clue in _clues(fixations, trials).items():
        guesses = _guess(clue, labelings, masks, seed)
        predicted = guesses[0] if "score" in trials else tasks[guesses[0]]
        row = metric.scored(trials.assign(predicted=predicted, fold=0), resamples, seed)
        scores = metric.of_many(labelings, guesses)
        rows.append({"control": name, **row, "p_value": p_value(scores)})
    return pd.DataFrame(rows)


def drift_p_value(trials: pd.DataFrame, masks: Sequence[Mask], seed: int) -> float:
    """How seldom a sequence of tasks, drawn once for everyone, follows the time as closely."""
    labelings = _labelings(trials, "positions", seed)
    guesses = _guess(_drift(trials), labelings, masks, seed)
    return p_value(metric_for(trials).of_many(labelings, guesses))


def _labelings(trials: pd.DataFrame, unit: Unit, seed: int) -> np.ndarray:
    shuffles = shuffled_targets(trials, unit, rng_for(seed, "controls"), _SHUFFLES)
    return np.vstack([targets_of(trials), shuffles])


def _clues(fixations: pd.DataFrame, trials: pd.DataFrame) -> dict[str, Clue]:
    clues = {"trial_length": Clue.measured(viewing_times(fixations))}
    for name in ("stimulus", "screen"):
        if name in trials:
            clues[name] = Clue(pd.factorize(trials[name], use_na_sentinel=False)[0])
    if "position" in trials and trials["position"].any():
        clues |= {"order": _drift(trials), "trial_number": Clue(trials["position"].to_numpy())}
    if "screen" not in trials:
        clues["scale"] = Clue.measured(screen_scales(fixations))
    clues |= {
        "sampling_rate": Clue(sampling_rates(fixations)),
        "data_loss": Clue.measured(lost_shares(fixations)),
        "missing_values": Clue.measured(missing_shares(fixations)),
    }
    for name in covariates_of(trials):
        if (numbers := as_numbers(trials[name])) is None:
            clues[name] = Clue(pd.factorize(trials[name], use_na_sentinel=False)[0])
        else:
            clues[name] = Clue.measured(numbers.fillna(numbers.median()).to_numpy())
    varying = {name for name, clue in clues.items() if np.ptp(clue.codes)} | {"trial_length"}
    return {name: clue for name, clue in clues.items() if name in varying}


def _drift(trials: pd.DataFrame) -> Clue:
    count = trials.groupby("participant")["position"].transform("max") + 1
    return Clue(((trials["position"] + 0.5) / count * _BINS).to_numpy(int), _DRIFT_BLUR)


def _guess(clue: Clue, labelings: np.ndarray, masks: Sequence[Mask], seed: int) -> np.ndarray:
    """For each labelling, the task that a trial's clue was most typical of in training."""
    if labelings.dtype.kind == "f":
        return _guess_scores(clue, labelings, masks)
    shape = clue.codes.max() + 1, labelings.max() + 1
    guesses, rng = np.zeros_like(labelings), rng_for(seed, "ties")
    for train, test in masks:
        cells, ties = clue.codes[train] * shape[1], 1e-12 * rng.random(shape)
        for labels, guessed in zip(labelings, guesses, strict=True):
            counts = np.bincount(cells + labels[train], minlength=np.prod(shape)).reshape(shape)
            shares = clue.smooth(counts / np.maximum(counts.sum(axis=0), 1))
            guessed[test] = (shares + ties).argmax(axis=1)[clue.codes[test]]
    return guesses


def _guess_scores(clue: Clue, labelings: np.ndarray, masks: Sequence[Mask]) -> np.ndarray:
    """How far above the mean the training trials with a like clue scored."""
    guesses, size = np.zeros_like(labelings), clue.codes.max() + 1
    for train, test in masks:
        codes = clue.codes[train]
        counts = clue.smooth(np.bincount(codes, minlength=size)) + 1
        for scores, guessed in zip(labelings[:, train], guesses, strict=True):
            totals = clue.smooth(np.bincount(codes, scores - scores.mean(), size))
            guessed[test] = (totals / counts)[clue.codes[test]]
    return guesses
