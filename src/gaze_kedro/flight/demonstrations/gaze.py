"""Scripted gaze. It is not human, and the shares below are assumptions, not measurements."""

from collections.abc import Sequence

import numpy as np

from gaze_kedro.flight.demonstrations.pilot import Decision
from gaze_kedro.flight.demonstrations.writing import MISSING_GAZE
from gaze_kedro.flight.rules import FIELD_OF_VIEW, STEP_SECONDS, Pose

_LEAD_FRAMES = 2
_FIXATION_SECONDS, _SACCADE_SECONDS = 0.3, 0.04
_OBSTACLE_SHARE = 0.6
_SEARCH_BEARING, _SEARCH_BEARING_SD = np.radians(32), np.radians(4)
_NOISE_SD, _CALIBRATION_SD = np.radians([0.7, 0.5]) / FIELD_OF_VIEW
_BLINKS_PER_FRAME, _BLINK_FRAMES = 0.025, 2


def scripted_gaze(
    poses: Sequence[Pose], decisions: Sequence[Decision], rng: np.random.Generator
) -> np.ndarray:
    """A point per frame, 0 to 1 from the top left, or `MISSING_GAZE`.

    The eyes hold a place in the world for a fixation, and pick it for what the hands will do
    two frames later: the turn while searching, then the truck or a near obstacle.
    """
    gaze = np.empty((len(poses), 2))
    target, seconds_left = np.zeros(3), 0.0
    for frame, pose in enumerate(poses):
        saccade = seconds_left <= 0 or not _in_frame(pose.project(target))
        if saccade:
            target = _choose(pose, decisions[min(frame + _LEAD_FRAMES, len(poses) - 1)], rng)
            seconds_left = rng.lognormal(np.log(_FIXATION_SECONDS) - 0.2, 0.4)
        seconds_left -= STEP_SECONDS
        gaze[frame] = np.clip(pose.project(target), 0, 1)
        if saccade and frame and rng.random() < _SACCADE_SECONDS / STEP_SECONDS:
            gaze[frame] += rng.random() * (gaze[frame - 1] - gaze[frame])
    error = rng.normal(0, _CALIBRATION_SD, 2) + rng.normal(0, _NOISE_SD, gaze.shape)
    blinks = np.convolve(rng.random(len(gaze)) < _BLINKS_PER_FRAME, np.ones(_BLINK_FRAMES))
    return np.where(blinks[: len(gaze), None] > 0, MISSING_GAZE, np.clip(gaze + error, 0, 1))


def _choose(pose: Pose, coming: Decision, rng: np.random.Generator) -> np.ndarray:
    if coming.truck is None:
        bearing = rng.normal(_SEARCH_BEARING, _SEARCH_BEARING_SD)
        ahead = 30 * np.array([np.sin(bearing), np.cos(bearing)]) @ pose.axes
        return np.append(pose.position[:2] + ahead, 1.5)
    obstacle = coming.obstacle
    if (
        obstacle is not None
        and _in_frame(pose.project(obstacle))
        and rng.random() < _OBSTACLE_SHARE
    ):
        return obstacle
    return coming.truck


def _in_frame(point: np.ndarray) -> bool:
    return bool(((point >= 0) & (point <= 1)).all())
