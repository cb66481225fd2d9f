"""`gril_plus`, and `bc_plus`: the same policy without gaze."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional

from gaze_kedro.flight.learning.batches import Batch, is_advancing
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.learning.networks.base import Losses, Network, Stage, two_layers
from gaze_kedro.flight.learning.networks.gaze_maps import (
    divergence,
    peak,
)
from gaze_kedro.flight.options import TrainingOptions
from gaze_kedro.flight.rules import CONTROLS

_CHANNELS = 32
_LEVELS = torch.linspace(-1, 1, 67)
_LABEL_SD, _MODE_SD, _SHARPNESS = 0.03, 0.06, 20
# A faint sighting is enough to advance. Each one buys five more frames, up to two seconds.
_SIGHTING, _FRAMES_BOUGHT, _PATIENCE = 0.15, 5, 20
_WEIGHTS = {"control": 0.02, "advance": 0.01, "gaze": 0.01}


class BcPlus(Network):
    """Picks each stick's likeliest level, where a mean of left and right would hit the trunk.

    One set of sticks turns on the spot and one advances. The memory counts the frames for which
    it will go on advancing, so that a truck which slips behind a trunk starts no new search.
    """

    memory_size = 1
    levels: torch.Tensor
    neighbours: torch.Tensor

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self.encoder = Encoder(options.encoder)
        self.mix = _convolution(sum(self.encoder.channels), 3, 1, 1)
        # Halves the rows and keeps every column: steering depends on bearing.
        self.reduce = _convolution(_CHANNELS, (4, 3), (2, 1), (0, 1))
        side = options.input_size // 8
        width = _CHANNELS * (side // 2 - 1) * side
        self.control_head = two_layers(width, 1 + 2 * len(CONTROLS) * len(_LEVELS))
        self.register_buffer("levels", _LEVELS.clone())
        neighbours = _log_bell(_LEVELS, _LEVELS, _MODE_SD).exp()
        self.register_buffer("neighbours", neighbours * (neighbours > 1e-6))

    def act(
        self, frames: torch.Tensor, memory: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor | None, torch.Tensor]:
        features, advance, logits = self._heads(frames)
        memory = torch.where(advance.sigmoid() > _SIGHTING, memory + _FRAMES_BOUGHT, memory - 1)
        memory = memory.clamp(0, _PATIENCE)
        density = _of_mode(logits, memory > 0).softmax(dim=2) @ self.neighbours
        controls = (_SHARPNESS * (density + 1e-12).log()).softmax(dim=2) @ self.levels
        return controls, self._gaze(features), memory

    def stages(self) -> list[Stage]:
        return [Stage("policy", [self], self._losses, _WEIGHTS)]

    def _heads(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        features = self.mix(self.encoder.stacked(frames))
        outputs = self.control_head(self.reduce(features).flatten(1))
        return features, outputs[:, :1], outputs[:, 1:].unflatten(1, (2, len(CONTROLS), -1))

    def _losses(self, batch: Batch) -> Losses:
        features, advance, logits = self._heads(batch.frames)
        advancing = is_advancing(batch.controls)[:, None]
        wanted = _log_bell(batch.controls, self.levels, _LABEL_SD).softmax(dim=2)
        predicted = _of_mode(logits, advancing).log_softmax(dim=2)
        # A frame whose target was hidden teaches how to advance, but not when.
        advance_loss = functional.binary_cross_entropy_with_logits(
            advance, advancing.float(), weight=(~batch.hidden[:, None]).float()
        )
        return {
            "control": functional.kl_div(predicted, wanted, reduction="batchmean") / len(CONTROLS),
            "advance": advance_loss,
            **self._gaze_loss(features, batch),
        }

    def _gaze(self, features: torch.Tensor) -> torch.Tensor | None:
        return None

    def _gaze_loss(self, features: torch.Tensor, batch: Batch) -> Losses:
        return {}


class GrilPlus(BcPlus):
    """The features that steer must also predict the gaze map."""

    def __init__(self, options: TrainingOptions) -> None:
        super().__init__(options)
        self.gaze_head = nn.Conv2d(_CHANNELS, 1, 1)

    def _gaze(self, features: torch.Tensor) -> torch.Tensor:
        return peak(self.gaze_head(features))

    def _gaze_loss(self, features: torch.Tensor, batch: Batch) -> Losses:
        return {"gaze": divergence(self.gaze_head(features), batch.gaze)}


def _convolution(channels: int, *kernel_stride_padding: Any) -> nn.Module:
    convolution = nn.Conv2d(channels, _CHANNELS, *kernel_stride_padding, bias=False)  # type: ignore[misc]
    return nn.Sequential(convolution, nn.BatchNorm2d(_CHANNELS), nn.ReLU())


def _log_bell(values: torch.Tensor, levels: torch.Tensor, sd: float) -> torch.Tensor:
    return -((values[..., None] - levels) / sd).square() / 2


def _of_mode(logits: torch.Tensor, advancing: torch.Tensor) -> torch.Tensor:
    return torch.where(advancing[..., None], logits[:, 1], logits[:, 0])
