"""The one training loop."""

from collections.abc import Iterable

import pandas as pd
import safetensors.torch
import torch

from gaze_kedro.compute.neural import start_torch
from gaze_kedro.flight.learning.batches import Batch, batches
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.networks import NETWORKS
from gaze_kedro.flight.learning.networks.base import Stage
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import TrainingOptions

_CURVE_POINTS = 60


def train_policy(
    method: str, data: TrainingSet, encoder: bytes, options: TrainingOptions, seed: int
) -> Policy:
    """The weights after the last step are kept: no flight takes part in choosing them."""
    device = start_torch(seed)
    network = NETWORKS[method](options)
    for module in network.modules():
        if isinstance(module, Encoder):
            module.load_state_dict(safetensors.torch.load(encoder))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    curves = []
    for stage in network.stages():
        network.eval()
        stream = batches(data, method, options.steps, options.batch_size, seed, device)
        curves.append(_train(stage, stream, options))
    weights = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    losses = pd.concat(curves, ignore_index=True)
    return Policy(method, seed, options, data.gaze_source, safetensors.torch.save(weights), losses)


def _train(stage: Stage, stream: Iterable[Batch], options: TrainingOptions) -> pd.DataFrame:
    parameters = torch.nn.ModuleList(stage.modules).train().parameters()
    optimiser = torch.optim.Adam(parameters, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, options.learning_rate, options.steps, pct_start=0.15, cycle_momentum=False
    )
    history = []
    for batch in stream:
        losses = stage.losses(batch)
        optimiser.zero_grad()
        torch.stack([stage.weights[name] * loss for name, loss in losses.items()]).sum().backward()
        optimiser.step()
        schedule.step()
        history.append({name: loss.item() for name, loss in losses.items()})
    curve = pd.DataFrame(history).assign(step=range(1, options.steps + 1))
    smoothed = curve.groupby(curve.index * _CURVE_POINTS // options.steps).mean()
    return smoothed.melt("step", var_name="loss")
