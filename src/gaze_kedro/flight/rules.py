"""GRIL's controls, camera and rules. Metres, with x east, y north and z up."""

from dataclasses import dataclass

import numpy as np

CONTROLS = ("roll", "pitch", "throttle", "yaw")
ROLL, PITCH, THROTTLE, YAW = range(4)
# What a full stick asks for. Positive is right, forward, down and clockwise.
FULL_SPEED = 6.67
FULL_DESCENT = 5.0
FULL_TURN = np.radians(100)
# The yaw stick with which a pilot turns toward something a radian to the right.
YAW_PER_RADIAN = 0.9

STEP_SECONDS = 0.1
TIME_LIMIT_SECONDS = 60.0
START_HEIGHT = 3.0
GOAL_DISTANCE = 5.0
FRAME_SIZE = 224
FIELD_OF_VIEW = np.radians(90)

SCENES = ("seen", "unseen")
TASKS = ("stationary", "moving")
OUTCOMES = ("completed", "collision", "timeout")
START_COUNTS = {"demonstration": 24, "validation": 10, "test": 10}


# The truck starts at least this far round from straight ahead: well outside the frame.
_LEAST_START_BEARING = np.radians(65)


def start_heading(to_truck: np.ndarray, rng: np.random.Generator) -> float:
    turn = rng.uniform(_LEAST_START_BEARING, 2 * np.pi - _LEAST_START_BEARING)
    return float(np.arctan2(*to_truck) + turn)


def outcome_of(collided: bool, to_truck: np.ndarray, steps: int) -> str | None:
    if collided:
        return "collision"
    if np.linalg.norm(to_truck) <= GOAL_DISTANCE:
        return "completed"
    return "timeout" if steps >= round(TIME_LIMIT_SECONDS / STEP_SECONDS) else None


@dataclass(frozen=True)
class Pose:
    """`heading` is in radians, clockwise from north."""

    position: np.ndarray
    heading: float

    @property
    def axes(self) -> np.ndarray:
        """Rows: the unit vectors to the right and forward."""
        sin, cos = np.sin(self.heading), np.cos(self.heading)
        return np.array([[cos, -sin], [sin, cos]])

    def relative(self, points: np.ndarray) -> np.ndarray:
        """Ground positions as (to the right, ahead)."""
        return (points[..., :2] - self.position[:2]) @ self.axes.T

    def bearing(self, points: np.ndarray) -> np.ndarray:
        right, ahead = self.relative(points).T
        return np.arctan2(right, ahead)

    def project(self, point: np.ndarray) -> np.ndarray:
        """Where a point falls in the frame, 0 to 1 from the top left; outside that if unseen."""
        right, ahead = self.relative(point)
        width = 2 * max(ahead, 1e-3) * np.tan(FIELD_OF_VIEW / 2)
        return 0.5 + np.array([right, self.position[2] - point[2]]) / width
