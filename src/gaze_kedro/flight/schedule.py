"""Which policies to train and which flights to fly, and how to share them among the workers."""

from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path

import pandas as pd

from gaze_kedro.common.errors import SimulatorLost
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job, call_by_name
from gaze_kedro.flight.actions import STICKS, Actions
from gaze_kedro.flight.games import actions_of
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import (
    FlightOptions,
    GameSpec,
    GrilOptions,
    MethodSpec,
    SimulatorSpec,
)
from gaze_kedro.flight.rollouts import Sortie, fly
from gaze_kedro.flight.world.recipes import SceneSpec

_FLIGHTS_A_JOB = 50


def train_all(
    plans: list[tuple[MethodSpec, TrainingSet]],
    encoder: bytes,
    options: GrilOptions,
    seed: int,
    compute: ComputeOptions,
) -> list[list[Policy]]:
    """For each method and its data, a policy per seed. Training reads this machine's frames."""
    shared = {"encoder": encoder, "options": options.training}
    counts = [method.seeds or options.seeds for method, _ in plans]
    jobs = [
        call_by_name(
            f"{__package__}.learning.training.train_policy",
            shared
            | {"method": method.model_copy(update={"seeds": None}), "data": data}
            | {"gaze": method.gaze_in(options), "seed": seed + offset},
            (method.module,),
        )
        for (method, data), count in zip(plans, counts, strict=True)
        for offset in range(count)
    ]
    policies = iter(run_jobs(jobs, compute.on_this_machine(), "Training policies"))
    return [list(islice(policies, count)) for count in counts]


def check_fit(
    actions: Actions, simulator: SimulatorSpec | GameSpec, whose: str, advice: str
) -> None:
    if isinstance(simulator, GameSpec):
        actions.check_fit(actions_of(simulator), whose, simulator.name, advice)
    else:
        actions.check_fit(STICKS, whose, "the flight simulator", advice)


def plan_sorties(scenes: Sequence[SceneSpec], plan: FlightOptions) -> list[list[Sortie]]:
    """In groups that fly together."""
    groups = []
    for scene, motion in product(scenes, plan.tasks):
        each = product(scene.recipes(), range(plan.start_count), range(plan.rollouts))
        sorties = [Sortie(scene.name, f, motion, plan.starts, start, n) for f, start, n in each]
        groups += [sorties[i : i + _FLIGHTS_A_JOB] for i in range(0, len(sorties), _FLIGHTS_A_JOB)]
    return groups


def fly_all(
    policies: list[Policy],
    simulator: SimulatorSpec,
    scenes: Sequence[SceneSpec],
    plan: FlightOptions,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """A live simulator has one drone and one level, so it takes one flight at a time."""
    if level := simulator.live_scene:
        together = plan_sorties([SceneSpec(name=level, like=level)], plan)
        groups = [[sortie] for group in together for sortie in group]
        compute = compute.on_this_machine(workers=1, cache=resume_folder(compute))
    else:
        groups = plan_sorties(scenes, plan)
    jobs = [
        Job(
            fly,
            {"policy": policy, "simulator": simulator, "sorties": group},
            (simulator.module, *policy.modules),
        )
        for policy, group in product(policies, groups)
    ]
    # A chase takes about twice as long, and would leave the other workers idle if it came last.
    order = sorted(range(len(jobs)), key=lambda i: groups[i % len(groups)][0].motion != "moving")
    finished: list[pd.DataFrame] = []
    try:
        description = f"Flying {policies[0].method}"
        flown = run_jobs([jobs[index] for index in order], compute, description, finished.append)
    except SimulatorLost as error:
        error.finished = finished
        raise
    return pd.concat([flown[order.index(i)] for i in range(len(jobs))], ignore_index=True)


def resume_folder(compute: ComputeOptions) -> str | None:
    """Live flights are kept only until their run completes, since the level may change unseen."""
    return compute.cache and str(Path(compute.cache, "unfinished_live_flights"))
