"""Which new trials are unlike a decoder's training data.

One trial says little, so each is also judged with the rest of its participant's, and with all the
new recordings together. The yardstick is how held-out training people differed from the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.prediction.traits import TRAITS, Reference
from gaze_kedro.scanpaths.table import (
    recurring_stimuli,
    stimulus_numbers,
    take_trials,
    trial_lengths,
    trials_of,
)
from gaze_kedro.scanpaths.timing import is_timed, viewing_times

_FOLDS = 5
_FALSE_ALARM, _MOST_ERRORS = 1e-4, 5.0
_USUAL_LENGTHS, _LENGTH_SLACK = (0.01, 0.995), 1.3
_USUAL_GAINS, _GAIN_SLACK, _LEAST_GAIN = 0.99, 1.4, 0.15


@dataclass(frozen=True)
class Yardstick:
    """`variances` has rows for people, stimuli and trials; `span` is that of the tasks' means.

    A repair improves even sound recordings by `usual_gains`, and by luck up to `lucky_gains` more,
    which has the same rows as `variances`.
    """

    reference: Reference
    variances: np.ndarray
    span: np.ndarray
    people: int
    usual_gains: np.ndarray
    lucky_gains: np.ndarray

    @classmethod
    def of(cls, fixations: pd.DataFrame, groups: np.ndarray) -> Yardstick:
        trials, count = trials_of(fixations), groups.max() + 1
        person, stimulus = _sources(trials)
        fold = (person if person.max() else np.arange(len(trials))) % _FOLDS
        parts, gains = [], []
        for own in (fold == each for each in np.unique(fold)):
            others = Reference.of(take_trials(fixations, ~own), groups[~own], count)
            tested = take_trials(fixations, own), groups[own]
            parts.append(others.deviations(*tested).set_axis(np.flatnonzero(own)))
            gains.append(others.repair_gains(*tested).set_axis(np.flatnonzero(own)))
        held_out = pd.concat(parts).sort_index()
        by_task = held_out.groupby(trials["task"])
        residuals = held_out - by_task.transform("mean")
        people, stimuli = (_between(residuals, unit) for unit in (person, stimulus))
        rest = (residuals.var() - people - stimuli).clip(lower=residuals.var() / 10)
        # One participant shows nothing of how people differ; their trials stand in for that.
        variances = np.array([people if person.max() else rest, stimuli, rest])
        span = by_task.mean().agg(["min", "max"]).to_numpy()
        gain = pd.concat(gains).sort_index()
        usual = gain.median().clip(lower=0)
        units = gain.groupby(person).median(), gain.groupby(stimulus).median(), gain
        luck = np.array([(each.quantile(_USUAL_GAINS) - usual).clip(lower=0) for each in units])
        reference = Reference.of(fixations, groups, count)
        return cls(reference, variances, span, int(person.max()) + 1, usual.to_numpy(), luck)

    def reasons(self, fixations: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
        """Per trial, why it is unfamiliar, or an empty text."""
        trials = trials_of(fixations)
        deviations, (person, stimulus) = (
            self.reference.deviations(fixations, groups),
            _sources(trials),
        )
        gains = self.reference.repair_gains(fixations, groups) - self.usual_gains
        errors = min(-special.stdtrit(max(self.people - 1, 1), _FALSE_ALARM), _MOST_ERRORS)
        tolerances = np.array([trait.tolerance for trait in TRAITS.values()])
        words = np.array([[trait.lower, trait.higher] for trait in TRAITS.values()], object)
        reasons = np.full(len(trials), "", object)
        levels = {
            "in this trial": np.arange(len(trials)),
            "for this participant": person,
            "in these recordings": np.zeros(len(trials), int),
        }
        sources = pd.DataFrame({"people": person, "stimuli": stimulus, "trials": trials.index})
        for where, unit in levels.items():
            # The median, so that a few odd participants do not condemn the others.
            typical = deviations.groupby(unit).median().to_numpy()
            shift = typical - typical.clip(*self.span)
            counts = sources.groupby(unit).nunique().to_numpy()
            variance = (1 / counts) @ self.variances + self.variances[0] / self.people
            # Single trials have heavy tails.
            slack = np.where(counts[:, -1:] == 1, 2, 1)
            excess = np.abs(shift) / np.maximum(errors * np.sqrt(variance), slack * tolerances)
            fitting = words[np.arange(len(TRAITS)), (shift > 0).astype(int)]
            excess = np.where(pd.isna(fitting), 0, np.nan_to_num(excess))
            for flagged in np.flatnonzero(excess.max(axis=1) > 1):
                what = fitting[flagged, excess[flagged].argmax()]
                reasons[unit == flagged] = f"{where}, {what} than in training"
            luck = _GAIN_SLACK * (self.lucky_gains / np.sqrt(counts[:, :, None])).max(axis=1)
            gain = gains.groupby(unit).median()
            gain = gain.where(gain > np.maximum(luck, _LEAST_GAIN)).dropna(how="all")
            for flagged, repair in gain.idxmax(axis=1).items():
                reasons[unit == flagged] = f"{where}, gaze fits the training data better {repair}"
        return reasons


@dataclass(frozen=True)
class Familiarity:
    """`lengths` bounds the training trials' viewing times; `stimuli` are those that recurred."""

    stimuli: list[str]
    lengths: list[float]
    timed: bool
    general: Yardstick
    particular: Yardstick | None

    @classmethod
    def of(cls, fixations: pd.DataFrame) -> Familiarity:
        trials = trials_of(fixations)
        stimuli = recurring_stimuli(trials)
        groups = stimulus_numbers(trials, stimuli)
        known = take_trials(fixations, groups >= 0)
        return cls(
            stimuli,
            np.quantile(viewing_times(fixations), _USUAL_LENGTHS).tolist(),
            is_timed(fixations),
            Yardstick.of(fixations, np.zeros(len(trials), int)),
            Yardstick.of(known, groups[groups >= 0]) if stimuli else None,
        )

    def reasons(self, fixations: pd.DataFrame) -> np.ndarray:
        groups = stimulus_numbers(trials_of(fixations), self.stimuli)
        reasons = np.full(len(groups), "", object)
        for yardstick, own in ((self.general, groups < 0), (self.particular, groups >= 0)):
            if yardstick and own.any():
                reasons[own] = yardstick.reasons(take_trials(fixations, own), groups[own].clip(0))
        lengths = viewing_times(fixations) if self.timed else trial_lengths(fixations)
        (low, high), unit = self.lengths, "s" if self.timed else "fixations"
        for odd in np.flatnonzero(
            (lengths < low / _LENGTH_SLACK) | (lengths > high * _LENGTH_SLACK)
        ):
            reasons[odd] = (
                f"this trial lasts {lengths[odd]:.3g} {unit}, and nearly all in training lasted "
                f"{low:.3g} to {high:.3g}"
            )
        return reasons

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Familiarity:
        """The reverse of `dataclasses.asdict`."""
        yardsticks: dict[str, Any] = {
            name: Yardstick(**stored[name] | {"reference": Reference(**stored[name]["reference"])})
            for name in ("general", "particular")
            if stored[name]
        }
        return cls(**stored | yardsticks)


def _sources(trials: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's participant and stimulus, as codes. A trial without a stimulus has its own."""
    stimulus = pd.factorize(trials.reindex(columns=["stimulus"])["stimulus"])[0]
    alone = np.arange(len(trials)) + len(trials)
    return pd.factorize(trials["participant"])[0], np.where(stimulus < 0, alone, stimulus)


def _between(residuals: pd.DataFrame, unit: np.ndarray) -> pd.Series:
    """The variance between units, less what their trials' own variance accounts for."""
    by_unit = residuals.groupby(unit)
    within = by_unit.var().mean().fillna(0)
    return (by_unit.mean().var() - within * (1 / by_unit.size()).mean()).clip(lower=0).fillna(0)
