"""Fly an exported policy without PyTorch: python examples/fly_onnx.py POLICY.onnx"""

import sys

import numpy as np
import onnxruntime

from gaze_kedro.flight.simulator import ForestSimulator

policy = onnxruntime.InferenceSession(sys.argv[1])
simulator = ForestSimulator("seen")
frame, info = simulator.reset(seed=0, options={"starts": "validation", "start": 0})
# gril_plus and bc_plus have a second input: their memory, which starts at zero.
memory = [np.zeros((1, each.shape[1]), np.float32) for each in policy.get_inputs()[1:]]
while info["outcome"] == "flying":
    inputs = dict(zip(["frames", "memory"], [frame[None], *memory], strict=False))
    controls, *memory = policy.run(None, inputs)
    frame, *_, info = simulator.step(controls[0])
print(info["outcome"])
