"""A policy as one ONNX file, from camera frames to sticks. Runs in workers."""

import numpy as np
import onnx
import onnxruntime
import torch

from gaze_kedro.flight.learning.acting import Actor, load_network
from gaze_kedro.flight.learning.policy import FORMAT_VERSION, Policy
from gaze_kedro.flight.rules import CONTROLS, FRAME_SIZE

TOLERANCE = 1e-4


class _Deployed(torch.nn.Module):
    """No gaze leaves, so the exporter drops whatever served only to predict gaze."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.network, self.factor = load_network(policy), FRAME_SIZE // policy.options.input_size

    def forward(self, frames: torch.Tensor, *memory: torch.Tensor) -> list[torch.Tensor]:
        pictures = frames.permute(0, 3, 1, 2).float()
        if self.factor > 1:
            # Rounded to whole levels, as `shrink` leaves them.
            pictures = (torch.nn.functional.avg_pool2d(pictures, self.factor) + 0.5).floor()
        controls, _, remembered = self.network.act(pictures / 255, *memory or [torch.empty(0)])
        return [controls.clamp(-1, 1), *[remembered] * len(memory)]


def export_policy(policy: Policy) -> bytes:
    """Takes `frames`, uint8 RGB of (n, 224, 224, 3), and returns `controls` of (n, 4).

    A policy with a memory also takes `memory`, and returns `next_memory`.
    """
    frames = np.random.default_rng(0).integers(
        256, size=(3, FRAME_SIZE, FRAME_SIZE, 3), dtype=np.uint8
    )
    actor, batch = Actor(policy), {0: torch.export.Dim("n")}
    memory = actor.blank_memory(len(frames))
    inputs = {"frames": frames} | ({"memory": memory} if memory.size else {})
    program = torch.onnx.export(
        _Deployed(policy).eval(),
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
    described |= {"gaze": policy.gaze_source, "controls": " ".join(CONTROLS)}
    onnx.helper.set_model_props(model, {key: str(value) for key, value in described.items()})

    exported = model.SerializeToString()
    [controls] = one_thread_session(exported).run(["controls"], inputs)
    if (error := np.abs(controls - actor(list(frames)).controls).max()) > TOLERANCE:
        raise RuntimeError(f"The exported {policy.method} differs from PyTorch by {error:.2g}.")
    return exported


def one_thread_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
