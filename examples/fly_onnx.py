"""Fly an exported policy without PyTorch: python examples/fly_onnx.py POLICY.onnx"""

import sys

import onnxruntime

from gaze_kedro.flight.simulator import ForestSimulator

policy = onnxruntime.InferenceSession(sys.argv[1])
simulator = ForestSimulator("seen")
frame, info = simulator.reset(seed=0, options={"starts": "validation", "start": 0})
while info["outcome"] == "flying":
    [controls] = policy.run(None, {"frames": frame[None]})
    frame, *_, info = simulator.step(controls[0])
print(info["outcome"])
