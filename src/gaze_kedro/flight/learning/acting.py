"""Act with a trained policy. Gaze is never an input."""

import pkgutil
from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.neural import start_torch
from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.learning.batches import with_action_shown
from gaze_kedro.flight.learning.encoder import check_encoder
from gaze_kedro.flight.learning.frames import shrink
from gaze_kedro.flight.learning.networks.base import Network, Step
from gaze_kedro.flight.learning.policy import Action, Policy
from gaze_kedro.flight.options import MethodSpec, TrainingOptions


def build_network(method: MethodSpec, options: TrainingOptions, actions: Actions) -> Network:
    check_encoder(options.encoder)
    try:
        model = pkgutil.resolve_name(method.model)
        if not (isinstance(model, type) and issubclass(model, Network)):
            raise TypeError(f"it is no subclass of {Network.__module__}.Network")
        return model(options, actions, **method.settings)
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(
            f"The method {method.name} cannot build {method.model}: {error}. Correct its catalog "
            "entry, or leave it out of gril.methods; your own module belongs in the project's "
            "folder."
        ) from error


class Agent(torch.nn.Module):
    """A network, with the earlier frames and the last action that it was trained to be shown.

    Those travel in the memory, after the network's own.
    """

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        options, self._discrete = policy.options, policy.actions.discrete
        self.network = build_network(policy.spec, options, policy.actions)
        self.network.load_state_dict(safetensors.torch.load(policy.weights))
        self._own = self.network.memory_size
        self._shown = options.show_previous_action * len(policy.actions.names)
        self._earlier = 3 * (options.stack - 1) * options.input_size**2
        self.memory_size = self._own + self._shown + self._earlier
        self.eval()

    def forward(self, frames: torch.Tensor, memory: torch.Tensor) -> Step:
        """A discrete action comes as a probability for each."""
        kept = []
        if self._earlier:
            earlier = memory[:, -self._earlier :].unflatten(1, (-1, *frames.shape[2:]))
            frames = torch.cat([earlier, frames], dim=1)
            kept = [frames[:, 3:].flatten(1)]
        if self._shown:
            frames = with_action_shown(frames, memory[:, self._own : self._own + self._shown])
        controls, gaze, own = self.network.act(frames, memory[:, : self._own])
        controls = controls.softmax(dim=1) if self._discrete else controls.clamp(-1, 1)
        return controls, gaze, torch.cat([own, controls[:, : self._shown], *kept], dim=1)


class Actor:
    """Always on the CPU, as the export is, so that the two agree wherever it was trained."""

    def __init__(self, policy: Policy) -> None:
        start_torch(policy.seed)
        self._size = policy.options.input_size
        self._agent, self._knows_gaze = Agent(policy), policy.gaze.source != "none"
        self._agent.to(memory_format=torch.channels_last)

    def blank_memory(self, flights: int) -> np.ndarray:
        return np.zeros((flights, self._agent.memory_size), np.float32)

    @torch.inference_mode()
    def __call__(self, frames: Sequence[np.ndarray], memory: np.ndarray | None = None) -> Action:
        """One RGB frame per flight, and the `memory` of each flight's last action, if any."""
        pictures = torch.from_numpy(np.stack([shrink(frame, self._size) for frame in frames]))
        state = torch.from_numpy(self.blank_memory(len(frames)) if memory is None else memory)
        controls, gaze, state = self._agent(pictures.permute(0, 3, 1, 2) / 255, state)
        point = gaze.numpy() if gaze is not None and self._knows_gaze else None
        return Action(controls.numpy(), point, state.numpy())
