"""Durations and pupil size: a trial's level and spread, and a drift around them."""

import numpy as np

from gaze_kedro.scanpaths.segments import Segments, divide

# How far a value may move to one that occurred, in typical within-trial standard deviations.
_SNAP_REACH = 0.12


class Series:
    """A time course plus a first-order autoregression, driven by real fixations' residuals."""

    def __init__(self, values: np.ndarray, trials: Segments, smooth: bool) -> None:
        """Pupil size is `smooth`. Durations are not: they are skewed, and come in clock ticks."""
        self._trials, self._occurred = trials, np.sort(values[~np.isnan(values)])
        values = values if smooth else np.log(values)
        self._scaled = np.sort(values[~np.isnan(values)])
        self.level, self.spread = trials.mean(values), trials.std(values)
        standard = np.nan_to_num(divide(trials.centre(values), self.spread[trials.trial]))
        self._shapes = standard[np.lexsort((standard, trials.trial))]
        stage = trials.doublings
        self._course = np.bincount(stage, standard) / np.bincount(stage)
        drift = standard - self._course[stage]
        earlier = np.nan_to_num(trials.previous(drift))
        self._memory = float(drift @ earlier / max(earlier @ earlier, 1e-9))
        self._residual = drift - self._memory * earlier
        self._reach = 0.0 if smooth else _SNAP_REACH * np.nanmedian(self.spread)
        if smooth:
            # Centring each trial hides part of a slow drift (Kendall's bias); put that back.
            self._memory = min(self._memory + (1 + 3 * self._memory) / trials.lengths.mean(), 1)

    def sample(
        self,
        trials: Segments,
        source: np.ndarray,
        donor: np.ndarray,
        habits: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """`source` is per fixation; `donor` and `habits` (level, spread) are per trial."""
        drift = self._residual[source]
        for rank in range(1, trials.lengths.max()):
            rows = trials.starts[trials.lengths > rank] + rank
            drift[rows] += self._memory * drift[rows - 1]
        drift += self._course[np.minimum(trials.doublings, len(self._course) - 1)]

        # The drift decides the order of the values, and the donor their distribution's shape.
        quantile = np.empty(len(drift))
        quantile[np.lexsort((drift, trials.trial))] = trials.rank + rng.random(len(drift))
        stretch = (self._trials.lengths[donor] / trials.lengths)[trials.trial]
        first = self._trials.starts[donor][trials.trial]
        level, spread = habits[trials.trial].T
        return self._snap(
            level + spread * self._shapes[first + (quantile * stretch).astype(int)], rng
        )

    def _snap(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Move to a nearby value that occurred, which keeps the tracker's range and resolution."""
        if not len(self._occurred):
            return values
        reach = self._reach
        low, high = (np.searchsorted(self._scaled, values + edge) for edge in (-reach, reach))
        chosen = np.minimum(rng.integers(low, np.maximum(high, low + 1)), len(self._occurred) - 1)
        return np.where(np.isnan(values), np.nan, self._occurred[chosen])
