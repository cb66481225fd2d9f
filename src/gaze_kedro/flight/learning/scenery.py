"""Vary a forest's training frames, so that a policy relies on shapes and not on one scene's paint.

None of this uses gaze: the sticks show which colours are the target's.
"""

from dataclasses import dataclass

import numpy as np

from gaze_kedro.flight.learning.batches import Augmentation, Draft
from gaze_kedro.flight.learning.colours import (
    CELL_COLOURS,
    CELLS,
    Palettes,
    colour_cells,
    shares_of_view,
    target_colours,
)
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.props import DARK, cut_outs, plain_shape, put_in_the_way, stand
from gaze_kedro.flight.rules import PITCH, ROLL

_STRIPES, _PAINTED_OBSTACLES = 28, 0.2
# Shares of the frame's area: a target that counts as seen, and one that is too near to be hidden.
_LEAST_SEEN, _LARGEST_HIDDEN = 4e-4, 0.012
# A share of the frame's width. Paint that lies farther than this from the turn is not its cause.
_FARTHEST_FROM_TURN = 0.25


@dataclass(frozen=True)
class Scenery:
    """The share of the frames that get each change."""

    repaint: float = 0.8
    occlusion: float = 0.45
    lookalikes: float = 0.6
    cut_outs: float = 0.35
    obstacles: float = 0.4
    haze: float = 0.45
    bare_sky: float = 0.3

    def painter(self, data: TrainingSet, rng: np.random.Generator) -> Augmentation:
        return _Painter(self, data, rng)


class _Painter:
    def __init__(self, shares: Scenery, data: TrainingSet, rng: np.random.Generator) -> None:
        self._shares, self._rng, self._size = shares, rng, data.size
        target = target_colours(data, in_view := shares_of_view(data))
        self._is_target = target > 0.5
        self._paints = self._is_target * in_view
        self._cut_outs = cut_outs(data, self._is_target)
        # Dark parts, such as wheels, tell the target from other things of its colour.
        spared = np.maximum(target, CELL_COLOURS.max(axis=1) < DARK)
        self._palettes = Palettes(spared, shares.repaint, rng)

    def __call__(self, draft: Draft) -> None:
        frames, shares = draft.frames, self._shares
        if self._paints.any():
            for index, stack in enumerate(frames):
                draft.target[index] = self._stage(stack[-1], draft.target[index])
        for index in self._some(frames, shares.bare_sky):
            self._clear_sky(frames[index])
        for index in self._some(frames, shares.obstacles):
            self._obstruct(draft, index)
        draft.frames = self._palettes.repaint(frames)
        for index in self._some(frames, shares.haze):
            draft.frames[index] = self._hazy(draft.frames[index])

    def _some(self, frames: np.ndarray, share: float) -> np.ndarray:
        return np.flatnonzero(self._rng.random(len(frames)) < share)

    def _stage(self, frame: np.ndarray, turned_to: float) -> float:
        """Hide or add the target, and add its lookalikes. Says where across the frame it now is."""
        rng, shares = self._rng, self._shares
        paint = self._is_target[colour_cells(frame)]
        if rng.random() < shares.occlusion and paint.mean() < _LARGEST_HIDDEN:
            self._cover(frame, paint)
        shown = paint.sum(axis=0)
        if abs(self._middle(shown) - turned_to) > _FARTHEST_FROM_TURN:
            return turned_to
        if np.isnan(self._middle(shown)) and self._cut_outs and rng.random() < shares.cut_outs:
            shown = stand(self._cut_outs[rng.integers(len(self._cut_outs))], frame, shown == 0, rng)
        for _ in range(rng.integers(1, 3) * (rng.random() < shares.lookalikes)):
            stand(plain_shape(self._paint(), rng), frame, shown == 0, rng)
        return self._middle(shown)

    def _obstruct(self, draft: Draft, index: int) -> None:
        """Some have the target's paint, since a lookalike must be flown around too."""
        rng, target = self._rng, draft.target[index]
        colour = rng.uniform(20, 190) * rng.lognormal(0, rng.uniform(0, 0.5), 3)
        if self._paints.any() and rng.random() < _PAINTED_OBSTACLES:
            colour = self._paint()
        course = np.arctan2(*draft.controls[index, [ROLL, PITCH]])
        hidden, draft.barred[index] = put_in_the_way(draft.frames[index, -1], course, colour, rng)
        if np.isfinite(target) and hidden[min(int(target * self._size), self._size - 1)]:
            draft.target[index] = np.nan

    def _paint(self) -> np.ndarray:
        return CELL_COLOURS[self._rng.choice(CELLS, p=self._paints / self._paints.sum())]

    def _middle(self, pixels_by_column: np.ndarray) -> float:
        if pixels_by_column.sum() < _LEAST_SEEN * self._size**2:
            return np.nan
        return float(np.average(np.arange(self._size) + 0.5, weights=pixels_by_column) / self._size)

    def _cover(self, frame: np.ndarray, paint: np.ndarray) -> None:
        """Wholly, or with stripes of background as trunks do. `paint` is kept up to date."""
        stripes = self._rng.random(_STRIPES) < self._rng.uniform(0.2, 2)
        rows = np.convolve(paint.any(axis=1), np.ones(5), "same") > 0
        covered = np.outer(rows, paint.any(axis=0) & stripes.repeat(self._size // _STRIPES))
        shift = self._rng.integers(self._size // 4, self._size - self._size // 4)
        frame[covered] = np.roll(frame, shift, axis=1)[covered]
        paint[covered] = False

    def _clear_sky(self, stack: np.ndarray) -> None:
        """Not everything in the way has a crown."""
        lowest = self._rng.integers(self._size // 5, self._size // 2)
        stack[:, :lowest] = (
            stack[:, lowest : lowest + 1]
            if self._rng.random() < 0.5
            else self._rng.integers(256, size=3)
        )

    def _hazy(self, stack: np.ndarray) -> np.ndarray:
        """Thickest at the horizon, where things are farthest."""
        rng, from_horizon = self._rng, np.abs(np.linspace(-1, 1, self._size))[:, None, None]
        clear = 1 - rng.uniform(0.2, 0.8) * np.exp(-from_horizon / rng.uniform(0.2, 1.5))
        haze = rng.uniform(120, 240) + rng.normal(0, 10, 3)
        return stack * np.float32(clear) + np.float32((1 - clear) * haze)
