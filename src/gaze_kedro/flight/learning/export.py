"""A policy as one ONNX file, from camera frames to sticks. Runs in workers."""

import json

import numpy as np
import onnx
import torch

from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.learning.acting import Actor, Agent
from gaze_kedro.flight.learning.exported import ExportedActor
from gaze_kedro.flight.learning.policy import FORMAT_VERSION, Policy
from gaze_kedro.flight.rules import FRAME_SIZE

TOLERANCE = 1e-4


class _Deployed(torch.nn.Module):
    """No gaze leaves, so the exporter drops whatever served only to predict gaze."""

    def __init__(self, policy: Policy, size: int) -> None:
        super().__init__()
        self.agent, self.factor = Agent(policy), size // policy.options.input_size

    def forward(self, frames: torch.Tensor, *memory: torch.Tensor) -> list[torch.Tensor]:
        pictures = frames.permute(0, 3, 1, 2).float()
        if self.factor > 1:
            # Rounded to whole levels, as `shrink` leaves them.
            pictures = (torch.nn.functional.avg_pool2d(pictures, self.factor) + 0.5).floor()
        blank = pictures.new_zeros(pictures.shape[0], 0)
        controls, _, remembered = self.agent(pictures / 255, *memory or [blank])
        return [controls, *[remembered] * len(memory)]


def export_policy(policy: Policy) -> bytes:
    """Takes uint8 RGB `frames`, of (n, 224, 224, 3) for a drone, and returns `controls`.

    A policy with a memory also takes `memory`, and returns `next_memory`.
    """
    size = FRAME_SIZE if policy.actions == STICKS else policy.options.input_size
    frames = np.random.default_rng(0).integers(256, size=(3, size, size, 3), dtype=np.uint8)
    deployed, batch = _Deployed(policy, size).eval(), {0: torch.export.Dim("n")}
    memory = np.zeros((len(frames), deployed.agent.memory_size), np.float32)
    inputs = {"frames": frames} | ({"memory": memory} if memory.size else {})
    program = torch.onnx.export(
        deployed,
        tuple(map(torch.from_numpy, inputs.values())),
        input_names=list(inputs),
        output_names=["controls", "next_memory"][: len(inputs)],
        dynamic_shapes=(batch, (batch,))[: len(inputs)],
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's source line, which would publish the user's own paths.
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    described = {"format_version": FORMAT_VERSION, "method": policy.method, "seed": policy.seed}
    described |= {"gaze": policy.gaze_source, "controls": " ".join(policy.actions.names)}
    described["policy"] = json.dumps(policy.description())
    onnx.helper.set_model_props(model, {key: str(value) for key, value in described.items()})

    exported = model.SerializeToString()
    ours, theirs = ExportedActor(exported), Actor(policy)
    difference = ours(list(frames), memory).controls - theirs(list(frames)).controls
    if (error := np.abs(difference).max()) > TOLERANCE:
        raise RuntimeError(f"The exported {policy.method} differs from PyTorch by {error:.2g}.")
    return exported
