"""The network in a `gril_plus` or `bc_plus` of policy format 1. It flies, and is not trained."""

import torch
from torch import nn

from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.learning.networks.base import Network, Step, convolution, two_layers
from gaze_kedro.flight.learning.networks.gaze_maps import peak
from gaze_kedro.flight.options import TrainingOptions

_CHANNELS, _LEVELS, _SHARPNESS = 32, 67, 20
_SIGHTING, _FRAMES_BOUGHT, _PATIENCE = 0.15, 5, 20


class StickLevels(Network):
    """Picks each stick's likeliest level, from one set for turning and one for advancing."""

    memory_size = 1
    levels: torch.Tensor
    neighbours: torch.Tensor

    def __init__(self, options: TrainingOptions, actions: Actions, gaze: bool) -> None:
        super().__init__(options, actions)
        self.encoder = Encoder(options)
        self.mix = convolution(sum(self.encoder.channels), _CHANNELS, 3, 1, 1)
        self.reduce = convolution(_CHANNELS, _CHANNELS, (4, 3), (2, 1), (0, 1))
        side, outputs = self.encoder.sides[0], 1 + 2 * len(actions.names) * _LEVELS
        self.control_head = two_layers(_CHANNELS * (side // 2 - 1) * side, outputs)
        self.gaze_head = nn.Conv2d(_CHANNELS, 1, 1) if gaze else None
        self.register_buffer("levels", torch.empty(_LEVELS))
        self.register_buffer("neighbours", torch.empty(_LEVELS, _LEVELS))

    def act(self, frames: torch.Tensor, memory: torch.Tensor) -> Step:
        features = self.mix(self.encoder.stacked(frames))
        outputs = self.control_head(self.reduce(features).flatten(1))
        turning, advancing = outputs[:, 1:].unflatten(1, (2, -1, _LEVELS)).unbind(dim=1)
        seen = outputs[:, :1].sigmoid() > _SIGHTING
        memory = torch.where(seen, memory + _FRAMES_BOUGHT, memory - 1).clamp(0, _PATIENCE)
        logits = torch.where(memory[..., None] > 0, advancing, turning)
        density = logits.softmax(dim=2) @ self.neighbours
        controls = (_SHARPNESS * (density + 1e-12).log()).softmax(dim=2) @ self.levels
        return controls, peak(self.gaze_head(features)) if self.gaze_head else None, memory
