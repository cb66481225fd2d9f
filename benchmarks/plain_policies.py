"""Plain PyTorch loops, with the project's networks and settings. See `policies`.

They decode each frame once, and share out the methods, or the flights, with `joblib.Parallel`.
"""

from itertools import chain, product

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from PIL import Image

from benchmarks.common import shipped
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import shrink
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import FlightOptions, GrilOptions, MethodSpec, SimulatorSpec
from gaze_kedro.flight.rules import CONTROLS
from gaze_kedro.flight.world.recipes import SceneSpec

METHODS = [shipped(f"{name}.method") for name in ("agil", "gril", "bc", "bc_cgl")]
SCENES = [SceneSpec(name=name, like=name) for name in ("seen", "unseen")]
SIMULATOR = SimulatorSpec(model="gaze_kedro.flight.simulator.ForestSimulator")
PLAN = FlightOptions(starts="validation", rollouts=3)


def decoded(files: np.ndarray, size: int) -> np.ndarray:
    return np.array([shrink(np.asarray(Image.open(file)), size) for file in files])


class Frames:
    def __init__(self, rows: pd.DataFrame, size: int) -> None:
        parts = np.array_split(rows["frame"].to_numpy(), cpu_count())
        self.frames = np.concatenate(Parallel(-1)(delayed(decoded)(part, size) for part in parts))
        self.controls, self.gaze = (rows[list(c)].to_numpy(np.float32) for c in (CONTROLS, GAZE))

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: int) -> tuple[np.ndarray, ...]:
        from gaze_kedro.flight.learning.batches import Draft, mirror_at_random

        rng = np.random.default_rng()
        frame = self.frames[[index]]
        controls, gaze = self.controls[[index]], self.gaze[[index]]
        mirror_at_random(Draft(frame[None], controls, controls.copy(), gaze[None], None, None), rng)
        gain = np.float32(rng.lognormal(0, 0.15) * rng.lognormal(0, 0.05, (3, 1, 1)) / 255)
        return np.minimum(frame[0].transpose(2, 0, 1) * gain, 1), controls[0], gaze


def train_plainly(rows: pd.DataFrame, encoder: bytes, options: GrilOptions) -> list[float]:
    frames = Frames(rows, options.training.input_size)
    return Parallel(-1)(delayed(train_one)(name, frames, encoder, options) for name in METHODS)


def train_one(method: MethodSpec, frames: Frames, encoder: bytes, options: GrilOptions) -> float:
    """The control loss at the end of its training."""
    import safetensors.torch
    import torch

    from gaze_kedro.flight.learning.acting import build_network
    from gaze_kedro.flight.learning.batches import Batch
    from gaze_kedro.flight.learning.encoder import Encoder

    settings = options.training
    order = torch.utils.data.RandomSampler(frames, num_samples=settings.steps * settings.batch_size)
    loader = torch.utils.data.DataLoader(frames, settings.batch_size, sampler=order)
    network = build_network(method, settings, STICKS)
    for module in network.modules():
        if isinstance(module, Encoder):
            module.load_state_dict(safetensors.torch.load(encoder))
    for stage in network.stages():
        network.eval()
        optimiser = torch.optim.Adam(torch.nn.ModuleList(stage.modules).train().parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser,
            settings.learning_rate,
            settings.steps,
            pct_start=0.15,
            cycle_momentum=False,
        )
        history = []
        for tensors in loader:
            losses = stage.losses(Batch(*tensors, target=None, barred=None))
            optimiser.zero_grad()
            sum(stage.weights[name] * loss for name, loss in losses.items()).backward()
            optimiser.step()
            schedule.step()
            history.append({name: loss.item() for name, loss in losses.items()})
    return pd.DataFrame(history)["control"].tail(settings.steps // 10).mean()


def fly_plainly(policy: Policy) -> list[str]:
    flights = list(
        product(
            PLAN.scenes, PLAN.tasks, [PLAN.starts], range(PLAN.start_count), range(PLAN.rollouts)
        )
    )
    shares = [flights[first :: cpu_count()] for first in range(cpu_count())]
    return list(chain(*Parallel(-1)(delayed(fly_some)(policy, share) for share in shares)))


def fly_some(policy: Policy, flights: list[tuple]) -> list[str]:
    import torch

    from gaze_kedro.flight.learning.acting import Agent

    network, outcomes = Agent(policy).network, []
    for flight in flights:
        scene, task, starts, start, _ = flight
        simulator = SIMULATOR.build(scene)
        where = {"starts": starts, "start": start, "task": task}
        frame, info = simulator.reset(seed=derive_seed(policy.seed, *flight), options=where)
        while info["outcome"] == "flying":
            picture = torch.tensor(shrink(frame, policy.options.input_size)).permute(2, 0, 1)
            with torch.inference_mode():
                controls = network(picture[None] / 255)[0][0].clamp(-1, 1).numpy()
            frame, *_, info = simulator.step(controls)
        outcomes.append(info["outcome"])
    return outcomes
