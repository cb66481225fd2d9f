"""Where the eyes go: each saccade is modelled on a real one that began in a like situation.

Positions are complex numbers, in units of the study's gaze spread.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaze_kedro.scanpaths.segments import Segments

# A candidate saccade's cost is minus the log of its chance. It grows with how far its start is
# from the eyes, from their last saccade and from this moment of the trial...
_DISTANCE_WEIGHT, _DISTANCE_FLOOR = 6.7, 0.05
_LAST_SACCADE_WEIGHT, _MOMENT_WEIGHT = 0.1, 0.3
# ...with how unlike its real turn the turn would be, and with each earlier use.
_TURN_WEIGHT, _REUSE_COST = 6.0, 5.0
_OTHER_DONOR_COST = 5.5
_FORBIDDEN = 1e4
# A saccade bends toward the real landing place by at most this share of its length. It bends
# less sideways and partly regains its length, which keeps directions and amplitudes true.
_PULL, _SIDEWAYS_PULL, _LENGTH_KEPT = 0.6, 0.5, 0.3
_MOTOR_NOISE, _START_NOISE = 0.01, 0.02
_CANDIDATES_AT_ONCE = 200_000
# A long trial borrows from one stretch of each donor at a time, so that its cost stays linear.
_STRETCH = 250
_TINY = 1e-9


@dataclass(frozen=True)
class _Candidates:
    """A row per new trial: the real fixations whose next saccade it may borrow, and their traits.

    `cost` is what each costs wherever the eyes are. Short rows are padded at infinite cost.
    """

    fixation: np.ndarray
    cost: np.ndarray
    position: np.ndarray
    arrival: np.ndarray
    moment: np.ndarray
    departure: np.ndarray
    turn: np.ndarray

    def first(self, count: int) -> _Candidates:
        return _Candidates(**{name: values[:count] for name, values in vars(self).items()})

    def cost_from(self, place: np.ndarray, last_saccade: np.ndarray, now: np.ndarray) -> np.ndarray:
        distance = np.abs(self.position - place[:, None])
        distance += _LAST_SACCADE_WEIGHT * np.abs(self.arrival - last_saccade[:, None])
        distance += _MOMENT_WEIGHT * np.abs(self.moment - now[:, None])
        new_turn = (self.departure * _unit(last_saccade).conj()[:, None]).real
        cost = self.cost + _DISTANCE_WEIGHT * np.log1p(distance / _DISTANCE_FLOOR)
        return cost + _TURN_WEIGHT * np.abs(new_turn - self.turn)


class Walker:
    def __init__(self, position: np.ndarray, trials: Segments) -> None:
        self._trials, self._position = trials, position.astype(np.complex64)
        self._arrival = np.where(trials.rank > 0, self._position - np.roll(self._position, 1), 0)
        heading = _unit(self._arrival)
        self._departure = np.roll(heading, -1)
        self._turn = (self._departure * heading.conj()).real
        self._moment = (trials.rank / trials.lengths[trials.trial]).astype(np.float32)

    def walk(
        self, donors: np.ndarray, trials: Segments, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each new fixation's position, and the real fixation that it was modelled on.

        A row of `donors` lists the real trials that a new trial learns from, the main one first.
        """
        position, source = np.empty(len(trials.trial), complex), np.empty(len(trials.trial), int)
        counts = np.minimum(self._trials.lengths[donors], _STRETCH + 1).sum(axis=1)
        for batch in _batches(counts, trials.lengths):
            steps = self._steps(donors[batch], trials.lengths[batch], rng)
            for rank, (places, sources) in enumerate(steps):
                rows = trials.starts[batch[: len(places)]] + rank
                position[rows], source[rows] = places, sources
        return position, source

    def _steps(
        self, donors: np.ndarray, lengths: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """All trials step together. They come longest first, so finished ones drop off the end."""
        opener = donors[np.arange(len(donors)), rng.integers(donors.shape[1], size=len(donors))]
        source = self._trials.starts[opener]
        place = self._position[source] + _START_NOISE * _noise(rng, len(source))
        last_saccade = np.zeros_like(place)
        yield place, source

        for rank in range(1, lengths[0]):
            going = int((lengths > rank).sum())
            if rank % _STRETCH == 1:
                middle = (rank + _STRETCH / 2) / lengths[:going]
                candidates = self._candidates(donors[:going], middle)
            candidates, place = candidates.first(going), place[:going]
            now = ((rank - 1) / lengths[:going]).astype(np.float32)
            cost = candidates.cost_from(place, last_saccade[:going], now)
            # Never the saccade that really came next, so no stretch of a real trial is replayed.
            cost[candidates.fixation == source[:going, None]] += _FORBIDDEN
            chosen = np.arange(going), _draw_by_cost(cost, rng)
            candidates.cost[chosen] += _REUSE_COST

            source = np.minimum(candidates.fixation[chosen] + 1, len(self._position) - 1)
            last_saccade = _bend(self._arrival[source], self._position[source] - place, rng)
            place = place + last_saccade
            yield place, source

    def _candidates(self, donors: np.ndarray, middle: np.ndarray) -> _Candidates:
        """`middle` is the share of a trial at which each row's stretches are centred."""
        available = self._trials.lengths[donors] - 1
        taken = np.minimum(available, _STRETCH)
        skipped = (middle[:, None] * available - taken / 2).astype(int).clip(0, available - taken)
        first, saccades = self._trials.starts[donors] + skipped, Segments(taken.ravel())
        row, donor = np.divmod(saccades.trial, donors.shape[1])
        rows = Segments(np.bincount(row, minlength=len(donors)))
        fixation = np.zeros((len(donors), max(rows.lengths.max(), 1)), int)
        fixation[row, rows.rank] = first[row, donor] + saccades.rank
        cost = np.full(fixation.shape, np.inf, np.float32)
        cost[row, rows.rank] = np.where(donor > 0, _OTHER_DONOR_COST, 0)
        return _Candidates(
            fixation,
            cost,
            position=self._position[fixation],
            arrival=self._arrival[fixation],
            moment=self._moment[fixation],
            departure=self._departure[fixation],
            turn=self._turn[fixation],
        )


def _batches(candidate_counts: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """New trials with like numbers of candidates, so that little is padding; longest first."""
    order = np.argsort(candidate_counts, kind="stable")
    batch_of = np.cumsum(candidate_counts[order]) // _CANDIDATES_AT_ONCE
    for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
        yield batch[np.argsort(-lengths[batch], kind="stable")]


def _draw_by_cost(cost: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A column per row, with a chance in proportion to exp(-cost): the Gumbel-max trick."""
    return (cost + np.log(rng.standard_exponential(cost.shape, np.float32) + _TINY)).argmin(axis=1)


def _bend(saccade: np.ndarray, to_landing: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length, heading, miss = np.abs(saccade), _unit(saccade), to_landing - saccade
    along = heading * (miss * heading.conj()).real
    pull = np.minimum(1, _PULL * length / (np.abs(miss) + _TINY))
    bent = saccade + pull * (along + _SIDEWAYS_PULL * (miss - along))
    bent += _MOTOR_NOISE * length * _noise(rng, len(saccade))
    return bent * ((length + _TINY) / (np.abs(bent) + _TINY)) ** _LENGTH_KEPT


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.abs(vectors) + _TINY)


def _noise(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.standard_normal(2 * count, np.float32).view(np.complex64)
