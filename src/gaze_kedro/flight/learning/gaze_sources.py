"""The gaze that a method learns from: as recorded, or one of its controls."""

from dataclasses import replace

import numpy as np

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.options import GazeOptions
from gaze_kedro.flight.rules import YAW_PER_RADIAN

# Just below the horizon, where things on the ground stand.
_TARGET_HEIGHT = 0.55


def point_of_yaw(yaw: np.ndarray) -> np.ndarray:
    """Where in the frame a pilot is turning to."""
    across = 0.5 + np.tan(yaw / YAW_PER_RADIAN) / 2
    return np.column_stack([across.clip(0, 1), np.full(len(yaw), _TARGET_HEIGHT)])


def with_gaze(data: TrainingSet, options: GazeOptions, seed: int) -> TrainingSet:
    rng, gaze = rng_for(seed, "gaze source"), data.labels[GAZE].to_numpy()
    if options.source == "sticks":
        if data.actions != STICKS:
            raise InputError(f"Gaze from the sticks needs a drone's, not {data.actions}.")
        gaze = point_of_yaw(data.labels["yaw"].to_numpy())
    elif options.source == "shuffled":
        gaze = rng.permutation(gaze)
    flights = data.labels["flight"]
    with_any = flights[~np.isnan(gaze[:, 0])].unique()
    kept = rng.permutation(with_any)[: max(round(options.share * len(with_any)), 1)]
    gaze = np.clip(gaze + rng.normal(0, options.noise, gaze.shape), 0, 1).astype(np.float32)
    gaze[~flights.isin(kept) | (options.source == "none")] = np.nan
    return replace(data, labels=data.labels.assign(**dict(zip(GAZE, gaze.T, strict=True))))
