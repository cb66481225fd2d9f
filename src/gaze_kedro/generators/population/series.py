"""Durations and pupil size within a trial: a time course, and a drift around it."""

import numpy as np
from scipy import special

from gaze_kedro.generators.population.crowd import Crowd
from gaze_kedro.scanpaths.segments import Segments, divide

_LEVELS = np.linspace(0.005, 0.995, 23)
_STAGES = 8


class Series:
    """It works on values that are standardised within their trial."""

    def __init__(self, values: np.ndarray, trials: Segments, crowd: Crowd) -> None:
        self.level, self.spread = trials.mean(values), trials.std(values)
        self.measured = not np.isnan(values).all()
        standard = divide(trials.centre(values), self.spread[trials.trial])
        known, task = np.isfinite(standard), crowd.tasks.of[trials.trial]
        standard, stage = np.nan_to_num(standard), _stage(trials)
        earlier = np.nan_to_num(trials.previous(standard))
        self._shapes, courses, memories = [], [], []
        for number, enough in enumerate(crowd.tasks.enough):
            rows = known & ((task == number) | ~enough)
            self._shapes.append(np.quantile(standard[rows] if rows.any() else [0], _LEVELS))
            totals, counts = (np.bincount(stage[rows], w, _STAGES) for w in (standard[rows], None))
            courses.append(totals / (counts + 10))
            memories.append(standard[rows] @ earlier[rows] / (earlier[rows] @ earlier[rows] + 1))
        self._courses, self._memories = np.array(courses), np.clip(memories, -0.99, 0.99)

    def sample(self, trials: Segments, tasks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        drift, memory = rng.standard_normal(len(trials.trial)), self._memories[tasks]
        for rank in range(1, trials.lengths.max()):
            going = trials.lengths > rank
            rows, kept = trials.starts[going] + rank, memory[going]
            drift[rows] = kept * drift[rows - 1] + np.sqrt(1 - kept**2) * drift[rows]
        task = tasks[trials.trial]
        drift = _standardised(drift, trials) + self._courses[task, _stage(trials)]
        levels = _LEVELS[0] + np.ptp(_LEVELS) * special.ndtr(drift)
        for number, shape in enumerate(self._shapes):
            drift[task == number] = np.interp(levels[task == number], _LEVELS, shape)
        return _standardised(drift, trials) if self.measured else drift * np.nan


def _standardised(values: np.ndarray, trials: Segments) -> np.ndarray:
    return trials.centre(values) / (trials.std(values)[trials.trial] + 1e-9)


def _stage(trials: Segments) -> np.ndarray:
    return np.minimum(trials.doublings, _STAGES - 1)
