"""One frame to sticks on one thread: the exported policy against eager PyTorch."""

import argparse

import numpy as np

from benchmarks.common import seconds
from gaze_kedro.compute.worker import quietly
from gaze_kedro.datasets import PoliciesDataset
from gaze_kedro.flight.learning.acting import Actor
from gaze_kedro.flight.learning.export import export_policy
from gaze_kedro.flight.learning.exported import one_thread_session
from gaze_kedro.flight.simulator import ForestSimulator

FRAMES = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="+", help="policies.json files")
    simulator = ForestSimulator()
    frames = [simulator.reset(seed=seed)[0][None] for seed in range(FRAMES)]
    for path in parser.parse_args().policies:
        policy = PoliciesDataset(str(path)).load()[0]
        with quietly():
            actor, exported = Actor(policy), one_thread_session(export_policy(policy))
        memory = {"memory": blank} if (blank := actor.blank_memory(1)).size else {}
        feeds = [{"frames": frame} | memory for frame in frames]
        times = [(seconds(actor, f["frames"]), seconds(exported.run, None, f)) for f in feeds]
        eager, fast = 1000 * np.median(times, axis=0)
        error = max(np.abs(actor(f["frames"])[0] - exported.run(None, f)[0]).max() for f in feeds)
        print(
            f"{policy.method} at {policy.options.input_size} px: PyTorch {eager:.2f} ms, "
            f"ONNX {fast:.2f} ms, ratio {eager / fast:.1f}, largest difference {error:.0e}"
        )


if __name__ == "__main__":
    main()
