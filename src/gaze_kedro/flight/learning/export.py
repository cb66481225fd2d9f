"""A policy as one ONNX file, from camera frames to sticks. Runs in workers."""

import numpy as np
import onnx
import onnxruntime
import torch

from gaze_kedro.flight.learning.acting import Actor, load_network
from gaze_kedro.flight.learning.policy import FORMAT_VERSION, Policy
from gaze_kedro.flight.task import CONTROLS, FRAME_SIZE

TOLERANCE = 1e-4


class _Deployed(torch.nn.Module):
    """Only the controls leave, so the exporter drops whatever served only to predict gaze."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.network, self.factor = load_network(policy), FRAME_SIZE // policy.options.input_size

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        pictures = frames.permute(0, 3, 1, 2).float()
        if self.factor > 1:
            # Rounded to whole levels, as `shrink` leaves them.
            pictures = (torch.nn.functional.avg_pool2d(pictures, self.factor) + 0.5).floor()
        return self.network(pictures / 255)[0].clamp(-1, 1)


def export_policy(policy: Policy) -> bytes:
    """Takes `frames`, uint8 RGB of (n, 224, 224, 3), and returns `controls` of (n, 4)."""
    frames = np.random.default_rng(0).integers(
        256, size=(3, FRAME_SIZE, FRAME_SIZE, 3), dtype=np.uint8
    )
    program = torch.onnx.export(
        _Deployed(policy).eval(),
        (torch.from_numpy(frames),),
        input_names=["frames"],
        output_names=["controls"],
        dynamic_shapes=({0: torch.export.Dim("n")},),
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
    [controls] = one_thread_session(exported).run(None, {"frames": frames})
    if (error := np.abs(controls - Actor(policy)(list(frames))[0]).max()) > TOLERANCE:
        raise RuntimeError(f"The exported {policy.method} differs from PyTorch by {error:.2g}.")
    return exported


def one_thread_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
