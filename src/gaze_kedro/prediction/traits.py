"""A few numbers per trial that change when recordings are cut short, moved, mirrored or scaled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from gaze_kedro.scanpaths.segments import Segments, gaze_spread, saccades
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scanpaths.timing import viewing_times

_CELLS, _BLUR_CELLS, _STRAY_SHARE = 32, 0.8, 0.05


@dataclass(frozen=True)
class Trait:
    """A shift below `tolerance` is harmless, however sure it is. The words describe one above."""

    tolerance: float
    lower: str | None
    higher: str | None


# Sizes are logarithms, positions are in units of the gaze spread, and the rest are plain means.
TRAITS = {
    "length": Trait(0.45, "trials are much shorter", "trials are much longer"),
    "count": Trait(0.5, "trials have far fewer fixations", "trials have far more fixations"),
    "x": Trait(0.25, "gaze lies further left", "gaze lies further right"),
    "y": Trait(0.25, "gaze lies higher", "gaze lies lower"),
    "width": Trait(0.18, "gaze covers less width", "gaze covers more width"),
    "height": Trait(0.18, "gaze covers less height", "gaze covers more height"),
    "places": Trait(0.3, "gaze falls on other places", None),
    "horizontal": Trait(0.15, "more saccades are vertical", "more saccades are horizontal"),
    "rightward": Trait(0.1, "more saccades go left", "more saccades go right"),
    "downward": Trait(0.1, "more saccades go up", "more saccades go down"),
    "duration": Trait(0.4, "fixations are much shorter", "fixations are much longer"),
    "pupil": Trait(0.4, "pupils are much smaller", "pupils are much larger"),
}

# Each takes positions and the training area's centre, and undoes one mistake.
REPAIRS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "mirrored left to right": lambda xy, centre: xy + 2 * (centre - xy) * [1, 0],
    "turned upside down": lambda xy, centre: xy + 2 * (centre - xy) * [0, 1],
    "with x and y swapped": lambda xy, centre: xy[:, ::-1],
    "enlarged by a quarter": lambda xy, centre: xy * 1.25,
    "enlarged by half": lambda xy, centre: xy * 1.5,
    "shrunk by a quarter": lambda xy, centre: xy * 0.75,
}


@dataclass(frozen=True)
class Reference:
    """What training trials were like, for each group of them: a stimulus, or the whole study."""

    corner: np.ndarray
    cell: np.ndarray
    spread: float
    pupil_scale: float
    log_densities: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, fixations: pd.DataFrame, groups: np.ndarray, count: int) -> Reference:
        """`groups` numbers each trial's group, from 0 to below `count`."""
        low, high = np.quantile(fixations[["x", "y"]], [0.002, 0.998], axis=0)
        spread = gaze_spread(fixations)
        # A ring of cells around the area takes whatever falls outside it.
        cell = np.maximum(high - low, spread) / (_CELLS - 4)
        pupil = float(fixations["pupil"].abs().mean()) if "pupil" in fixations else 1.0
        densities = np.zeros((count, _CELLS, _CELLS), np.float32)
        blank = cls(low - 2 * cell, cell, spread, pupil, densities, np.zeros((count, len(TRAITS))))
        np.add.at(
            densities,
            blank._cells(
                fixations[["x", "y"]].to_numpy(float), groups[Segments.of(fixations).trial]
            ),
            1,
        )
        smooth = gaussian_filter(densities, (0, _BLUR_CELLS, _BLUR_CELLS))
        smooth /= np.maximum(smooth.sum(axis=(1, 2), keepdims=True), 1)
        densities[:] = np.log(smooth + _STRAY_SHARE / _CELLS**2)
        means = blank.deviations(fixations, groups).groupby(groups).mean()
        blank.means[:] = means.reindex(range(count))
        return blank

    def deviations(self, fixations: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
        """A row per trial: how far each trait is from its group's mean; NaN where it has none."""
        trials = Segments.of(fixations)
        x, y = fixations[["x", "y"]].to_numpy(float).T / self.spread
        direction = saccades(fixations, trials)[1]
        duration, pupil = fixations.reindex(columns=["duration", "pupil"]).to_numpy(float).T
        traits = {
            "length": np.log(viewing_times(fixations) + 0.01),
            "count": np.log(trials_of(fixations)["length"]),
            "x": trials.mean(x),
            "y": trials.mean(y),
            "width": np.log(trials.std(x) + 0.05),
            "height": np.log(trials.std(y) + 0.05),
            "places": self._fit(fixations[["x", "y"]].to_numpy(float), trials, groups),
            "horizontal": trials.mean(np.cos(2 * direction)),
            "rightward": trials.mean(np.cos(direction)),
            "downward": trials.mean(np.sin(direction)),
            "duration": trials.mean(np.log(duration)),
            "pupil": trials.mean(pupil / self.pupil_scale),
        }
        return pd.DataFrame(traits)[list(TRAITS)] - self.means[groups]

    def repair_gains(self, fixations: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
        """How much better each trial fits its group's density after each of the `REPAIRS`."""
        trials, positions = Segments.of(fixations), fixations[["x", "y"]].to_numpy(float)
        centre, as_it_is = (
            self.corner + self.cell * _CELLS / 2,
            self._fit(positions, trials, groups),
        )
        return pd.DataFrame(
            {
                name: self._fit(repair(positions, centre), trials, groups) - as_it_is
                for name, repair in REPAIRS.items()
            }
        )

    def _fit(self, positions: np.ndarray, trials: Segments, groups: np.ndarray) -> np.ndarray:
        return trials.mean(self.log_densities[self._cells(positions, groups[trials.trial])])

    def _cells(self, positions: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, ...]:
        cells = ((positions - self.corner) // self.cell).clip(0, _CELLS - 1)
        return (groups, *cells.astype(int).T)
