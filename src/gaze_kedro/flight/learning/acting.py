"""Fly with a trained policy. Gaze is never an input."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch

from gaze_kedro.compute.neural import start_torch
from gaze_kedro.flight.learning.frames import shrink
from gaze_kedro.flight.learning.networks import NETWORKS
from gaze_kedro.flight.learning.networks.base import Network
from gaze_kedro.flight.learning.policy import Policy


def load_network(policy: Policy) -> Network:
    network = NETWORKS[policy.method](policy.options).eval()
    network.load_state_dict(safetensors.torch.load(policy.weights))
    return network


class Action(NamedTuple):
    """A row per frame. `gaze` is the predicted point, if the method has one."""

    controls: np.ndarray
    gaze: np.ndarray | None
    memory: np.ndarray


class Actor:
    def __init__(self, policy: Policy) -> None:
        self._device, self._size = start_torch(policy.seed), policy.options.input_size
        self._network = load_network(policy)
        self._network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def blank_memory(self, flights: int) -> np.ndarray:
        return np.zeros((flights, self._network.memory_size), np.float32)

    @torch.inference_mode()
    def __call__(self, frames: Sequence[np.ndarray], memory: np.ndarray | None = None) -> Action:
        """One RGB frame per flight, and the `memory` of each flight's last action, if any."""
        pictures = torch.from_numpy(np.stack([shrink(frame, self._size) for frame in frames]))
        state = torch.from_numpy(self.blank_memory(len(frames)) if memory is None else memory)
        controls, gaze, state = self._network.act(
            pictures.to(self._device).permute(0, 3, 1, 2) / 255, state.to(self._device)
        )
        point = None if gaze is None else gaze.cpu().numpy()
        return Action(controls.clamp(-1, 1).cpu().numpy(), point, state.cpu().numpy())
