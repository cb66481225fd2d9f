"""The maps in an ensemble of decoder format 1, whose files name the class by this path."""

import numpy as np
import pandas as pd

from gaze_kedro.decoders.ensemble.views import bell, root_shares
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import in_batches

VIEWS = ("dwell", "early", "late", "transitions")
_REGION_BLUR, _EARLY_FIXATIONS = 0.15, 12


class GazeMaps:
    spread: float
    blurs: list[float]
    grids: list[list[np.ndarray]]
    regions: list[np.ndarray]

    def transform(self, fixations: pd.DataFrame, timed: bool) -> dict[str, np.ndarray]:
        parts = [self._views(part, timed) for part in in_batches(fixations)]
        return dict(zip(VIEWS, map(np.vstack, zip(*parts, strict=True)), strict=True))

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
                bell((positions[:, [i]] - np.float32(grid[i])) ** 2, blur) for i in (0, 1)
            )
            heat = np.array([(weights[:, None, r] * across[r].T) @ down[r] for r in rows])
            maps.append(root_shares(heat.reshape(trials.count, len(weights), -1)))
        moves = []
        for centres in self.regions:
            distances = sum((positions[:, [i]] - np.float32(centres[:, i])) ** 2 for i in (0, 1))
            member = bell(
                distances - np.min(distances, axis=1, keepdims=True), _REGION_BLUR * self.spread
            )
            member /= member.sum(axis=1, keepdims=True)
            moves.append(
                root_shares(np.array([(member[r][:-1].T @ member[r][1:]).ravel() for r in rows]))
            )
        return [*np.concatenate(maps, axis=2).swapaxes(0, 1), np.hstack(moves)]
