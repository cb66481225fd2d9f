"""One flight: a quadrotor with inertia in gusty air, a truck, and how the flight ends."""

import numpy as np

from gaze_kedro.flight import rules
from gaze_kedro.flight.rules import Pose
from gaze_kedro.flight.world.scenes import (
    CEILING,
    ROAD_RADIUS,
    TRUCK_HEIGHT,
    Scene,
    Start,
    on_road,
    truck_outline,
)

DRONE_RADIUS = 0.4
# Time constants in seconds: velocity (east, north, up), then turn rate.
_LAG = np.array([0.4, 0.4, 0.3, 0.15])
_CLIMB_GAIN, _FASTEST_CLIMB = 1.0, 3.0
# The drift that gusts cause, in m/s and rad/s, and how long one lasts.
_GUST_SD = np.array([0.25, 0.25, 0.08, 0.03])
_GUST_SECONDS = 1.5


class Drift:
    """Noise that wanders smoothly around zero (an Ornstein-Uhlenbeck process)."""

    def __init__(self, sd: np.ndarray, seconds: float, rng: np.random.Generator) -> None:
        self._sd, self._rng = sd, rng
        self._memory = np.exp(-rules.STEP_SECONDS / seconds)
        self._value = np.zeros_like(sd)

    def step(self) -> np.ndarray:
        fresh = self._sd * self._rng.standard_normal(len(self._sd))
        self._value = self._memory * self._value + np.sqrt(1 - self._memory**2) * fresh
        return self._value


class Flight:
    def __init__(
        self, scene: Scene, start: Start, moving: bool, rng: np.random.Generator, gusts: float = 1
    ) -> None:
        self.scene = scene
        self.truck_angle = start.truck_angle
        to_truck = on_road(start.truck_angle) - start.position
        heading = rules.start_heading(to_truck, rng)
        self.pose = Pose(np.append(start.position, rules.START_HEIGHT), heading)
        # The truck faces, and drives, away from the drone, so it never comes to meet it.
        clockwise = np.array([np.cos(start.truck_angle), -np.sin(start.truck_angle)])
        self.truck_direction = 1 if clockwise @ to_truck > 0 else -1
        self._truck_turn = moving * self.truck_direction * scene.recipe.truck_speed / ROAD_RADIUS
        self._rates = np.zeros(4)
        self._gusts = Drift(gusts * _GUST_SD, _GUST_SECONDS, rng)
        self.steps = 0
        self.outcome: str | None = None

    @property
    def truck(self) -> np.ndarray:
        return np.append(on_road(self.truck_angle), TRUCK_HEIGHT / 2)

    @property
    def truck_heading(self) -> float:
        return self.truck_angle + self.truck_direction * np.pi / 2

    def truck_share_in_view(self) -> float:
        outline = truck_outline(self.truck_angle)
        framed = outline[np.abs(self.pose.bearing(outline)) < rules.FIELD_OF_VIEW / 2]
        if not len(framed):
            return 0.0
        return self.scene.visible_share(self.pose.position, framed) * len(framed) / len(outline)

    def step(self, controls: np.ndarray) -> None:
        roll, pitch, throttle, yaw = np.clip(controls, -1, 1)
        climb = np.clip(
            -_CLIMB_GAIN * rules.FULL_DESCENT * throttle, -_FASTEST_CLIMB, _FASTEST_CLIMB
        )
        ground_velocity = rules.FULL_SPEED * np.array([roll, pitch]) @ self.pose.axes
        wanted = np.array([*ground_velocity, climb, rules.FULL_TURN * yaw]) + self._gusts.step()
        self._rates += (wanted - self._rates) * (1 - np.exp(-rules.STEP_SECONDS / _LAG))

        before, move = self.pose.position, self._rates * rules.STEP_SECONDS
        position = before + move[:3]
        position[2] = min(position[2], CEILING)
        self.pose = Pose(position, self.pose.heading + move[3])
        self.truck_angle += self._truck_turn * rules.STEP_SECONDS
        self.steps += 1

        collided = self._hits_something(before, position)
        self.outcome = rules.outcome_of(collided, self.truck - position, self.steps)

    def _hits_something(self, before: np.ndarray, after: np.ndarray) -> bool:
        """Checks the whole step, so that a fast drone cannot pass through a trunk's edge."""
        move, offsets = (after - before)[:2], self.scene.centres - before[:2]
        along = np.clip(offsets @ move / (move @ move + 1e-12), 0, 1)
        gaps = np.hypot(*(offsets - along[:, None] * move).T) - self.scene.radii
        underside = after[2] - DRONE_RADIUS
        return bool(
            underside <= 0 or ((gaps < DRONE_RADIUS) & (self.scene.heights > underside)).any()
        )
