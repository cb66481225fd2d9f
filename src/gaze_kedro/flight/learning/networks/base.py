"""What the methods' networks share."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn

from gaze_kedro.flight.learning.batches import Batch

Losses = dict[str, torch.Tensor]
# The controls, and the predicted gaze point if the method has one.
Output = tuple[torch.Tensor, torch.Tensor | None]

_HIDDEN_UNITS = 256


@dataclass(frozen=True)
class Stage:
    """One pass of the training loop: which weights move, and the losses with their weights."""

    name: str
    modules: list[nn.Module]
    losses: Callable[[Batch], Losses]
    weights: dict[str, float]


class Network(nn.Module):
    """Maps frames, scaled 0 to 1, to an `Output`."""

    memory_size = 0

    def act(
        self, frames: torch.Tensor, memory: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor | None, torch.Tensor]:
        """The `Output` and the memory for each flight's next frame. A flight starts with zeros."""
        controls, gaze = self(frames)
        return controls, gaze, memory

    def stages(self) -> list[Stage]:
        raise NotImplementedError


def two_layers(width: int, outputs: int) -> nn.Module:
    last = nn.Linear(_HIDDEN_UNITS, outputs)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(width, _HIDDEN_UNITS), nn.ReLU(), last)
