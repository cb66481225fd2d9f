"""Where the eyes go: each saccade is modelled on a real one that began in a like situation.

Positions are complex numbers, in units of the study's gaze spread.
"""

from collections.abc import Iterator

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
_TINY = 1e-9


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
        candidates = self._trials.lengths[donors].sum(axis=1)
        order = np.argsort(candidates, kind="stable")
        batch_of = np.cumsum(candidates[order]) // _CANDIDATES_AT_ONCE
        for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
            batch = batch[np.argsort(-trials.lengths[batch], kind="stable")]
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
        last = np.zeros_like(place)
        yield place, source

        pool, cost = self._candidates(donors)
        origin, arrival, moment = self._position[pool], self._arrival[pool], self._moment[pool]
        departure, turn = self._departure[pool], self._turn[pool]
        for rank in range(1, lengths[0]):
            n = int((lengths > rank).sum())
            place, last, source = place[:n], last[:n], source[:n]
            now = ((rank - 1) / lengths[:n, None]).astype(np.float32)
            distance = np.abs(origin[:n] - place[:, None])
            distance += _LAST_SACCADE_WEIGHT * np.abs(arrival[:n] - last[:, None])
            distance += _MOMENT_WEIGHT * np.abs(moment[:n] - now)
            new_turn = (departure[:n] * _unit(last).conj()[:, None]).real
            total = cost[:n] + _DISTANCE_WEIGHT * np.log1p(distance / _DISTANCE_FLOOR)
            total += _TURN_WEIGHT * np.abs(new_turn - turn[:n])
            # Never the saccade that really came next, so no stretch of a real trial is replayed.
            total[pool[:n] == source[:, None]] += _FORBIDDEN
            total += np.log(rng.standard_exponential(total.shape, np.float32) + _TINY)
            chosen = np.arange(n), total.argmin(axis=1)
            cost[chosen] += _REUSE_COST
            source = np.minimum(pool[chosen] + 1, len(self._position) - 1)
            last = _bend(self._arrival[source], self._position[source] - place, rng)
            place = place + last
            yield place, source

    def _candidates(self, donors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Per new trial, the donors' fixations that a saccade left, padded at infinite cost."""
        saccades = Segments((self._trials.lengths[donors] - 1).ravel())
        owner, donor = np.divmod(saccades.trial, donors.shape[1])
        pools = Segments(np.bincount(owner, minlength=len(donors)))
        pool = np.zeros((len(donors), max(pools.lengths.max(), 1)), int)
        pool[owner, pools.rank] = self._trials.starts[donors[owner, donor]] + saccades.rank
        cost = np.full(pool.shape, np.inf, np.float32)
        cost[owner, pools.rank] = _OTHER_DONOR_COST * (donor > 0)
        return pool, cost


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
