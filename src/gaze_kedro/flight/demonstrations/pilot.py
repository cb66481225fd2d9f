"""A scripted pilot who acts on what the camera shows."""

from dataclasses import dataclass

import numpy as np

from gaze_kedro.flight import rules
from gaze_kedro.flight.world.physics import DRONE_RADIUS, Flight

_CRUISE_SPEED = 3.6
_SEARCH_YAW, _SEARCH_SPEED = 0.5, 0.7
_LEAST_TRUCK_SHARE = 0.1
# A truck that slips behind a trunk is still where it was a moment ago.
_PATIENCE_STEPS = 25
_LOOKAHEAD, _BERTH = 9.0, 0.8
_COURSES = np.radians(np.linspace(-70, 70, 71))
_RISK_WEIGHT = 2.5
_HEIGHT_GAIN = 0.15


@dataclass(frozen=True)
class Decision:
    """The sticks, and the places in the world that they answer to."""

    controls: np.ndarray
    truck: np.ndarray | None
    obstacle: np.ndarray | None


class ScriptedPilot:
    """Always searches to the right; then faces the truck and sidesteps what is in the way."""

    def __init__(self) -> None:
        self._steps_unseen = _PATIENCE_STEPS

    def decide(self, flight: Flight) -> Decision:
        pose = flight.pose
        bearing = float(pose.bearing(flight.truck))
        if flight.truck_share_in_view() >= _LEAST_TRUCK_SHARE:
            self._steps_unseen = 0
        else:
            hidden_ahead = abs(bearing) < rules.FIELD_OF_VIEW / 2
            self._steps_unseen += 1 if hidden_ahead else _PATIENCE_STEPS
        searching = self._steps_unseen >= _PATIENCE_STEPS

        if searching:
            # Creeping while turning shifts the view, so no trunk hides the truck for ever.
            goal, speed, yaw = 0.0, _SEARCH_SPEED, _SEARCH_YAW
        else:
            goal, yaw = (
                bearing,
                float(np.clip(rules.YAW_PER_RADIAN * bearing, -_SEARCH_YAW, _SEARCH_YAW)),
            )
            speed = max(_CRUISE_SPEED * np.cos(1.5 * bearing), _SEARCH_SPEED)
        course, danger, obstacle = _steer(flight, goal, _LOOKAHEAD / 3 if searching else _LOOKAHEAD)
        roll, pitch = (
            speed
            * (1 - 0.5 * danger)
            / rules.FULL_SPEED
            * np.array([np.sin(course), np.cos(course)])
        )
        throttle = _HEIGHT_GAIN * (pose.position[2] - rules.START_HEIGHT)
        controls = np.clip([roll, pitch, throttle, yaw], -1, 1)
        return Decision(controls, None if searching else flight.truck, obstacle)


def _steer(flight: Flight, goal: float, lookahead: float) -> tuple[float, float, np.ndarray | None]:
    """The safest course near `goal`, the danger of flying straight there, and its cause."""
    scene, pose = flight.scene, flight.pose
    relative = pose.relative(scene.centres)
    near = (np.hypot(*relative.T) < lookahead + 2) & (scene.heights > pose.position[2] - 0.8)
    if not near.any():
        return goal, 0.0, None
    courses = np.append(_COURSES, goal)
    right, ahead = relative[near].T[:, :, None]
    radius = scene.radii[near, None]
    along = right * np.sin(courses) + ahead * np.cos(courses)
    clearance = np.abs(right * np.cos(courses) - ahead * np.sin(courses)) - radius - DRONE_RADIUS
    closeness = np.clip(1 - (along - radius) / lookahead, 0, 1) * (along > 0)
    risks = closeness * np.clip(1 - clearance / (1.5 * _BERTH), 0, 1.5) ** 2
    risk = risks.max(axis=0)
    course = courses[np.argmin((courses - goal) ** 2 + _RISK_WEIGHT * risk)]
    threat = np.append(scene.centres[near][risks[:, -1].argmax()], pose.position[2])
    return float(course), min(float(risk[-1]), 1.0), threat if risk[-1] > 0.15 else None
