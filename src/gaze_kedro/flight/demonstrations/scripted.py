"""Fly the scripted pilot and write what it saw and did, in GRIL's layout."""

from pathlib import Path

import numpy as np

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.fingerprint import DataHasher, code_fingerprint
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.flight.demonstrations.gaze import scripted_gaze
from gaze_kedro.flight.demonstrations.pilot import ScriptedPilot
from gaze_kedro.flight.demonstrations.writing import FlightWriter
from gaze_kedro.flight.rules import START_COUNTS, STEP_SECONDS
from gaze_kedro.flight.world.physics import Drift
from gaze_kedro.flight.world.recipes import BUILT_IN, Recipe

SCRIPTED, _ATTEMPTS = "scripted", 50
# Added to the flown sticks and not to the recorded ones, so that the log shows recoveries.
_STICK_NOISE_SD, _STICK_NOISE_SECONDS = np.array([0.22, 0.12, 0.08, 0.25]), 0.8


def record_scripted_flights(
    flights: int, seed: int, root: Path, compute: ComputeOptions, forest: Recipe = BUILT_IN["seen"]
) -> Path:
    """Their folder, which is named for all that shapes them. Only the missing ones are flown."""
    key = DataHasher()((flights, seed, forest, code_fingerprint([__name__])))
    folder = root / f"seed-{seed}-{key[:8]}"
    paths = [folder / f"flight_{index:03}" for index in range(flights)]
    jobs = [
        Job(record_flight, {"folder": path, "forest": forest, "index": index, "seed": seed})
        for index, path in enumerate(paths)
        if not path.exists()
    ]
    if jobs:
        run_jobs(jobs, compute.on_this_machine(cache=None), "Recording scripted demonstrations")
    return folder


def record_flight(folder: Path, forest: Recipe, index: int, seed: int) -> None:
    """Only a completed flight is kept."""
    for attempt in range(_ATTEMPTS):
        if _fly(folder, forest, index, derive_seed(seed, "demonstration", index, attempt)):
            return
    raise InputError(f"The scripted pilot cannot reach the truck in the scene {forest.name}.")


def _fly(folder: Path, forest: Recipe, index: int, seed: int) -> bool:
    from gaze_kedro.flight.simulator import ForestSimulator

    simulator, pilot = ForestSimulator(forest), ScriptedPilot()
    start = {"starts": "demonstration", "start": index % START_COUNTS["demonstration"]}
    frame, _ = simulator.reset(seed=seed, options=start)
    noise = Drift(_STICK_NOISE_SD, _STICK_NOISE_SECONDS, rng_for(seed, "sticks"))
    poses, decisions, flight = [], [], simulator.flight
    with FlightWriter(folder.parent) as writer:
        while flight.outcome is None:
            poses.append(flight.pose)
            decisions.append(pilot.decide(flight))
            writer.add(frame, decisions[-1].controls)
            frame, *_ = simulator.step(decisions[-1].controls + noise.step())
        # Another run may have recorded the same flight meanwhile.
        if flight.outcome == "completed" and not folder.exists():
            gaze = scripted_gaze(poses, decisions, rng_for(seed, "gaze"))
            writer.finish(folder, index, STEP_SECONDS * np.arange(len(poses)), gaze, SCRIPTED)
    return flight.outcome == "completed"
