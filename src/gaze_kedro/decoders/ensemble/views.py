"""Where, when and how each trial looked, as maps that can be compared between trials."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.segments import Segments, gaze_spread, saccades
from gaze_kedro.scanpaths.table import in_batches, trial_starts
from gaze_kedro.scanpaths.timing import beginnings, elapsed, viewing_times

# Lengths are in units of the training trials' gaze spread.
_BLURS = {"fine": 0.1, "coarse": 0.25, "wide": 0.35}
_STEP_PER_BLUR, _MOST_CELLS_A_SIDE = 1.7, 32
_EARLY_FIXATIONS, _HEADINGS, _WINDOWS = 12, 4, 16
_PACE_LEVELS = (1 / 6, 1 / 2, 5 / 6)

Views = dict[str, np.ndarray]


class Cartographer:
    """Each view is a stack of blurred maps, which weigh a trial's fixations in different ways."""

    def fit(self, fixations: pd.DataFrame) -> Self:
        trials, spread = Segments.of(fixations), gaze_spread(fixations)
        low, high = np.quantile(fixations[["x", "y"]].to_numpy(float), [0.005, 0.995], axis=0)
        # Gaze that huddles, as on a fixation cross, would otherwise make every grid a fine one.
        least = (high - low).max() / _MOST_CELLS_A_SIDE / _STEP_PER_BLUR / _BLURS["fine"]
        self.blurs = {name: blur * max(spread, least) for name, blur in _BLURS.items()}
        self.grids = {
            name: [
                np.linspace(start, end, int((end - start) / blur / _STEP_PER_BLUR) + 2)
                for start, end in zip(low, high, strict=True)
            ]
            for name, blur in self.blurs.items()
        }
        self.paces = [
            np.nan_to_num(pd.Series(values).quantile(_PACE_LEVELS).to_numpy())
            for values in _paces(fixations, trials)
        ]
        self.horizon = float(np.median(viewing_times(fixations)))
        return self

    def transform(self, fixations: pd.DataFrame) -> Views:
        """A row per trial: square roots of shares, so that no one peak dominates."""
        count, done, views = len(trial_starts(fixations)), 0, {}
        for part in in_batches(fixations):
            for name, rows in self._views(part):
                if name not in views:
                    views[name] = np.empty((count, rows.shape[1]), np.float32)
                views[name][done : done + len(rows)] = rows
            done += len(rows)
        return views

    def _views(self, fixations: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
        trials = Segments.of(fixations)
        duration = fixations.reindex(columns=["duration"])["duration"].to_numpy(float)
        dwell = np.nan_to_num(duration / trials.mean(duration)[trials.trial], nan=1)
        progress = (trials.rank + 0.5) / trials.lengths[trials.trial]
        stages = [dwell, np.exp(-trials.rank / _EARLY_FIXATIONS), dwell * progress**2]
        direction = saccades(fixations, trials)[1]
        angles = np.arange(_HEADINGS)[:, None] * 2 * np.pi / _HEADINGS
        headings = np.maximum(np.cos(np.float32(direction - angles)), 0) ** 2
        paces = [
            np.interp(values, levels, peak)
            for values, levels in zip(_paces(fixations, trials), self.paces, strict=False)
            for peak in np.eye(len(levels))
        ]
        windows = _windows(fixations, trials, self.horizon)

        fine = root_shares(self._maps(fixations, trials, "fine", stages))
        coarse = self._maps(fixations, trials, "coarse", [*stages, *headings, *paces])
        by_stage, by_heading, by_pace = np.split(coarse, np.cumsum([len(stages), _HEADINGS]), 1)
        yield "dwell", fine[:, 0]
        yield "stages", _flat(fine[:, 1:])
        yield "outline", _flat(root_shares(by_stage))
        yield "moves", np.hstack([root_shares(_flat(maps)) for maps in (by_heading, by_pace)])
        by_window = self._maps(fixations, trials, "wide", list(windows))
        yield "moments", _flat(root_shares(by_window)) / _WINDOWS**0.5

    def _maps(
        self, fixations: pd.DataFrame, trials: Segments, grid: str, weights: list[np.ndarray]
    ) -> np.ndarray:
        """The shape is (trials, weights, cells)."""
        across, down = (
            bell((fixations[[axis]].to_numpy(np.float32) - np.float32(at)) ** 2, self.blurs[grid])
            for axis, at in zip("xy", self.grids[grid], strict=True)
        )
        stacked = np.nan_to_num(np.array(weights, np.float32))
        rows = map(slice, trials.starts, trials.starts + trials.lengths, strict=True)
        maps = np.array([(stacked[:, None, r] * across[r].T) @ down[r] for r in rows])
        return maps.reshape(trials.count, len(weights), -1)


def _windows(fixations: pd.DataFrame, trials: Segments, horizon: float) -> np.ndarray:
    """How long each fixation holds in each window of time.

    It holds until the next begins, so that lost data leaves no window empty.
    """
    start, last = beginnings(fixations), trials.rank + 1 == trials.lengths[trials.trial]
    end = np.where(last, elapsed(fixations), np.roll(start, -1))
    edges = np.linspace(0, horizon, _WINDOWS + 1, dtype=np.float32)[:, None]
    return np.diff(np.clip(edges, np.float32(start), np.float32(end)), axis=0)


def _paces(fixations: pd.DataFrame, trials: Segments) -> list[np.ndarray]:
    timed = [fixations["duration"].to_numpy(float)] if "duration" in fixations else []
    return [saccades(fixations, trials)[0], *timed]


def bell(squared_distance: np.ndarray, width: float) -> np.ndarray:
    # The floor keeps products clear of subnormal numbers, which are very slow.
    return np.exp(np.maximum(squared_distance * np.float32(-0.5 / width**2), -25))


def root_shares(counts: np.ndarray) -> np.ndarray:
    return np.sqrt(counts / (counts.sum(axis=-1, keepdims=True) + 1e-12))


def _flat(maps: np.ndarray) -> np.ndarray:
    return maps.reshape(len(maps), -1)
