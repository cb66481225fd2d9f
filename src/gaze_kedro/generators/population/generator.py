"""Draw a new observer's habits from the population's, and walk them over the population's maps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gaze_kedro.generators.base import FEWEST_IN_A_GROUP
from gaze_kedro.generators.population.crowd import Crowd
from gaze_kedro.generators.population.habits import Habits
from gaze_kedro.generators.population.moves import KINDS, Moves
from gaze_kedro.generators.population.places import Places
from gaze_kedro.generators.population.series import Series
from gaze_kedro.scanpaths.segments import Segments, gaze_spread
from gaze_kedro.scanpaths.table import measures_of, trials_of

# Per unit of blur: the people that it takes to trust a group's own means, or correlations, halfway.
_DOUBT_OF_MEANS, _DOUBT_OF_CORRELATIONS = 30, 60
# The share of a trial's displacement that is its observer's calibration, not where they looked.
_OFFSET_SHARE = 0.5
_TRIAL_WALKS, _LONGEST_TRIAL_WALK, _FIXATIONS_A_WALK = 4, 400, 12_000


class PopulationGenerator:
    """No trial descends from one real trial or one person.

    `blur` is in units of the study's gaze spread. It widens the maps, and draws each stimulus
    toward the study. A task or stimulus with fewer than `fewest_people` has no model of its own.
    """

    def __init__(self, blur: float = 0.1, fewest_people: int = FEWEST_IN_A_GROUP) -> None:
        if blur <= 0:
            raise TypeError("blur must be above zero")
        self.blur, self.fewest_people = blur, fewest_people

    def fit(self, fixations: pd.DataFrame, seed: int) -> None:
        trials, self._spread = Segments.of(fixations), gaze_spread(fixations)
        crowd = Crowd(trials_of(fixations), self.fewest_people, _DOUBT_OF_MEANS * self.blur)
        self._tasks, self._design = crowd.task_names, crowd.design()
        self._stimuli = crowd.stimulus_names if "stimulus" in fixations else None
        x, y = fixations[["x", "y"]].to_numpy(float).T / self._spread
        self._places = Places(x + 1j * y, trials, crowd, self.blur)
        self._moves = Moves(x + 1j * y, trials, crowd, rng := np.random.default_rng(seed))

        values = {name: fixations[name].to_numpy(float) for name in measures_of(fixations)[2:]}
        self._series = {
            name: Series(np.log(column) if name == "duration" else column, trials, crowd)
            for name, column in values.items()
        }
        traits = [np.sqrt(self._moves.shares), np.log(trials.lengths), *map(trials.mean, (x, y))]
        for series in self._series.values():
            traits += [series.level, np.sqrt(series.spread)]
        self._habits = Habits(np.column_stack(traits), crowd, _DOUBT_OF_CORRELATIONS * self.blur)
        length = int(np.clip(np.median(trials.lengths), 2, _LONGEST_TRIAL_WALK))
        for _ in range(_TRIAL_WALKS):
            self._correct_by_a_trial_walk(length, rng)

    def sample(self, trials_per_task: Mapping[str, int], seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        cells, shares, traits, offsets = self._observers(trials_per_task, rng)
        stimuli, tasks = np.divmod(cells, len(self._tasks))
        trials = Segments(np.exp(traits[:, 0]).round().clip(1).astype(int))
        position = (
            self._moves.walk(self._places, cells, shares, trials, rng) + offsets[trials.trial]
        )
        table = pd.DataFrame({"trial": trials.trial, "task": self._tasks[tasks[trials.trial]]})
        # In single precision, an axis that never varies has no rounding noise.
        table[["x", "y"]] = np.float32(self._spread * np.c_[position.real, position.imag])
        if self._stimuli is not None:
            table["stimulus"] = self._stimuli[stimuli[trials.trial]]
        for index, (name, series) in enumerate(self._series.items()):
            level, root = traits[trials.trial, 3 + 2 * index : 5 + 2 * index].T
            values = level + root**2 * series.sample(trials, tasks, rng)
            table[name] = np.exp(values) if name == "duration" else values
        return table

    def _correct_by_a_trial_walk(self, length: int, rng: np.random.Generator) -> None:
        count = -(-_FIXATIONS_A_WALK // (length * len(self._tasks)))
        cells, shares, *_ = self._observers(dict.fromkeys(self._tasks, count), rng)
        trials = Segments(np.full(len(cells), length))
        position = self._moves.walk(self._places, cells, shares, trials, rng)
        self._moves.correct(position, trials, cells % len(self._tasks), shares)
        self._places.correct(position, trials)

    def _observers(
        self, trials_per_task: Mapping[str, int], rng: np.random.Generator
    ) -> tuple[np.ndarray, ...]:
        """Each new trial's cell, shares of the kinds of saccade, other traits and offset."""
        numbers, counts = self._tasks.get_indexer(list(trials_per_task)), trials_per_task.values()
        tasks = np.repeat(numbers, list(counts))
        stimuli = [_dealt(self._design[:, n], k, rng) for n, k in zip(numbers, counts, strict=True)]
        cells = np.concatenate(stimuli) * len(self._tasks) + tasks
        deviations = self._habits.deviations(tasks, rng)
        roots, traits = np.hsplit(self._habits.means[cells] + deviations, [KINDS])
        shares = roots**2 / ((roots**2).sum(axis=1, keepdims=True) + 1e-12)
        return cells, shares, traits, _OFFSET_SHARE * deviations[:, KINDS + 1 : KINDS + 3] @ [1, 1j]


def _dealt(shares: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Numbers in those shares as exactly as `count` allows, in a random order."""
    spots = (rng.permutation(count) + rng.random()) / count
    return np.searchsorted(np.cumsum(shares), spots).clip(max=len(shares) - 1)
