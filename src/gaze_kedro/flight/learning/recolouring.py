"""Repaint training frames at random, so that a policy relies on shapes, not one scene's paint.

Colours that draw the gaze far beyond their share of the view mark the target, and are kept.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet

_SHADES = 16
_CUBE = (_SHADES,) * 3
_PALETTES, _KNOTS, _SHIFT_SD, _REPAINTED_SHARE = 1024, 4, 64, 0.8
# A colour starts to be kept, and is kept fully, at these multiples of its share of the view.
_LIFTS = (8, 20)
_SURVEYED_FRAMES = 2500
_HIDDEN_SHARE, _LARGEST_HIDDEN_AREA, _STRIPES = 0.25, 0.012, 28


def colour_cells(pixels: np.ndarray) -> np.ndarray:
    """Each RGB pixel's place in the colour cube."""
    red, green, blue = np.moveaxis(pixels >> 4, -1, 0)
    return (red.astype(np.uint16) << 8) | (green << 4) | blue


def target_colours(data: TrainingSet) -> np.ndarray:
    """For each cell of the colour cube, from 0 (background) to 1 (the pilot's target)."""
    gaze = data.labels[GAZE].dropna()
    gaze = gaze.iloc[:: len(gaze) // _SURVEYED_FRAMES + 1]
    counts, reach = np.zeros((2, _SHADES**3)), data.size // 56
    for index, point in zip(gaze.index, gaze.to_numpy(), strict=True):
        [cells] = colour_cells(data.frames(np.array([index])))
        x, y = np.clip(point * data.size, reach, data.size - 1 - reach).astype(int)
        fovea = cells[y - reach : y + reach + 1, x - reach : x + reach + 1]
        counts += [np.bincount(part.ravel(), minlength=_SHADES**3) for part in (fovea, cells)]
    looked_at, in_view = (
        gaussian_filter((c / max(c.sum(), 1)).reshape(_CUBE), 0.7) for c in counts
    )
    return np.interp(looked_at / (in_view + 1e-5), _LIFTS, (0, 1)).ravel()


class Recolouring:
    def __init__(self, data: TrainingSet, use_gaze: bool, rng: np.random.Generator) -> None:
        self._rng = rng
        self._target = target_colours(data) if use_gaze else np.zeros(_SHADES**3)
        # A palette is a smooth random shift of the colour cube.
        between = np.linspace(0, _KNOTS - 1, _SHADES)[:, None] - np.arange(_KNOTS)
        spread = np.maximum(1 - np.abs(between), 0)
        knots = rng.normal(0, _SHIFT_SD, (_PALETTES, *[_KNOTS] * 3, 3))
        knots *= np.sqrt(rng.random((_PALETTES, 1, 1, 1, 1)))
        knots[round(_PALETTES * _REPAINTED_SHARE) :] = 0
        shifts = np.einsum("nijkc,ri,gj,bk->nrgbc", knots, spread, spread, spread, optimize=True)
        shifts *= 1 - self._target.reshape(*_CUBE, 1)
        self._shifts = shifts.astype(np.int16).reshape(-1, 3)

    def hide_targets(self, frames: np.ndarray, eligible: np.ndarray) -> np.ndarray:
        """Cover a distant target with stripes of background, as trunks do. Says in which frames."""
        hidden = eligible & (self._rng.random(len(frames)) < _HIDDEN_SHARE) & self._target.any()
        size = frames.shape[1]
        for index in np.flatnonzero(hidden):
            frame = frames[index]
            stripes = self._rng.random(_STRIPES) < self._rng.uniform(0.5, 1.3)
            covered = (self._target[colour_cells(frame)] > 0.5) & stripes.repeat(size // _STRIPES)
            if covered.mean() < _LARGEST_HIDDEN_AREA:
                shift = self._rng.integers(size // 8, size - size // 8)
                frame[covered] = np.roll(frame, shift, axis=1)[covered]
        return hidden

    def repaint(self, frames: np.ndarray) -> np.ndarray:
        """The levels may leave 0 to 255."""
        palettes = self._rng.integers(_PALETTES, size=(len(frames), 1, 1))
        return np.take(self._shifts, palettes * _SHADES**3 + colour_cells(frames), axis=0) + frames
