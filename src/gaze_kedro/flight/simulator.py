"""The embedded simulator."""

from typing import Any

import numpy as np

from gaze_kedro.flight.environment import FlightEnvironment
from gaze_kedro.flight.rendering.camera import camera_for
from gaze_kedro.flight.rules import Pose
from gaze_kedro.flight.world.physics import Flight
from gaze_kedro.flight.world.recipes import Recipe
from gaze_kedro.flight.world.scenes import build_scene


class ForestSimulator(FlightEnvironment):
    def __init__(
        self, scene: str | Recipe = "seen", gusts: float = 1, render_mode: str = "rgb_array"
    ) -> None:
        super().__init__(render_mode)
        self.scene, self.gusts = build_scene(scene), gusts

    def _start_count(self, starts: str) -> int:
        return len(self.scene.starts[starts])

    def _begin(self, starts: str, index: int, moving: bool) -> None:
        start = self.scene.starts[starts][index]
        self.flight = Flight(self.scene, start, moving, self.np_random, self.gusts)

    def _advance(self, controls: np.ndarray) -> None:
        self.flight.step(controls)

    def _state(self) -> tuple[Pose, np.ndarray, str | None]:
        return self.flight.pose, self.flight.truck, self.flight.outcome

    def render(self) -> Any:
        flight = self.flight
        return camera_for(self.scene.recipe).frame(flight.pose, flight.truck, flight.truck_heading)
