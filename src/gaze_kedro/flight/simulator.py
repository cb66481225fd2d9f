"""The embedded simulator, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gaze_kedro.flight.rendering.camera import camera_for
from gaze_kedro.flight.task import CONTROLS, FRAME_SIZE, STEP_SECONDS
from gaze_kedro.flight.world.physics import Flight
from gaze_kedro.flight.world.scenes import build_scene


class ForestSimulator(gymnasium.Env[np.ndarray, np.ndarray]):
    """Find the yellow truck. Observations are camera frames; actions are the four sticks.

    `reset` takes the options `starts` (demonstration, validation or test), `start` (an index
    into those) and `task` (stationary or moving). `info` holds `pose`, `truck`, `collision`
    and `outcome`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / STEP_SECONDS)}  # noqa: RUF012

    def __init__(
        self, scene: str = "seen", gusts: float = 1, render_mode: str = "rgb_array"
    ) -> None:
        self.scene, self.gusts, self.render_mode = build_scene(scene), gusts, render_mode
        self.observation_space = spaces.Box(0, 255, (FRAME_SIZE, FRAME_SIZE, 3), np.uint8)
        self.action_space = spaces.Box(-1, 1, (len(CONTROLS),), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        options = options or {}
        starts = self.scene.starts[options.get("starts", "demonstration")]
        index = options["start"] if "start" in options else self.np_random.integers(len(starts))
        moving = {"stationary": False, "moving": True}[options.get("task", "stationary")]
        self.flight = Flight(self.scene, starts[index], moving, self.np_random, self.gusts)
        return self.render(), self._info()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not np.isfinite(action).all():
            raise ValueError(f"The controls must be finite, not {action}.")
        self.flight.step(action)
        outcome = self.flight.outcome
        reward = {"completed": 1.0, "collision": -1.0}.get(outcome or "", 0.0)
        return self.render(), reward, reward != 0, outcome == "timeout", self._info()

    def render(self) -> Any:
        flight = self.flight
        return camera_for(self.scene.name).frame(flight.pose, flight.truck, flight.truck_heading)

    def _info(self) -> dict[str, Any]:
        flight = self.flight
        return {
            "pose": np.append(flight.pose.position, flight.pose.heading),
            "truck": flight.truck,
            "collision": flight.outcome == "collision",
            "outcome": flight.outcome or "flying",
        }
