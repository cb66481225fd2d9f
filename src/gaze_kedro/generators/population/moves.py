"""The kinds of saccade that people make, and a walk that mixes them as a trial's habits say."""

import numpy as np

from gaze_kedro.generators.population.crowd import Crowd
from gaze_kedro.generators.population.places import Places, stage_of
from gaze_kedro.scanpaths.segments import Segments

_SIZE_LEVELS, _HEADINGS = (0.2, 0.4, 0.6, 0.78, 0.9, 0.955), 4
KINDS = (len(_SIZE_LEVELS) + 1) * _HEADINGS
_EXAMPLES, _JITTER_SD, _LONGEST = 512, 0.06, 0.998
# How hard a trial is pulled back when a kind runs ahead of its share, or behind.
_FEEDBACK = 0.8
_OFF_THE_MAP = 30
_KIND_CORRECTION, _SEQUENCE_CORRECTION = 1.5, 0.8


class Moves:
    """A kind is a band of sizes in one of four directions. Positions are complex."""

    def __init__(
        self, position: np.ndarray, trials: Segments, crowd: Crowd, rng: np.random.Generator
    ) -> None:
        saccade, moved = position - np.roll(position, 1), trials.rank > 0
        sizes = np.abs(saccade[moved]) if moved.any() else np.zeros(1)
        *self._edges, longest = np.quantile(sizes, [*_SIZE_LEVELS, _LONGEST])
        kind, self._task_count = self._kinds(position), crowd.tasks.count
        self.shares = trials.shares(np.where(moved, kind, np.nan), KINDS)

        task, usable = crowd.tasks.of[trials.trial], moved & (np.abs(saccade) <= longest)
        self._examples = np.zeros((self._task_count, KINDS, _EXAMPLES), np.complex64)
        for each in np.unique(kind[usable]):
            rows = np.flatnonzero(usable & (kind == each))
            for number, enough in enumerate(crowd.tasks.enough):
                own = rows[task[rows] == number]
                source = own if enough and len(own) > _EXAMPLES / 10 else rows
                self._examples[number, each] = saccade[rng.choice(source, _EXAMPLES)]
        pairs = self._pairs(position, trials, crowd.tasks.of)
        pairs[~crowd.tasks.enough] = pairs.sum(axis=0)
        self._real_lift = _log_lift(pairs)
        self._leaning = self._real_lift.astype(np.float32)

    def correct(
        self, position: np.ndarray, trials: Segments, tasks: np.ndarray, shares: np.ndarray
    ) -> None:
        """The maps favour saccades that stay put or turn back. A trial walk shows by how much."""
        pairs = self._pairs(position, trials, tasks)
        wanted = (np.eye(self._task_count)[tasks].T * (trials.lengths - 1)) @ shares
        self._leaning += _KIND_CORRECTION * np.log((wanted + 5) / (pairs.sum(axis=1) + 5))[:, None]
        self._leaning += _SEQUENCE_CORRECTION * (self._real_lift - _log_lift(pairs))

    def walk(
        self,
        places: Places,
        cells: np.ndarray,
        shares: np.ndarray,
        trials: Segments,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """At each step one saccade of every kind is tried, and the maps choose among them."""
        order = np.argsort(-trials.lengths, kind="stable")
        cells, shares, lengths = cells[order], np.float32(shares[order]), trials.lengths[order]
        tasks, starts = cells % self._task_count, trials.starts[order]
        first_example = (tasks[:, None] * KINDS + np.arange(KINDS)) * _EXAMPLES
        position, place = np.empty(len(trials.trial), complex), places.starts(trials.count, rng)
        position[starts] = place
        liking, last = np.log(shares + 1e-6), np.full(trials.count, KINDS)
        for rank in range(1, lengths[0]):
            going = np.arange(count := int((lengths > rank).sum()))
            saccades = self._examples.take(
                first_example[:count] + rng.integers(_EXAMPLES, size=(count, 1))
            )
            landings = np.complex64(place[:count, None]) + saccades
            squares = places.squares(landings)
            appeal = places.appeal(cells[:count], stage_of(rank, lengths[:count]), squares)
            appeal[squares < 0] = -_OFF_THE_MAP - places.distance_from_middle(landings[squares < 0])
            appeal += liking[:count] + self._leaning[tasks[:count], last[:count]]
            luck = np.log(rng.standard_exponential(appeal.shape, np.float32) + 1e-12)
            last = (appeal - luck).argmax(axis=1)

            liking[:count] += _FEEDBACK * shares[:count]
            liking[going, last] -= _FEEDBACK
            chosen, (wider, taller) = (
                saccades[going, last],
                rng.lognormal(0, _JITTER_SD, (2, count)),
            )
            place = place[:count] + wider * chosen.real + 1j * taller * chosen.imag
            position[starts[:count] + rank] = place
        return position

    def _kinds(self, position: np.ndarray) -> np.ndarray:
        saccade = position - np.roll(position, 1)
        heading = np.round(np.angle(saccade) * _HEADINGS / (2 * np.pi)).astype(int) % _HEADINGS
        return np.digitize(np.abs(saccade), self._edges) * _HEADINGS + heading

    def _pairs(self, position: np.ndarray, trials: Segments, tasks: np.ndarray) -> np.ndarray:
        """For each task, how often each kind follows each other, or opens a trial."""
        kind, shape = self._kinds(position), (self._task_count, KINDS + 1, KINDS)
        last = np.where(trials.rank > 1, np.roll(kind, 1), KINDS)
        pairs = np.ravel_multi_index((tasks[trials.trial], last, kind), shape)
        return np.bincount(pairs[trials.rank > 0], minlength=np.prod(shape)).reshape(shape)


def _log_lift(pairs: np.ndarray) -> np.ndarray:
    """How much likelier each pair is than its two kinds alone would make it."""
    expected = pairs.sum(axis=2, keepdims=True) * pairs.sum(axis=1, keepdims=True)
    return np.log((pairs + 4) / (expected / (pairs.sum(axis=(1, 2), keepdims=True) + 1e-9) + 4))
