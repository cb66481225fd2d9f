"""Run a 1-D convolutional network in the memory layout that CPUs are fastest in.

PyTorch offers that layout to 2-D layers only, so each sequence passes as a picture one row high.
The weights, and their names, stay those of the 1-D network.
"""

import torch
from torch import nn
from torch.nn import functional


class _Convolution(nn.Conv1d):
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        padding = (0, int(self.padding[0]))
        return functional.conv2d(rows, self.weight.unsqueeze(2), self.bias, padding=padding)


class _MaxPool(nn.MaxPool1d):
    kernel_size: int
    padding: int

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return functional.max_pool2d(rows, (1, self.kernel_size), 1, (0, self.padding))


class _BatchNorm(nn.BatchNorm1d):
    def _check_input_dim(self, rows: torch.Tensor) -> None:
        """The computation is the same for any number of dimensions."""


_REPLACEMENTS = {nn.Conv1d: _Convolution, nn.MaxPool1d: _MaxPool, nn.BatchNorm1d: _BatchNorm}


def use_channels_last(backbone: nn.Module) -> None:
    """For layers with a stride and dilation of one."""
    for layer in backbone.modules():
        layer.__class__ = _REPLACEMENTS.get(type(layer), type(layer))
    backbone.register_forward_pre_hook(
        lambda _, inputs: inputs[0].unsqueeze(2).contiguous(memory_format=torch.channels_last)
    )
    backbone.register_forward_hook(lambda _, __, rows: _Sequences.apply(rows))


class _Sequences(torch.autograd.Function):
    """Drops the extra dimension, and hands the gradient back in the backbone's layout."""

    @staticmethod
    def forward(_: object, rows: torch.Tensor) -> torch.Tensor:
        return rows.squeeze(2)

    @staticmethod
    def backward(_: object, *gradients: torch.Tensor) -> torch.Tensor:
        return gradients[0].unsqueeze(2).contiguous(memory_format=torch.channels_last)
