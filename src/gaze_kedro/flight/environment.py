"""The simulator contract, as a Gymnasium environment."""

from abc import ABC, abstractmethod
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.rules import CONTROLS, FRAME_SIZE, STEP_SECONDS, Pose


class FlightEnvironment(gymnasium.Env[np.ndarray, np.ndarray], ABC):
    """Find the yellow truck. Observations are camera frames; actions are the four sticks.

    `reset` takes the options `starts` (demonstration, validation or test), `start` (an index
    into those) and `task` (stationary or moving). `info` holds `pose`, `truck`, `collision`
    and `outcome`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / STEP_SECONDS)}  # noqa: RUF012

    def __init__(self, render_mode: str = "rgb_array") -> None:
        self.render_mode = render_mode
        self.observation_space = spaces.Box(0, 255, (FRAME_SIZE, FRAME_SIZE, 3), np.uint8)
        self.action_space = spaces.Box(-1, 1, (len(CONTROLS),), np.float32)

    @abstractmethod
    def _start_count(self, starts: str) -> int: ...

    @abstractmethod
    def _begin(self, starts: str, index: int, moving: bool) -> None: ...

    @abstractmethod
    def _advance(self, controls: np.ndarray) -> None: ...

    @abstractmethod
    def _state(self) -> tuple[Pose, np.ndarray, str | None]:
        """The drone's pose, the truck's position, and the outcome once there is one."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        options = options or {}
        starts = options.get("starts", "demonstration")
        if options.get("start", 0) >= (count := self._start_count(starts)):
            raise InputError(
                f"The simulator has {count} {starts} start(s), too few for this run. Add some, or "
                "lower gril.flights.start_count."
            )
        index = options["start"] if "start" in options else int(self.np_random.integers(count))
        self._begin(
            starts, index, {"stationary": False, "moving": True}[options.get("task", "stationary")]
        )
        return self.render(), self._info()

    def step(self, action: np.ndarray) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not np.isfinite(action).all():
            raise ValueError(f"The controls must be finite, not {action}.")
        self._advance(action)
        info = self._info()
        reward = {"completed": 1.0, "collision": -1.0}.get(info["outcome"], 0.0)
        return self.render(), reward, reward != 0, info["outcome"] == "timeout", info

    def _info(self) -> dict[str, Any]:
        pose, truck, outcome = self._state()
        return {
            "pose": np.append(pose.position, pose.heading),
            "truck": truck,
            "collision": outcome == "collision",
            "outcome": outcome or "flying",
        }
