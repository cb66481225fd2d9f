"""Fly the scripted pilot and write what it saw and did, in GRIL's layout."""

import shutil
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from gaze_kedro.compute.fingerprint import DataHasher, code_fingerprint
from gaze_kedro.compute.jobs import ComputeOptions, Job, run_jobs
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.flight.demonstrations.gaze import scripted_gaze
from gaze_kedro.flight.demonstrations.pilot import ScriptedPilot
from gaze_kedro.flight.task import CONTROLS, START_COUNTS, STEP_SECONDS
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
            uncached = self.compute.model_copy(update={"cache": None})
            run_jobs(jobs, uncached, "Recording scripted demonstrations")
        folder.touch()
        return folder


def record_flight(folder: Path, index: int, seed: int) -> None:
    """Only a completed flight is kept, and it appears whole."""
    for attempt in count():
        draft = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
        try:
            if _fly(draft, index, derive_seed(seed, "demonstration", index, attempt)):
                if not folder.exists():
                    draft.rename(folder)
                return
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _fly(folder: Path, index: int, seed: int) -> bool:
    from gaze_kedro.flight.simulator import ForestSimulator

    simulator, pilot = ForestSimulator("seen"), ScriptedPilot()
    start = {"starts": "demonstration", "start": index % START_COUNTS["demonstration"]}
    frame, _ = simulator.reset(seed=seed, options=start)
    noise = Drift(_STICK_NOISE_SD, _STICK_NOISE_SECONDS, rng_for(seed, "sticks"))
    (folder / "rgb").mkdir()
    poses, decisions, flight = [], [], simulator.flight
    while flight.outcome is None:
        Image.fromarray(frame).save(folder / "rgb" / f"rgb_{flight.steps}.png", compress_level=1)
        poses.append(flight.pose)
        decisions.append(pilot.decide(flight))
        frame, *_ = simulator.step(decisions[-1].controls + noise.step())

    steps = np.arange(len(poses))
    log = pd.DataFrame({"timestamp": steps * round(STEP_SECONDS * 1e9), "epi_num": index})
    log = log.assign(step_num=steps, rgb_addr=[f"rgb/rgb_{step}.png" for step in steps])
    log[[f"act_{name}" for name in CONTROLS]] = [decision.controls for decision in decisions]
    log[["gaze_x", "gaze_y"]] = scripted_gaze(poses, decisions, rng_for(seed, "gaze"))
    log.assign(gaze_source=SCRIPTED).round(4).to_csv(folder / "log.csv", index=False)
    return flight.outcome == "completed"
