"""How far a policy is from the pilot on demonstrations that it did not learn from."""

from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.policy import Policy

CONSTANT = "(a constant)"
ERROR_COLUMNS = ["method", "seed", "action_error", "gaze_error", "flights", "frames"]
_LONGEST_STRETCH, _STRETCHES_AT_ONCE = 600, 32


def policy_errors(policy: Policy, test: TrainingSet) -> dict[str, Any]:
    """Each flight is replayed in order, so that a policy's memory works as it does in the air."""
    actor, labels = policy.actor(), test.labels.reset_index(drop=True)
    step = labels.groupby("flight").cumcount()
    # A stack's frames are a gap apart, so each phase of the gap is a stretch of its own.
    keys = [labels["flight"], step // _LONGEST_STRETCH, step % policy.options.stack_gap]
    stretches = sorted(labels.groupby(keys).indices.values(), key=len, reverse=True)
    controls, gaze = np.empty(test.controls().shape), np.full((len(labels), 2), np.nan)
    for first in range(0, len(stretches), _STRETCHES_AT_ONCE):
        group = stretches[first : first + _STRETCHES_AT_ONCE]
        memory = actor.blank_memory(len(group))
        for turn in range(len(group[0])):
            rows = [stretch[turn] for stretch in group if turn < len(stretch)]
            frames = list(test.frames(test.labels.index[rows].to_numpy()))
            controls[rows], points, memory = actor(frames, memory[: len(rows)])
            gaze[rows] = np.nan if points is None else points
    return {"method": policy.method, "seed": policy.seed} | _errors(controls, gaze, test)


def constant_errors(train: TrainingSet, test: TrainingSet) -> dict[str, Any]:
    """Of always giving the training flights' mean, or their commonest action."""
    controls = np.tile(train.controls().mean(axis=0), (len(test.labels), 1))
    return {"method": CONSTANT} | _errors(controls, train.labels[GAZE].mean().to_numpy(), test)


def _errors(controls: np.ndarray, gaze: np.ndarray, test: TrainingSet) -> dict[str, Any]:
    truth = test.controls()
    wrong = controls.argmax(axis=1) != truth.argmax(axis=1)
    misses = np.hypot(*(gaze - test.labels[GAZE].to_numpy()).T)
    return {
        "action_error": float(np.mean(wrong if test.actions.discrete else (controls - truth) ** 2)),
        "gaze_error": float(pd.Series(misses).mean()),
        "flights": test.flight_count,
        "frames": len(truth),
    }
