"""AirSim behind the embedded simulator's interface, stepped while paused."""

from typing import Any

import numpy as np

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight import rules
from gaze_kedro.flight.airsim.connection import Connection
from gaze_kedro.flight.airsim.options import AirSimOptions
from gaze_kedro.flight.environment import FlightEnvironment
from gaze_kedro.flight.learning.frames import shrink
from gaze_kedro.flight.rules import Pose

_SETTLING_SECONDS, _SETTLING_ATTEMPTS, _SETTLED_METRES = 0.3, 5, 0.5


class AirSimSimulator(FlightEnvironment):
    """`scene` only names the level that is open: Unreal decides what is in it."""

    def __init__(self, scene: str, **settings: Any) -> None:
        super().__init__()
        self._options = AirSimOptions(**settings)
        self._connection = Connection(self._options)

    def close(self) -> None:
        self._connection.close()

    def _start_count(self, starts: str) -> int:
        return len(self._options.starts.get(starts, ()))  # type: ignore[call-overload]

    def _begin(self, starts: str, index: int, moving: bool) -> None:
        start, airsim = self._options.starts[starts][index], self._connection  # type: ignore[index]
        if moving and not start.route:
            raise InputError(f"The moving task needs a `route` for {starts} start {index}.")
        self._route, self._moving, self._steps = np.array([start.truck, *start.route]), moving, 0
        airsim.restart()
        airsim.object_place(self._options.truck)
        self._place_truck()
        place = np.array(start.drone)
        heading = rules.start_heading(_from_airsim(self._truck - place)[:2], self.np_random)
        # A new pose takes effect later and keeps the old velocity, so hover until it holds.
        for _ in range(_SETTLING_ATTEMPTS):
            airsim.place_drone(place, heading)
            airsim.command(np.zeros(2), place[2], 0)
            airsim.advance(_SETTLING_SECONDS)
            self._drone, self._heading = airsim.drone()
            if np.linalg.norm(self._drone - place) < _SETTLED_METRES:
                break
        else:
            raise InputError(
                f"The drone does not stay at {start.drone}. Choose a start in open air."
            )
        if np.linalg.norm(airsim.object_place(self._options.truck) - self._truck) > _SETTLED_METRES:
            raise InputError(f"{self._options.truck} does not move. Set its Mobility to Movable.")
        # Sitting on the ground before the start counted as a collision.
        self._known_collision = airsim.last_collision()
        self._outcome: str | None = None

    def _advance(self, controls: np.ndarray) -> None:
        airsim, (roll, pitch, throttle, yaw) = self._connection, np.clip(controls, -1, 1)
        velocity = rules.FULL_SPEED * np.array([roll, pitch]) @ self._state()[0].axes
        airsim.command(
            velocity[::-1],
            self._drone[2] + rules.FULL_DESCENT * throttle,
            np.degrees(rules.FULL_TURN) * yaw,
        )
        self._steps += 1
        if self._moving:
            self._place_truck()
        airsim.advance(rules.STEP_SECONDS)
        self._drone, self._heading = airsim.drone()
        collided = airsim.last_collision() != self._known_collision
        self._outcome = rules.outcome_of(collided, self._truck - self._drone, self._steps)

    def _place_truck(self) -> None:
        legs = np.diff(self._route, axis=0)
        milestones = np.append(0, np.cumsum(np.linalg.norm(legs, axis=1)))
        driven = self._options.truck_speed * self._steps * rules.STEP_SECONDS
        self._truck = np.array([np.interp(driven, milestones, axis) for axis in self._route.T])
        north, east = (
            legs[int(np.searchsorted(milestones[1:-1], driven)), :2] if len(legs) else (1, 0)
        )
        self._connection.place_object(self._options.truck, self._truck, np.arctan2(east, north))

    def _state(self) -> tuple[Pose, np.ndarray, str | None]:
        return (
            Pose(_from_airsim(self._drone), self._heading),
            _from_airsim(self._truck),
            self._outcome,
        )

    def render(self) -> Any:
        return shrink(np.ascontiguousarray(self._connection.picture()), rules.FRAME_SIZE)


def _from_airsim(place: np.ndarray) -> np.ndarray:
    north, east, down = place
    return np.array([east, north, -down])
