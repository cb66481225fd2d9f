"""Train the paper's four policies, and fly one: the project's jobs against plain PyTorch loops."""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import empty_folder
from benchmarks.common import in_new_process
from benchmarks.plain_policies import METHODS, PLAN, SCENES, SIMULATOR, fly_plainly, train_plainly
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.flight.demonstrations.logs import read_logs
from gaze_kedro.flight.demonstrations.scripted import record_scripted_flights
from gaze_kedro.flight.learning.frames import pack_frames
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import GrilOptions
from gaze_kedro.flight.schedule import fly_all, train_all
from gaze_kedro.pipelines.gril.nodes import fetch_pretrained_encoder

UNCACHED = ComputeOptions()


def train(rows: pd.DataFrame, encoder: bytes, options: GrilOptions) -> list[Policy]:
    """Decoding the frames counts, as it does for the plain loop."""
    with empty_folder() as folder:
        data = pack_frames(rows, options.training.input_size, folder)
        return [
            p for [p] in train_all(list(product(METHODS, [data])), encoder, options, 0, UNCACHED)
        ]


def fly(policy: Policy) -> list[str]:
    return list(fly_all([policy], SIMULATOR, SCENES, PLAN, UNCACHED)["outcome"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    steps = parser.parse_args().steps
    options = GrilOptions(training={"steps": steps})
    folder = record_scripted_flights(30, 0, Path("data/01_raw/scripted_demonstrations"), UNCACHED)
    given = read_logs(folder), fetch_pretrained_encoder(options, UNCACHED), options

    (fast, policies), (slow, plain_losses) = (
        in_new_process(f, *given) for f in (train, train_plainly)
    )
    losses = [
        p.losses.query(f"loss == 'control' and step > {0.9 * steps}")["value"].mean()
        for p in policies
    ]
    print(
        f"Training, {steps} steps: {fast:.0f} s against {slow:.0f} s, ratio {slow / fast:.2f}; "
        f"final control error {np.mean(losses):.4f} against {np.mean(plain_losses):.4f}",
        flush=True,
    )
    gril = next(policy for policy in policies if policy.method == "gril")
    (fast, flown), (slow, plain) = (in_new_process(side, gril) for side in (fly, fly_plainly))
    print(
        f"{len(flown)} flights: {fast:.0f} s against {slow:.0f} s, ratio {slow / fast:.2f}; "
        f"{flown.count('completed')} completed against {plain.count('completed')}"
    )


if __name__ == "__main__":
    main()
