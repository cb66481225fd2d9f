"""Find the target's colours from the sticks, and make random palettes that spare them."""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import gaussian_filter

from gaze_kedro.flight.learning.batches import is_advancing
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.gaze_sources import point_of_yaw
from gaze_kedro.flight.rules import YAW

_SHADES = 16
_CUBE, CELLS = (_SHADES,) * 3, _SHADES**3
CELL_COLOURS = 16 * np.indices(_CUBE).reshape(3, -1).T + 8
_PALETTES, _KNOTS, _SHIFT_SD = 1024, 4, 64
# A colour starts to be the target's, and is so fully, at these multiples of its share of the view.
_LIFTS = (8, 20)
_SURVEYED_FRAMES, _TURN_REACH = 2500, 1 / 56


def colour_cells(pixels: np.ndarray) -> np.ndarray:
    """Each RGB pixel's place in the colour cube."""
    red, green, blue = np.moveaxis(pixels >> 4, -1, 0)
    return (red.astype(np.uint16) << 8) | (green << 4) | blue


def shares_of_view(data: TrainingSet) -> np.ndarray:
    rows = data.labels.index[:: len(data.labels) // _SURVEYED_FRAMES + 1]
    return _shares(colour_cells(data.frames(np.array([row]))) for row in rows)


def shares_near(
    data: TrainingSet, rows: np.ndarray, points: np.ndarray, reach: float
) -> np.ndarray:
    """The same within `reach` of a point in each row's frame, both in frame widths."""
    half, step = round(reach * data.size), len(rows) // _SURVEYED_FRAMES + 1
    corners = np.clip(points[::step] * data.size, half, data.size - 1 - half).astype(int) - half
    return _shares(
        colour_cells(data.frames(np.array([row]))[0, y : y + 2 * half + 1, x : x + 2 * half + 1])
        for row, (x, y) in zip(rows[::step], corners, strict=True)
    )


def target_colours(data: TrainingSet, in_view: np.ndarray) -> np.ndarray:
    """For each cell of the cube, from 0 (background) to 1 (the pilot's target).

    The target's colours lie where the pilot turns to far more often than they fill the view.
    """
    controls = data.controls()
    chosen = is_advancing(controls)
    rows, points = data.labels.index[chosen].to_numpy(), point_of_yaw(controls[chosen, YAW])
    ahead = shares_near(data, rows, points, _TURN_REACH)
    turned_to, seen = (
        gaussian_filter(each.reshape(_CUBE), 0.7).ravel() for each in (ahead, in_view)
    )
    return np.interp(turned_to / (seen + 1e-5), _LIFTS, (0, 1))


def _shares(pictures: Iterable[np.ndarray]) -> np.ndarray:
    counts = sum(
        (np.bincount(cells.ravel(), minlength=CELLS) for cells in pictures), np.zeros(CELLS)
    )
    return counts / max(counts.sum(), 1)


class Palettes:
    """Each is a smooth random shift of the colour cube, but for what is `spared`."""

    def __init__(self, spared: np.ndarray, share: float, rng: np.random.Generator) -> None:
        between = np.linspace(0, _KNOTS - 1, _SHADES)[:, None] - np.arange(_KNOTS)
        spread = np.maximum(1 - np.abs(between), 0)
        knots = rng.normal(0, _SHIFT_SD, (_PALETTES, *[_KNOTS] * 3, 3))
        knots *= np.sqrt(rng.random((_PALETTES, 1, 1, 1, 1)))
        knots[round(_PALETTES * share) :] = 0
        shifts = np.einsum("nijkc,ri,gj,bk->nrgbc", knots, spread, spread, spread, optimize=True)
        shifts *= 1 - spared.reshape(*_CUBE, 1)
        self._shifts, self._rng = shifts.astype(np.int16).reshape(-1, 3), rng

    def repaint(self, stacks: np.ndarray) -> np.ndarray:
        """The levels may leave 0 to 255."""
        palettes = self._rng.integers(_PALETTES, size=(len(stacks), 1, 1, 1))
        return np.take(self._shifts, palettes * CELLS + colour_cells(stacks), axis=0) + stacks
