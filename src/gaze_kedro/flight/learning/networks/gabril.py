"""GABRIL (Banayeeanzade et al. 2025): the encoder's activity must lie where the pilot looks."""

import torch
from torch.nn import functional

from gaze_kedro.flight.learning.batches import Batch
from gaze_kedro.flight.learning.networks.base import Losses, Output, Stage
from gaze_kedro.flight.learning.networks.gaze_maps import (
    log_gaussian,
    mean_where_known,
    peak,
)
from gaze_kedro.flight.learning.networks.gril import BehaviourCloning

_TEMPERATURE, _WEIGHT, _DECAY = 50, 10, 0.8
_UPSAMPLING = 4


class Gabril(BehaviourCloning):
    def forward(self, frames: torch.Tensor) -> Output:
        controls, activity = self._controls_and_activity(frames)
        return controls, peak(activity)

    def stages(self) -> list[Stage]:
        return [Stage("policy", [self], self._losses, {"control": 1, "gaze": _WEIGHT})]

    def _controls_and_activity(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        coarse = self.tower.encoder(frames)[1]
        strength = coarse.abs().sum(dim=1, keepdim=True) / _TEMPERATURE
        shares = strength.flatten(1).softmax(dim=1).view_as(strength)
        activity = functional.interpolate(shares, scale_factor=_UPSAMPLING, mode="bilinear")
        return self.control_head(self.tower.reduce(coarse)), activity

    def _losses(self, batch: Batch) -> Losses:
        controls, activity = self._controls_and_activity(batch.frames)
        trail = batch.gaze_trail
        steps_away = (torch.arange(trail.shape[1], device=trail.device) - trail.shape[1] // 2).abs()
        mask = _DECAY ** steps_away.float() @ log_gaussian(activity, trail).exp().nan_to_num()
        errors = (_unit_range(activity.flatten(1)) - _unit_range(mask)).square().mean(dim=1)
        return {
            "control": functional.mse_loss(controls, batch.controls),
            "gaze": mean_where_known(errors, batch.gaze),
        }


def _unit_range(maps: torch.Tensor) -> torch.Tensor:
    raised = maps - maps.amin(dim=1, keepdim=True)
    return raised / (raised.amax(dim=1, keepdim=True) + 1e-8)
