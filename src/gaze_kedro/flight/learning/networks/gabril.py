"""GABRIL (Banayeeanzade et al. 2025): the encoder's activity must lie where the pilot looks."""

import torch
from torch.nn import functional

from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.learning.batches import Batch
from gaze_kedro.flight.learning.networks.base import Losses, Output
from gaze_kedro.flight.learning.networks.gaze_maps import (
    GAZE_SD,
    log_gaussian,
    mean_where_known,
    peak,
)
from gaze_kedro.flight.learning.networks.gril import BehaviourCloning
from gaze_kedro.flight.options import TrainingOptions

_DECAY, _UPSAMPLING = 0.8, 4


class Gabril(BehaviourCloning):
    def __init__(
        self,
        options: TrainingOptions,
        actions: Actions,
        gaze_weight: float = 10,
        temperature: float = 50,
        gaze_sd: float = GAZE_SD,
    ) -> None:
        super().__init__(options, actions)
        self.loss_weights["gaze"] = gaze_weight
        self._temperature, self._gaze_sd = temperature, gaze_sd

    def forward(self, frames: torch.Tensor) -> Output:
        controls, activity = self._controls_and_activity(frames)
        return controls, peak(activity)

    def _controls_and_activity(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        coarse = self.tower.encoder(frames)[1]
        strength = coarse.abs().sum(dim=1, keepdim=True) / self._temperature
        shares = strength.flatten(1).softmax(dim=1).view_as(strength)
        activity = functional.interpolate(shares, scale_factor=_UPSAMPLING, mode="bilinear")
        return self.control_head(self.tower.reduce(coarse).flatten(1)), activity

    def losses(self, batch: Batch) -> Losses:
        controls, activity = self._controls_and_activity(batch.frames)
        trail = batch.gaze_trail
        steps_away = (torch.arange(trail.shape[1], device=trail.device) - trail.shape[1] // 2).abs()
        blobs = log_gaussian(activity, trail, self._gaze_sd).exp().nan_to_num()
        mask = _DECAY ** steps_away.float() @ blobs
        errors = (_unit_range(activity.flatten(1)) - _unit_range(mask)).square().mean(dim=1)
        return {
            "control": self.control_loss(controls, batch),
            "gaze": mean_where_known(errors, batch.gaze),
        }


def _unit_range(maps: torch.Tensor) -> torch.Tensor:
    raised = maps - maps.amin(dim=1, keepdim=True)
    return raised / (raised.amax(dim=1, keepdim=True) + 1e-8)
