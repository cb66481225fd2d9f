"""InceptionTime (Ismail Fawaz et al. 2020), with short kernels for short sequences.

A sequence passes as a picture one row high, since PyTorch offers the memory layout that CPUs are
fastest in to 2-D layers only.
"""

from collections.abc import Iterable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

_KERNELS, _BRANCHES, _MODULES_A_SHORTCUT = (5, 1, 1), 4, 3


def _convolution(inputs: int, outputs: int, kernel: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, (1, kernel), padding=(0, kernel // 2), bias=False)


class _Inception(nn.Module):
    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        self.narrow = nn.Identity() if inputs == filters else _convolution(inputs, filters)
        self.scales = nn.ModuleList(_convolution(filters, filters, size) for size in _KERNELS)
        self.pooled = _convolution(inputs, filters)
        self.norm = nn.BatchNorm2d(_BRANCHES * filters)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        narrow, peaks = self.narrow(rows), functional.max_pool2d(rows, (1, 3), 1, (0, 1))
        branches = [*(scale(narrow) for scale in self.scales), self.pooled(peaks)]
        return self.norm(torch.cat(branches, dim=1))


class InceptionNetwork(nn.Module):
    """From (batch, channels, fixations) to a logit per task."""

    layout = torch.channels_last

    def __init__(self, channels: int, tasks: int, filters: int, depth: int) -> None:
        super().__init__()
        width = _BRANCHES * filters
        inputs = [channels] + [width] * (depth - 1)
        self.stack = nn.ModuleList(_Inception(each, filters) for each in inputs)
        self.shortcuts = nn.ModuleList(
            nn.Sequential(
                nn.Identity() if each == width else _convolution(each, width), nn.BatchNorm2d(width)
            )
            for each in inputs[: depth - _MODULES_A_SHORTCUT + 1 : _MODULES_A_SHORTCUT]
            if depth >= _MODULES_A_SHORTCUT
        )
        self.head = nn.Linear(width, tasks)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        rows = skipped = windows.unsqueeze(2).contiguous(memory_format=self.layout)
        for index, module in enumerate(self.stack):
            block, place = divmod(index, _MODULES_A_SHORTCUT)
            if place < _MODULES_A_SHORTCUT - 1:
                rows = module(rows).relu_()
            else:
                rows = skipped = (module(rows) + self.shortcuts[block](skipped)).relu_()
        return self.head(functional.adaptive_avg_pool2d(rows, 1).flatten(1))

    def load(self, arrays: Iterable[np.ndarray]) -> None:
        """Stored weights go by their order, which every decoder format shares."""
        for own, array in zip(self.state_dict().values(), arrays, strict=True):
            own.copy_(torch.tensor(array).reshape(own.shape))
