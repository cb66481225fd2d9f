"""The contract of a method's network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.learning.batches import Augmentation, Batch
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.options import TrainingOptions

Losses = dict[str, torch.Tensor]
# The controls or the logits of a discrete action, and the predicted gaze point if there is one.
Output = tuple[torch.Tensor, torch.Tensor | None]
# The same, and the memory for each flight's next frame.
Step = tuple[torch.Tensor, torch.Tensor | None, torch.Tensor]

_HIDDEN_UNITS = 256


@dataclass(frozen=True)
class Stage:
    """One pass of the training loop: which weights move, and the losses with their weights."""

    modules: list[nn.Module]
    losses: Callable[[Batch], Losses]
    weights: dict[str, float]


class Network(nn.Module):
    """Maps frames, scaled 0 to 1, to an `Output`. Further keywords are the entry's `settings`."""

    memory_size = 0
    # For a method that uses gaze through no loss of that name.
    learns_from_gaze = False

    def __init__(self, options: TrainingOptions, actions: Actions) -> None:
        super().__init__()
        self.options, self.actions = options, actions
        self.loss_weights = {"control": 1.0}

    def losses(self, batch: Batch) -> Losses:
        """Each counts by its entry in `loss_weights`. One named gaze needs gaze to learn from."""
        return {"control": self.control_loss(self(batch.frames)[0], batch)}

    def stages(self) -> list[Stage]:
        return [Stage([self], self.losses, self.loss_weights)]

    def augmentation(self, data: TrainingSet, rng: np.random.Generator) -> Augmentation | None:
        return None

    def act(self, frames: torch.Tensor, memory: torch.Tensor) -> Step:
        """A flight's memory starts as zeros."""
        controls, gaze = self(frames)
        return controls, gaze, memory

    def control_loss(self, predicted: torch.Tensor, batch: Batch) -> torch.Tensor:
        loss = functional.cross_entropy if self.actions.discrete else functional.mse_loss
        return loss(predicted, batch.controls)


def two_layers(width: int, outputs: int) -> nn.Module:
    last = nn.Linear(_HIDDEN_UNITS, outputs)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(width, _HIDDEN_UNITS), nn.ReLU(), last)


def convolution(inputs: int, outputs: int, *shape: int | tuple[int, int]) -> nn.Module:
    """`shape` is the kernel, the stride and the padding."""
    layer = nn.Conv2d(inputs, outputs, *shape, bias=False)  # type: ignore[misc, arg-type]
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())
