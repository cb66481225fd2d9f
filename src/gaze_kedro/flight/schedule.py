"""Which policies to train and which flights to fly, and how to share them among the workers."""

from itertools import islice, product
from pathlib import Path

import pandas as pd

from gaze_kedro.common.errors import SimulatorLost
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job, call_by_name
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import FlightOptions, GrilOptions, SimulatorSpec
from gaze_kedro.flight.rollouts import fly


def train_all(
    plans: list[tuple[str, TrainingSet]],
    encoder: bytes,
    options: GrilOptions,
    seed: int,
    compute: ComputeOptions,
) -> list[list[Policy]]:
    """For each method and its data, a policy per seed. Training reads this machine's frames."""
    shared = {"encoder": encoder, "options": options.training}
    jobs = [
        call_by_name(
            f"{__package__}.learning.training.train_policy",
            shared | {"method": method, "data": data, "seed": seed + offset},
        )
        for (method, data), offset in product(plans, range(options.seeds))
    ]
    policies = iter(run_jobs(jobs, compute.on_this_machine(), "Training policies"))
    return [list(islice(policies, options.seeds)) for _ in plans]


def fly_all(
    policies: list[Policy], simulator: SimulatorSpec, plan: FlightOptions, compute: ComputeOptions
) -> pd.DataFrame:
    """A live simulator has one drone and one level, so it takes one flight at a time."""
    pairs = list(product(range(plan.start_count), range(plan.rollouts)))
    groups = [[pair] for pair in pairs] if simulator.live_scene else [pairs]
    scenes = [simulator.live_scene] if simulator.live_scene else plan.scenes
    shared = {"simulator": simulator, "starts": plan.starts}
    jobs = [
        Job(
            fly,
            shared | {"policy": policy, "scene": scene, "motion": motion, "pairs": group},
            (simulator.module,),
        )
        for policy, scene, motion, group in product(policies, scenes, plan.tasks, groups)
    ]
    if simulator.live_scene:
        compute = compute.on_this_machine(workers=1, cache=resume_folder(compute))
    # A chase takes about twice as long, and would leave the other workers idle if it came last.
    order = sorted(range(len(jobs)), key=lambda index: jobs[index].arguments["motion"] != "moving")
    finished: list[pd.DataFrame] = []
    try:
        flown = run_jobs(
            [jobs[index] for index in order],
            compute,
            f"Flying {policies[0].method}",
            finished.append,
        )
    except SimulatorLost as error:
        error.finished = finished
        raise
    return pd.concat([flown[order.index(i)] for i in range(len(jobs))], ignore_index=True)


def resume_folder(compute: ComputeOptions) -> str | None:
    """Live flights are kept only until their run completes, since the level may change unseen."""
    return compute.cache and str(Path(compute.cache, "unfinished_live_flights"))
