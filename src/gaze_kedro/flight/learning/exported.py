"""A policy's ONNX file, flown without PyTorch."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.learning.frames import shrink
from gaze_kedro.flight.learning.policy import Action, Policy, check_format, described


def one_thread_session(model: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class ExportedActor:
    def __init__(self, model: bytes) -> None:
        self._session = one_thread_session(model)
        frames, *memory = self._session.get_inputs()
        self._size, self._memory_size = frames.shape[1], memory[0].shape[1] if memory else 0

    def blank_memory(self, flights: int) -> np.ndarray:
        return np.zeros((flights, self._memory_size), np.float32)

    def __call__(self, frames: Sequence[np.ndarray], memory: np.ndarray) -> Action:
        pictures = np.stack([shrink(frame, self._size) for frame in frames])
        inputs = {"frames": pictures} | ({"memory": memory} if self._memory_size else {})
        controls, *remembered = self._session.run(None, inputs)
        return Action(controls, None, remembered[0] if remembered else memory)


class ExportedPolicy(Policy):
    """Its `weights` are the whole file. One of format 1 does not say how it was trained."""

    @classmethod
    def of(cls, model: bytes, path: str) -> ExportedPolicy:
        try:
            notes = one_thread_session(model).get_modelmeta().custom_metadata_map
            version = int(notes["format_version"])
        except Exception as error:  # The runtime's errors share no other base.
            raise InputError(f"{path} is no policy that gaze-kedro exported: {error!r}") from error
        check_format(version, path)
        entry = notes | {"gaze_source": notes["gaze"]} | json.loads(notes.get("policy", "{}"))
        return cls(**described(entry), weights=model, losses=pd.DataFrame())

    @property
    def modules(self) -> tuple[str, ...]:
        return (__name__,)

    def actor(self) -> Any:
        return ExportedActor(self.weights)
