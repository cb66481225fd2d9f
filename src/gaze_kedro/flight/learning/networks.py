"""The methods' networks, and what each one minimises."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from gaze_kedro.flight.learning.batches import Batch
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.options import TrainingOptions
from gaze_kedro.flight.task import CONTROLS

Losses = dict[str, torch.Tensor]

_GAZE_SD = 10 / 224
_REDUCED_CHANNELS, _HIDDEN_UNITS = 16, 256


@dataclass(frozen=True)
class Stage:
    """One pass of the training loop: which weights move, and the losses with their weights."""

    name: str
    modules: list[nn.Module]
    losses: Callable[[Batch], Losses]
    weights: dict[str, float]


class Tower(nn.Module):
    """The encoder, flattened without pooling, since steering depends on where things are."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self.encoder = Encoder(options.encoder)
        self.width = _REDUCED_CHANNELS * (-(-options.input_size // 16)) ** 2
        self.reduce = nn.Sequential(
            nn.Conv2d(self.encoder.channels[1], _REDUCED_CHANNELS, 1, bias=False),
            nn.BatchNorm2d(_REDUCED_CHANNELS),
            nn.ReLU(),
            nn.Flatten(),
        )

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine, coarse = self.encoder(frames)
        return fine, self.reduce(coarse)


class BehaviourCloning(nn.Module):
    """Every network maps frames to (controls, predicted gaze point or None)."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self.tower = Tower(options)
        self.control_head = _head(self.tower.width, len(CONTROLS))

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        return self.control_head(self.tower(frames)[1]), None

    def stages(self) -> list[Stage]:
        return [Stage("policy", [self], self._control_loss, {"control": 1})]

    def _control_loss(self, batch: Batch) -> Losses:
        return {"control": functional.mse_loss(self(batch.frames)[0], batch.controls)}


class Gril(BehaviourCloning):
    """A second head predicts the gaze point."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__(options)
        self.gaze_head = _head(self.tower.width, 2)

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.tower(frames)[1]
        return self.control_head(features), 0.5 + self.gaze_head(features)

    def stages(self) -> list[Stage]:
        return [Stage("policy", [self], self._losses, {"control": 0.9, "gaze": 0.1})]

    def _losses(self, batch: Batch) -> Losses:
        controls, gaze = self(batch.frames)
        errors = (gaze - batch.gaze.nan_to_num()).square().mean(dim=1)
        return {
            "control": functional.mse_loss(controls, batch.controls),
            "gaze": _mean_where_known(errors, batch.gaze),
        }


class CoverageLoss(BehaviourCloning):
    """BC-CGL: a 1×1 convolution of the fine feature map must cover the gaze map."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__(options)
        self.attention = nn.Conv2d(self.tower.encoder.channels[0], 1, 1)

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine, features = self.tower(frames)
        return self.control_head(features), _peak(self.attention(fine))

    def stages(self) -> list[Stage]:
        # The divergence is about a hundred times the control error, hence its small weight.
        return [Stage("policy", [self], self._losses, {"control": 1, "gaze": 0.01})]

    def _losses(self, batch: Batch) -> Losses:
        fine, features = self.tower(batch.frames)
        return {
            "control": functional.mse_loss(self.control_head(features), batch.controls),
            "gaze": _divergence(self.attention(fine), batch.gaze),
        }


class GazeNetwork(nn.Module):
    """Logits of a gaze map, at an eighth of the frame's size."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self.encoder = Encoder(options.encoder)
        self.readout = nn.Sequential(
            nn.Conv2d(sum(self.encoder.channels), _REDUCED_CHANNELS, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(_REDUCED_CHANNELS, 1, 1),
        )

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        fine, coarse = self.encoder(frames)
        return self.readout(torch.cat([fine, functional.interpolate(coarse, fine.shape[2:])], 1))


class Agil(BehaviourCloning):
    """A separately trained gaze network masks the frame for a second tower."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__(options)
        self.masked_tower = Tower(options)
        self.gaze_network = GazeNetwork(options)

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.no_grad():
            logits = self.gaze_network(frames)
            heat = (logits - logits.amax(dim=(2, 3), keepdim=True)).exp()
            masked = frames * functional.interpolate(heat, frames.shape[2:], mode="bilinear")
        features = (self.tower(frames)[1] + self.masked_tower(masked)[1]) / 2
        return self.control_head(features), _peak(logits)

    def stages(self) -> list[Stage]:
        policy = [self.tower, self.masked_tower, self.control_head]
        return [
            Stage("gaze network", [self.gaze_network], self._gaze_loss, {"gaze": 1}),
            Stage("policy", policy, self._control_loss, {"control": 1}),
        ]

    def _gaze_loss(self, batch: Batch) -> Losses:
        return {"gaze": _divergence(self.gaze_network(batch.frames), batch.gaze)}


NETWORKS: dict[str, type[BehaviourCloning]] = {
    "gril": Gril,
    "gril_shuffled_gaze": Gril,
    "bc": BehaviourCloning,
    "bc_cgl": CoverageLoss,
    "agil": Agil,
}


def _head(width: int, outputs: int) -> nn.Module:
    last = nn.Linear(_HIDDEN_UNITS, outputs)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(width, _HIDDEN_UNITS), nn.ReLU(), last)


def _mean_where_known(errors: torch.Tensor, gaze: torch.Tensor) -> torch.Tensor:
    known = gaze.isfinite().all(dim=1)
    return (errors * known).sum() / known.sum().clamp(min=1)


def _cell_centres(logits: torch.Tensor) -> torch.Tensor:
    """The (x, y) of each cell of a square map, row by row."""
    side = logits.shape[-1]
    axis = (torch.arange(side, device=logits.device) + 0.5) / side
    return torch.cartesian_prod(axis, axis).flip(1)


def _divergence(logits: torch.Tensor, gaze: torch.Tensor) -> torch.Tensor:
    """KL(Gaussian gaze map ‖ spatial softmax of the logits)."""
    distances = (_cell_centres(logits) - gaze.nan_to_num()[:, None]).square().sum(dim=2)
    target = (-distances / (2 * _GAZE_SD**2)).log_softmax(dim=1)
    errors = (target.exp() * (target - logits.flatten(1).log_softmax(dim=1))).sum(dim=1)
    return _mean_where_known(errors, gaze)


def _peak(logits: torch.Tensor) -> torch.Tensor:
    return _cell_centres(logits)[logits.flatten(1).argmax(dim=1)]
