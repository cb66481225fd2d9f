"""Where each trial looked and moved, as vectors that can be compared between trials."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from gaze_kedro.scanpaths.segments import Segments, gaze_spread
from gaze_kedro.scanpaths.table import in_batches, trial_starts

VIEWS = ("dwell", "early", "late", "transitions")
# Lengths are in units of the gaze spread of the trials that the maps were fitted on.
_BLURS, _REGION_BLUR = (0.1, 0.25), 0.15
_MOST_CELLS_A_SIDE = 40
_REGION_COUNTS, _REGION_SAMPLE = (12, 30), 3000
_EARLY_FIXATIONS = 12


class GazeMaps:
    """Grids and regions fitted to one stimulus, or to a whole study."""

    def fit(self, fixations: pd.DataFrame, seed: int) -> Self:
        positions = fixations[["x", "y"]].to_numpy(float)
        self.spread = gaze_spread(fixations)
        low, high = np.quantile(positions, [0.005, 0.995], axis=0)
        self.blurs = [
            max(b * self.spread, (high - low).max() / _MOST_CELLS_A_SIDE / 2) for b in _BLURS
        ]
        self.grids = [
            [
                np.linspace(start, end, min(int((end - start) / blur) + 2, _MOST_CELLS_A_SIDE))
                for start, end in zip(low, high, strict=True)
            ]
            for blur in self.blurs
        ]
        sample = np.unique(
            np.random.default_rng(seed).permutation(positions)[:_REGION_SAMPLE], axis=0
        )
        self.regions = [
            KMeans(min(count, len(sample)), init="random", n_init=1, max_iter=15, random_state=seed)
            .fit(sample)
            .cluster_centers_
            for count in _REGION_COUNTS
        ]
        return self

    def transform(self, fixations: pd.DataFrame, timed: bool) -> dict[str, np.ndarray]:
        """A row per trial for each view: square roots of shares, so that no one peak dominates."""
        count, done, views = len(trial_starts(fixations)), 0, {}
        for part in in_batches(fixations):
            for name, rows in zip(VIEWS, self._views(part, timed), strict=True):
                if name not in views:
                    views[name] = np.empty((count, rows.shape[1]), rows.dtype)
                views[name][done : done + len(rows)] = rows
            done += len(rows)
        return views

    def _views(self, fixations: pd.DataFrame, timed: bool) -> list[np.ndarray]:
        trials, positions = Segments.of(fixations), fixations[["x", "y"]].to_numpy(np.float32)
        dwell = np.ones(len(positions))
        if timed:
            duration = fixations["duration"].to_numpy(float)
            dwell = np.nan_to_num(duration / trials.mean(duration)[trials.trial], nan=1)
        progress = (trials.rank + 0.5) / trials.lengths[trials.trial]
        weights = np.array(
            [dwell, np.exp(-trials.rank / _EARLY_FIXATIONS), dwell * progress**2], np.float32
        )
        rows = [
            slice(start, start + n) for start, n in zip(trials.starts, trials.lengths, strict=True)
        ]

        maps = []
        for blur, grid in zip(self.blurs, self.grids, strict=True):
            across, down = (
                _bell((positions[:, [i]] - np.float32(grid[i])) ** 2, blur) for i in (0, 1)
            )
            heat = np.array([(weights[:, None, r] * across[r].T) @ down[r] for r in rows])
            maps.append(_root_shares(heat.reshape(trials.count, len(weights), -1)))
        moves = []
        for centres in self.regions:
            distances = sum((positions[:, [i]] - np.float32(centres[:, i])) ** 2 for i in (0, 1))
            member = _bell(
                distances - np.min(distances, axis=1, keepdims=True), _REGION_BLUR * self.spread
            )
            member /= member.sum(axis=1, keepdims=True)
            moves.append(
                _root_shares(np.array([(member[r][:-1].T @ member[r][1:]).ravel() for r in rows]))
            )
        return [*np.concatenate(maps, axis=2).swapaxes(0, 1), np.hstack(moves)]


def _bell(squared_distance: np.ndarray, width: float) -> np.ndarray:
    # The floor keeps products clear of subnormal numbers, which are very slow.
    return np.exp(np.maximum(squared_distance * np.float32(-0.5 / width**2), -25))


def _root_shares(counts: np.ndarray) -> np.ndarray:
    return np.sqrt(counts / (counts.sum(axis=-1, keepdims=True) + 1e-12))
