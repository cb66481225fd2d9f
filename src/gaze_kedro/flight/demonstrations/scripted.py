"""Fly the scripted pilot and write what it saw and did, in GRIL's layout."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from gaze_kedro.compute.fingerprint import DataHasher, code_fingerprint
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.flight.demonstrations.gaze import scripted_gaze
from gaze_kedro.flight.demonstrations.pilot import ScriptedPilot
from gaze_kedro.flight.demonstrations.writing import FlightWriter
from gaze_kedro.flight.task import START_COUNTS, STEP_SECONDS
from gaze_kedro.flight.world.physics import Drift

SCRIPTED = "scripted"
# Added to the flown sticks and not to the recorded ones, so that the log shows recoveries.
_STICK_NOISE_SD, _STICK_NOISE_SECONDS = np.array([0.22, 0.12, 0.08, 0.25]), 0.8


@dataclass(frozen=True)
class ScriptedFlights:
    """Demonstrations yet to be flown. They are too large to hold, so they stream to disk."""

    flights: int
    seed: int
    compute: ComputeOptions

    def write(self, root: Path) -> Path:
        """Record the flights that are missing from this plan's folder, and return it."""
        key = DataHasher()((self.flights, self.seed, code_fingerprint([__name__])))
        folder = root / f"seed-{self.seed}-{key[:8]}"
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"flight_{index:03}" for index in range(self.flights)]
        jobs = [
            Job(record_flight, {"folder": path, "index": index, "seed": self.seed})
            for index, path in enumerate(paths)
            if not path.exists()
        ]
        if jobs:
            uncached = self.compute.on_this_machine(cache=None)
            run_jobs(jobs, uncached, "Recording scripted demonstrations")
        folder.touch()
        return folder


def record_flight(folder: Path, index: int, seed: int) -> None:
    """Only a completed flight is kept."""
    for attempt in count():
        if _fly(folder, index, derive_seed(seed, "demonstration", index, attempt)):
            return


def _fly(folder: Path, index: int, seed: int) -> bool:
    from gaze_kedro.flight.simulator import ForestSimulator

    simulator, pilot = ForestSimulator("seen"), ScriptedPilot()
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
