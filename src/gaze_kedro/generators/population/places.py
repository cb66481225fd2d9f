"""Where people looked at each stage of a trial, as blurred maps."""

import numpy as np
from scipy.ndimage import gaussian_filter

from gaze_kedro.generators.population.crowd import Crowd, Groups
from gaze_kedro.scanpaths.segments import Segments

_STAGES, _STAGE_BLUR = 6, 0.7
_MOST_SQUARES, _MOST_A_SIDE, _EDGES = 2000, 128, (0.003, 0.997)
_LEAST_SHARE = 1e-3
# Per unit of blur: the standard errors by which a group's map must differ to count.
_BAR = 15
_CORRECTION, _FLOOR = 0.7, 0.2


def stage_of(rank: np.ndarray | int, lengths: np.ndarray) -> np.ndarray:
    return _STAGES * rank // lengths


class Places:
    """Positions are complex. A cell of the design falls back on its stimulus and its task."""

    def __init__(self, position: np.ndarray, trials: Segments, crowd: Crowd, blur: float) -> None:
        low, high = np.quantile([position.real, position.imag], _EDGES, axis=1)
        self._step = max(
            np.sqrt((high - low).prod() / _MOST_SQUARES),
            (high - low).max() / _MOST_A_SIDE,
            blur / 1.5,
        )
        self._has_extent = high > low
        self._sides = np.ceil((high - low) / self._step + 1e-9).astype(int)
        self._corner = complex(*(high + low - self._sides * self._step) / 2)
        self._blur, square = blur, self.squares(position)

        def mapped(groups: Groups, weights: np.ndarray) -> np.ndarray:
            return self._mapped(square, trials, groups.of, groups.count, weights[trials.trial])

        def refined(rough: np.ndarray, groups: Groups) -> np.ndarray:
            """Only what stands out from the difference between two halves of the people is kept."""
            weights = groups.weights / trials.lengths
            first, second = (mapped(groups, weights * (groups.half == side)) for side in (0, 1))
            roots, whole = np.sqrt(rough), np.sqrt(_as_shares(first + second))
            halves = np.sqrt(_as_shares(first)) - np.sqrt(_as_shares(second))
            noise = (halves**2 * whole).sum(axis=(1, 2)) / whole.sum(axis=(1, 2)) / 4
            bar = np.float32(noise * (_BAR * blur) ** 2)[:, None, None]
            kept = np.maximum(1 - bar / ((whole - roots) ** 2 + np.float32(1e-12)), 0)
            trust = np.float32(groups.trust)[:, None, None]
            return _as_shares((roots + trust * kept * (whole - roots)) ** 2)

        weights = crowd.everyone.weights / trials.lengths
        overall = _as_shares(mapped(crowd.everyone, weights))
        tasks, stimuli = refined(overall, crowd.tasks), refined(overall, crowd.stimuli)
        expected = (stimuli[:, None] * tasks / overall).reshape(-1, *overall.shape[1:])
        self._appeal = np.log(refined(_as_shares(expected), crowd.cells))
        self._overall, everyone = overall[0], crowd.everyone.of
        openings = self._mapped(square, trials, everyone, 1, trials.rank == 0)[0, 0] + 1e-9
        self._openings = openings.astype(float) / openings.sum(dtype=float)

    def appeal(self, cells: np.ndarray, stages: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """The log of the density, for a row of `squares` per trial."""
        maps = (cells * _STAGES + stages) * self._sides.prod()
        return self._appeal.take(maps[:, None] + squares)

    def correct(self, position: np.ndarray, trials: Segments) -> None:
        """Walks drift, as along a line of text. A trial walk shows where to."""
        weights, everyone = 1 / trials.lengths[trials.trial], np.zeros(trials.count, int)
        [made] = _as_shares(self._mapped(self.squares(position), trials, everyone, 1, weights))
        floor = _FLOOR / made.shape[1]
        self._appeal += _CORRECTION * np.log((self._overall + floor) / (made + floor))

    def _mapped(
        self,
        square: np.ndarray,
        trials: Segments,
        group: np.ndarray,
        count: int,
        weights: np.ndarray,
    ) -> np.ndarray:
        """The shape is (groups, stages, squares)."""
        stage, size = stage_of(trials.rank, trials.lengths[trials.trial]), self._sides.prod()
        bins = (group[trials.trial] * _STAGES + stage) * size + square
        counts = np.bincount(bins[square >= 0], weights[square >= 0], count * _STAGES * size)
        widths = 0, _STAGE_BLUR, self._blur / self._step, self._blur / self._step
        maps = gaussian_filter(np.float32(counts).reshape(count, _STAGES, *self._sides), widths)
        return maps.reshape(count, _STAGES, -1)

    def squares(self, position: np.ndarray) -> np.ndarray:
        """Each position's square on the maps, or -1 beyond them."""
        scaled, (columns, rows) = (position - self._corner) / self._step, self._sides
        x, y = scaled.real, scaled.imag
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        return np.where(inside, x.astype(np.int32) * rows + y.astype(np.int32), -1)

    def distance_from_middle(self, position: np.ndarray) -> np.ndarray:
        return np.abs(position - self._corner - complex(*self._sides) * self._step / 2)

    def starts(self, count: int, rng: np.random.Generator) -> np.ndarray:
        square = rng.choice(len(self._openings), count, p=self._openings)
        within = 0.5 + self._has_extent[:, None] * (rng.random((2, count)) - 0.5)
        x, y = np.divmod(square, self._sides[1]) + within
        return self._corner + self._step * (x + 1j * y)


def _as_shares(maps: np.ndarray) -> np.ndarray:
    shares = maps / (maps.sum(axis=-1, keepdims=True) + np.float32(1e-12))
    return shares + np.float32(_LEAST_SHARE / maps.shape[-1])
