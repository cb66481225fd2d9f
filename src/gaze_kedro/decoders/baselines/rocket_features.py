"""MiniRocket's transform (Dempster, Schmidt & Webb 2021), at the paper's defaults."""

from itertools import combinations

import numpy as np
import torch
from torch.nn import functional

_TAPS, _FEATURES, _MOST_DILATIONS, _MOST_CHANNELS = 9, 10_000, 32, 9
# Every way to make three of the nine weights 2 and the others -1.
_KERNELS = np.array([np.isin(range(_TAPS), c) for c in combinations(range(_TAPS), 3)]) * 3.0 - 1
_GOLDEN_RATIO, _TRIALS_AT_ONCE = (1 + 5**0.5) / 2, 32


class RocketFeatures:
    """The share of each dilated kernel's output that lies above each of several thresholds."""

    def fit(self, series: np.ndarray, seed: int) -> RocketFeatures:
        """`series` are (trials, channels, steps)."""
        rng, (trials, channels, steps) = np.random.default_rng(seed), series.shape
        spread = np.geomspace(1, (steps - 1) / (_TAPS - 1), _MOST_DILATIONS).astype(int)
        turns = np.linspace(0, _MOST_DILATIONS, _FEATURES // len(_KERNELS), endpoint=False)
        self.dilations, counts = np.unique(spread[turns.astype(int)], return_counts=True)
        levels = np.arange(1, counts.sum() * len(_KERNELS) + 1) * _GOLDEN_RATIO % 1
        self.weights, self.thresholds = [], []
        for index, own in enumerate(np.split(levels, np.cumsum(counts)[:-1] * len(_KERNELS))):
            sizes = (min(channels, _MOST_CHANNELS) + 1) ** rng.random((len(_KERNELS), 1))
            used = rng.random((len(_KERNELS), channels)).argsort(axis=1) < sizes.astype(int)
            self.weights.append(np.float32(used[:, :, None] * _KERNELS[:, None]))
            # A kernel's thresholds are quantiles of its output on one random trial.
            outputs = self._outputs(series[rng.integers(trials, size=len(_KERNELS))], index)
            pairs = zip(outputs.diagonal().T.numpy(), own.reshape(len(_KERNELS), -1), strict=True)
            self.thresholds.append(np.float32([np.quantile(*pair) for pair in pairs]))
        return self

    def transform(self, series: np.ndarray) -> np.ndarray:
        parts = np.array_split(series, len(series) // _TRIALS_AT_ONCE + 1)
        return np.vstack([self._shares(part) for part in parts])

    def _shares(self, series: np.ndarray) -> np.ndarray:
        shares = []
        for index, dilation in enumerate(self.dilations):
            above = (
                self._outputs(series, index).numpy()[:, :, None] > self.thresholds[index][..., None]
            )
            # Every other kernel leaves out what the padding touched.
            edge = dilation * (_TAPS // 2)
            shares += [above[:, index % 2 :: 2], above[:, 1 - index % 2 :: 2, :, edge:-edge]]
        return np.hstack([s.mean(axis=3, dtype=np.float32).reshape(len(s), -1) for s in shares])

    def _outputs(self, series: np.ndarray, index: int) -> torch.Tensor:
        rows, kernels = torch.from_numpy(series), torch.from_numpy(self.weights[index])
        return functional.conv1d(rows, kernels, padding="same", dilation=int(self.dilations[index]))
