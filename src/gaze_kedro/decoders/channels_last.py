"""Run a 1-D convolutional network in the memory layout that CPUs are fastest in.

PyTorch offers that layout to 2-D layers only, so each sequence passes as a picture one row high.
The weights, and their names, stay those of the 1-D network.
"""

from typing import cast

import torch
from torch import nn
from torch.nn import functional


class _Convolution(nn.Module):
    def __init__(self, layer: nn.Conv1d) -> None:
        super().__init__()
        self.weight, self.bias, self.padding = layer.weight, layer.bias, (0, int(layer.padding[0]))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return functional.conv2d(rows, self.weight.unsqueeze(2), self.bias, padding=self.padding)


def use_channels_last(backbone: nn.Module) -> None:
    """For layers with a stride and dilation of one."""
    for name, layer in list(backbone.named_modules()):
        if isinstance(layer, nn.Conv1d):
            backbone.set_submodule(name, _Convolution(layer))
        elif isinstance(layer, nn.MaxPool1d):
            size, padding = cast(int, layer.kernel_size), cast(int, layer.padding)
            backbone.set_submodule(name, nn.MaxPool2d((1, size), 1, (0, padding)))
        elif isinstance(layer, nn.BatchNorm1d):
            backbone.set_submodule(name, norm := nn.BatchNorm2d(layer.num_features))
            norm.load_state_dict(layer.state_dict())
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
