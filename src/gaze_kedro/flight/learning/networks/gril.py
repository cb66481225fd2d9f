"""GRIL, and the three baselines of its paper."""

import torch
from torch import nn
from torch.nn import functional

from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.learning.batches import Batch
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.learning.networks.base import (
    Losses,
    Network,
    Output,
    Stage,
    convolution,
    two_layers,
)
from gaze_kedro.flight.learning.networks.gaze_maps import (
    GAZE_SD,
    divergence,
    mean_where_known,
    peak,
)
from gaze_kedro.flight.options import TrainingOptions

_REDUCED_CHANNELS = 16


class Tower(nn.Module):
    """The encoder, flattened without pooling, since steering depends on where things are."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self.encoder = Encoder(options)
        self.width = _REDUCED_CHANNELS * self.encoder.sides[1] ** 2
        self.reduce = convolution(self.encoder.channels[1], _REDUCED_CHANNELS, 1)

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine, coarse = self.encoder(frames)
        return fine, self.reduce(coarse).flatten(1)


class BehaviourCloning(Network):
    def __init__(self, options: TrainingOptions, actions: Actions) -> None:
        super().__init__(options, actions)
        self.tower = Tower(options)
        self.control_head = two_layers(self.tower.width, len(actions.names))

    def forward(self, frames: torch.Tensor) -> Output:
        return self.control_head(self.tower(frames)[1]), None


class Gril(BehaviourCloning):
    """A second head predicts the gaze point."""

    def __init__(
        self,
        options: TrainingOptions,
        actions: Actions,
        control_weight: float = 0.9,
        gaze_weight: float = 0.1,
    ) -> None:
        super().__init__(options, actions)
        self.gaze_head = two_layers(self.tower.width, 2)
        self.loss_weights = {"control": control_weight, "gaze": gaze_weight}

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.tower(frames)[1]
        return self.control_head(features), 0.5 + self.gaze_head(features)

    def losses(self, batch: Batch) -> Losses:
        controls, gaze = self(batch.frames)
        errors = (gaze - batch.gaze.nan_to_num()).square().mean(dim=1)
        return {
            "control": self.control_loss(controls, batch),
            "gaze": mean_where_known(errors, batch.gaze),
        }


class CoverageLoss(BehaviourCloning):
    """BC-CGL: a 1×1 convolution of the fine feature map must cover the gaze map."""

    def __init__(
        self, options: TrainingOptions, actions: Actions, gaze_weight: float = 0.01
    ) -> None:
        super().__init__(options, actions)
        self.attention = nn.Conv2d(self.tower.encoder.channels[0], 1, 1)
        self.loss_weights["gaze"] = gaze_weight

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine, features = self.tower(frames)
        return self.control_head(features), peak(self.attention(fine))

    def losses(self, batch: Batch) -> Losses:
        fine, features = self.tower(batch.frames)
        return {
            "control": self.control_loss(self.control_head(features), batch),
            "gaze": divergence(self.attention(fine), batch.gaze),
        }


class GazeNetwork(nn.Module):
    """Logits of a gaze map, at an eighth of the frame's size."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self.encoder = Encoder(options)
        self.readout = nn.Sequential(
            nn.Conv2d(sum(self.encoder.channels), _REDUCED_CHANNELS, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(_REDUCED_CHANNELS, 1, 1),
        )

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.readout(self.encoder.stacked(frames))


class Agil(BehaviourCloning):
    """A separately trained gaze network masks the frame for a second tower."""

    def __init__(
        self, options: TrainingOptions, actions: Actions, gaze_sd: float = GAZE_SD
    ) -> None:
        super().__init__(options, actions)
        self.masked_tower, self.gaze_network = Tower(options), GazeNetwork(options)
        self._gaze_sd = gaze_sd

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.no_grad():
            logits = self.gaze_network(frames)
            heat = (logits - logits.amax(dim=(2, 3), keepdim=True)).exp()
            masked = frames * functional.interpolate(heat, frames.shape[2:], mode="bilinear")
        features = (self.tower(frames)[1] + self.masked_tower(masked)[1]) / 2
        return self.control_head(features), peak(logits)

    def stages(self) -> list[Stage]:
        policy = [self.tower, self.masked_tower, self.control_head]
        return [
            Stage([self.gaze_network], self._gaze_loss, {"gaze": 1}),
            Stage(policy, self.losses, self.loss_weights),
        ]

    def _gaze_loss(self, batch: Batch) -> Losses:
        return {"gaze": divergence(self.gaze_network(batch.frames), batch.gaze, self._gaze_sd)}
