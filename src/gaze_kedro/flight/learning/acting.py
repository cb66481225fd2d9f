"""Fly with a trained policy. Gaze is never an input."""

from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch

from gaze_kedro.compute.neural import start_torch
from gaze_kedro.flight.learning.frames import shrink
from gaze_kedro.flight.learning.networks import NETWORKS
from gaze_kedro.flight.learning.policy import Policy


def load_network(policy: Policy) -> torch.nn.Module:
    network = NETWORKS[policy.method](policy.options).eval()
    network.load_state_dict(safetensors.torch.load(policy.weights))
    return network


class Actor:
    def __init__(self, policy: Policy) -> None:
        self._device, self._size = start_torch(policy.seed), policy.options.input_size
        self._network = load_network(policy)
        self._network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def __call__(self, frames: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray | None]:
        """Controls, and the predicted gaze if the method has one, for each RGB frame."""
        pictures = torch.from_numpy(np.stack([shrink(frame, self._size) for frame in frames]))
        controls, gaze = self._network(pictures.to(self._device).permute(0, 3, 1, 2) / 255)
        return controls.clamp(-1, 1).cpu().numpy(), None if gaze is None else gaze.cpu().numpy()
