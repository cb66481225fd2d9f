"""The one training loop."""

from collections.abc import Iterable

import pandas as pd
import safetensors.torch
import torch

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.neural import start_torch, without_subnormals
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.learning.acting import build_network
from gaze_kedro.flight.learning.batches import Batch, batches
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.gaze_sources import with_gaze
from gaze_kedro.flight.learning.networks.base import Network, Stage
from gaze_kedro.flight.learning.policy import Experience, Policy
from gaze_kedro.flight.options import GazeOptions, MethodSpec, TrainingOptions

_CURVE_POINTS = 60


def methods_with_gaze(
    methods: list[MethodSpec], options: TrainingOptions, actions: Actions
) -> list[str]:
    """Building each also shows a wrong entry before anything is trained."""
    if options.show_previous_action and actions.discrete:
        raise InputError("gril.training.show_previous_action needs continuous actions.")
    return [m.name for m in methods if _learns_from_gaze(build_network(m, options, actions))]


def _learns_from_gaze(network: Network) -> bool:
    return network.learns_from_gaze or any(s.weights.get("gaze") for s in network.stages())


def train_policy(
    method: MethodSpec,
    data: TrainingSet,
    gaze: GazeOptions,
    encoder: bytes,
    options: TrainingOptions,
    seed: int,
) -> Policy:
    """The weights after the last step are kept: no flight takes part in choosing them."""
    device = start_torch(seed)
    network = build_network(method, options, data.actions)
    for module in network.modules():
        if isinstance(module, Encoder):
            module.load_state_dict(safetensors.torch.load(encoder))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    gaze = gaze if _learns_from_gaze(network) else GazeOptions(source="none")
    data = with_gaze(data, gaze, seed)

    curves = []
    for stage in network.stages():
        network.eval()
        augment = network.augmentation(data, rng_for(seed, "paint"))
        curves.append(_train(stage, batches(data, options, augment, seed, device), options))
    losses = pd.concat(curves, ignore_index=True)
    weights = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    watched = data.labels.dropna()
    return Policy(
        method,
        seed,
        options,
        data.actions,
        data.gaze_source,
        gaze,
        Experience(
            flights=data.flight_count,
            frames=len(data.labels),
            flights_with_gaze=watched["flight"].nunique(),
            frames_with_gaze=len(watched),
        ),
        safetensors.torch.save(weights),
        losses[(losses["loss"] != "gaze") | (len(watched) > 0)],
    )


@without_subnormals()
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
        # Reading a number at every step would make a GPU wait.
        history.append(torch.stack(list(losses.values())).detach())
    curve = pd.DataFrame(torch.stack(history).tolist(), columns=list(losses))
    curve["step"] = range(1, options.steps + 1)
    smoothed = curve.groupby(curve.index * _CURVE_POINTS // options.steps).mean()
    return smoothed.melt("step", var_name="loss")
