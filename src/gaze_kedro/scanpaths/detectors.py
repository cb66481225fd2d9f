"""pymovements' detectors, each giving the first and last sample of every fixation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from gaze_kedro.scanpaths.segments import Segments, radius_of

_SPEED_WINDOW_MS = 12
_THRESHOLD_DEGREES_PER_S = 30
# Tracker noise exceeds 3.5 times its median speed about once in 5,000 samples.
_NOISE_MULTIPLE = 3.5
# Fast saccades reach about 250°/s, so this share of their speed is about 30°/s.
_SHARE_OF_FAST_SACCADE = 0.12
# A fixation's width plus height: in degrees, in typical steps, and as shares of the gaze spread.
_DISPERSION_DEGREES, _DISPERSION_STEPS, _DISPERSION_SHARES = 1.5, 5, (0.25, 0.75)
_ENGBERT_FACTOR = 6

Bounds = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Gaze:
    """One participant's valid samples, in unbroken `runs`, `interval` ms apart."""

    positions: np.ndarray
    runs: Segments
    interval: float
    units_per_degree: float | None

    @property
    def lag(self) -> int:
        return max(1, round(_SPEED_WINDOW_MS / self.interval))

    @cached_property
    def velocity(self) -> np.ndarray:
        """Smoothed, per second; NaN at the start of each run."""
        smooth = uniform_filter1d(self.positions, self.lag, axis=0)
        steps = np.column_stack([self.runs.step(axis, self.lag) for axis in smooth.T])
        return steps * 1000 / (self.lag * self.interval)


def _ivt(gaze: Gaze, threshold: float | None, shortest: float) -> Bounds:
    speed = np.hypot(*gaze.velocity.T)
    speed = speed[np.isfinite(speed)]
    if threshold:
        threshold *= gaze.units_per_degree or 1
    elif len(speed):
        noise = max(_NOISE_MULTIPLE * float(np.median(speed)), 1e-6)
        moving = speed[speed > noise]
        fast = _SHARE_OF_FAST_SACCADE * float(np.quantile(moving, 0.9)) if len(moving) else 0
        known = gaze.units_per_degree
        threshold = max(noise, _THRESHOLD_DEGREES_PER_S * known if known else fast)
    return _slower_than(gaze, gaze.velocity, threshold or 1, shortest)


def _microsaccades(gaze: Gaze, factor: float | None, shortest: float) -> Bounds:
    from pymovements.events import microsaccades

    # Gaze without any noise would give a threshold of zero.
    noise = np.nan_to_num(np.nanmedian(np.abs(gaze.velocity), axis=0)) / 0.6745 + 1e-6
    saccades = microsaccades(
        gaze.velocity,
        minimum_duration=0,
        threshold=noise,
        threshold_factor=factor or _ENGBERT_FACTOR,
    )
    return _where_still(gaze, ~_within(saccades, len(gaze.velocity)), shortest)


def _ihmm(gaze: Gaze, _: float | None, shortest: float) -> Bounds:
    from pymovements.events import ihmm

    known = np.isfinite(gaze.velocity[:, 0])
    still = np.zeros(len(known), bool)
    if known.sum() > 1:
        events = ihmm(gaze.velocity[known], minimum_duration=1, reestimation=True)
        still[known] = _within(events, int(known.sum()))
    return _where_still(gaze, still, shortest)


def _idt(gaze: Gaze, threshold: float | None, shortest: float) -> Bounds:
    from pymovements.events import idt

    threshold = threshold * (gaze.units_per_degree or 1) if threshold else _dispersion(gaze)
    # Moving every other run far away ends each fixation with its run.
    apart = gaze.positions + (gaze.runs.trial % 2)[:, None] * 1e7 * threshold
    # pymovements spends the sample that ends a fixation. At a low rate that is much of the next
    # one, so each is given twice, and a far one closes the last fixation.
    doubled = np.vstack([np.repeat(apart, 2, axis=0), np.full((1, 2), -1e8 * threshold)])
    fewest = max(2, round(shortest / gaze.interval))
    events = idt(doubled, minimum_duration=2 * fewest - 1, dispersion_threshold=threshold).frame
    first, ended = (events[name].to_numpy().astype(int) for name in ("onset", "offset"))
    return first // 2, (ended - 1) // 2


def _dispersion(gaze: Gaze) -> float:
    moves = np.hypot(*(gaze.runs.step(axis) for axis in gaze.positions.T))
    noise = _DISPERSION_STEPS * np.median(np.nan_to_num(moves))
    least, most = np.multiply(_DISPERSION_SHARES, radius_of(gaze.positions))
    if gaze.units_per_degree:
        least = _DISPERSION_DEGREES * gaze.units_per_degree
    return float(max(min(noise, most), least, 1e-6))


def _within(events: Any, count: int) -> np.ndarray:
    edges = np.zeros(count + 1, int)
    np.add.at(edges, events.frame["onset"].to_numpy().astype(int), 1)
    np.add.at(edges, events.frame["offset"].to_numpy().astype(int) + 1, -1)
    return np.cumsum(edges[:-1]) > 0


def _where_still(gaze: Gaze, still: np.ndarray, shortest: float) -> Bounds:
    return _slower_than(gaze, gaze.velocity * 0 + ~still[:, None], 0.5, shortest)


def _slower_than(gaze: Gaze, velocity: np.ndarray, threshold: float, shortest: float) -> Bounds:
    from pymovements.events import ivt

    fewest = max(1, round(shortest / gaze.interval) - gaze.lag - 1)
    events = ivt(velocity, minimum_duration=fewest, velocity_threshold=threshold).frame
    # A speed looks `lag` samples back, so the eye was already still that much earlier.
    first = events["onset"].to_numpy().astype(int) - gaze.lag
    last = events["offset"].to_numpy().astype(int)
    first[1:] = np.maximum(first[1:], last[:-1] + 1)
    return first, last


DETECTORS: dict[str, tuple[str, Callable[[Gaze, float | None, float], Bounds]]] = {
    "ivt": ("velocity (I-VT)", _ivt),
    "idt": ("dispersion (I-DT)", _idt),
    "microsaccades": ("the pauses between Engbert and Kliegl's saccades", _microsaccades),
    "ihmm": ("a hidden Markov model (I-HMM)", _ihmm),
}
