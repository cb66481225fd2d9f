"""The flight methods on real human gaze: one Ms. Pac-Man trial of Atari-HEAD (Zhang et al. 2019).

Every fifth block of 500 frames is held out. The joystick becomes roll (right) and throttle (down).
"""

import argparse
import zipfile
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import call_by_name
from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet, pack_frames
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import GrilOptions, Method
from gaze_kedro.flight.rules import ROLL, THROTTLE
from gaze_kedro.flight.schedule import train_all

SCREEN = np.array([160, 210])
JOYSTICK = ["roll", "throttle"]
# The Arcade Learning Environment's action numbers.
MOVES = {0: (0, 0), 2: (0, -1), 3: (1, 0), 4: (-1, 0), 5: (0, 1)}
MOVES |= {6: (1, -1), 7: (-1, -1), 8: (1, 1), 9: (-1, 1)}
# Training leaves out this many frames either side of a test block, which would look the same.
BLOCK, TEST_EVERY, GAP = 500, 5, 40
WORK = Path("data/benchmarks/atari_head")


def read_trial(folder: Path) -> pd.DataFrame:
    """A row per frame that has an action, in time order, with its median gaze on the screen."""
    with zipfile.ZipFile(folder / "frames.zip") as archive:
        archive.extractall(WORK / "frames")
    samples = pd.read_csv(folder / "gaze.csv.zip")
    gaze = samples[["gaze_position_x", "gaze_position_y"]] / SCREEN
    samples[GAZE] = gaze[((gaze >= 0) & (gaze <= 1)).all(axis=1)]
    rows = samples.groupby("frame_id")[["action", *GAZE]].median()
    rows = rows[rows["action"].isin(MOVES)].reset_index()
    rows["row"] = rows["frame_id"].str.rpartition("_")[2].astype(int)
    rows[JOYSTICK] = rows["action"].map(MOVES).tolist()
    return rows.sort_values("row", ignore_index=True).assign(
        frame=lambda table: [str(WORK / "frames" / f"{name}.png") for name in table["frame_id"]],
        flight=lambda table: table["row"] // BLOCK,
        pitch=0,
        yaw=0,
        log=str(folder),
        gaze_source="human",
    )


def split_by_time(frame_numbers: pd.Series) -> tuple[pd.Series, pd.Series]:
    def tested(shift: int) -> pd.Series:
        return (frame_numbers + shift) // BLOCK % TEST_EVERY == TEST_EVERY - 1

    return ~(tested(-GAP) | tested(0) | tested(GAP)), tested(0)


def errors(controls: np.ndarray, gaze: np.ndarray | None, truth: pd.DataFrame) -> dict[str, float]:
    sticks = truth[JOYSTICK].to_numpy()
    missed = np.nan if gaze is None else np.hypot(*((gaze - truth[GAZE].to_numpy()) * SCREEN).T)
    return {
        "action_mse": np.mean((controls - sticks) ** 2),
        "action_agreement": np.mean((np.round(controls) == sticks).all(axis=1)),
        "gaze_error_px": pd.Series(missed).mean(),
    }


def score(policy: Policy, test: TrainingSet) -> dict[str, object]:
    from gaze_kedro.flight.learning.acting import Actor

    actor, parts = Actor(policy), np.array_split(test.labels.index, len(test.labels) // 32)
    controls, gaze, _ = zip(*(actor(test.frames(part)) for part in parts), strict=True)
    points = None if gaze[0] is None else np.vstack(gaze)
    sticks = np.vstack(controls)[:, [ROLL, THROTTLE]]
    return {"method": policy.method} | errors(sticks, points, test.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with atari_head/")
    parser.add_argument("--methods", nargs="+", default=get_args(Method))
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    options = GrilOptions(seeds=3, training={"steps": arguments.steps})
    compute = ComputeOptions(cache="data/cache", workers=arguments.workers)

    rows = read_trial(arguments.data / "atari_head")
    data = pack_frames(rows, options.training.input_size, WORK)
    train, test = (replace(data, labels=data.labels[mask]) for mask in split_by_time(rows["row"]))
    source = {"name": options.training.encoder, "file": None}
    fetch = call_by_name("gaze_kedro.flight.learning.encoder.fetch_encoder", source)
    [encoder] = run_jobs([fetch], compute, None)
    trained = train_all(list(product(arguments.methods, [train])), encoder, options, 0, compute)
    jobs = [
        call_by_name("benchmarks.atari.score", {"policy": policy, "test": test})
        for policies in trained
        for policy in policies
    ]
    mean_gaze = train.labels[GAZE].mean().to_numpy()
    constants = {
        "mean sticks and gaze": train.labels[JOYSTICK].mean().to_numpy(),
        "commonest action": np.array(train.labels[JOYSTICK].value_counts().idxmax()),
    }
    results = [{"method": k} | errors(v, mean_gaze, test.labels) for k, v in constants.items()]
    table = pd.DataFrame(results + run_jobs(jobs, compute, "Scoring"))
    print(f"{len(train.labels):,} training and {len(test.labels):,} test frames; over three seeds:")
    print(table.groupby("method", sort=False).agg(["mean", "std"]).round(3).to_string())


if __name__ == "__main__":
    main()
