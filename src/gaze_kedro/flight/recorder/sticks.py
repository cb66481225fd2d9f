"""The four sticks, from a gamepad or the keyboard."""

from typing import Any

import numpy as np
import pygame

# For roll, pitch, throttle and yaw: the keys that push each way.
_KEYS = (
    (pygame.K_LEFT, pygame.K_RIGHT),
    (pygame.K_DOWN, pygame.K_UP),
    (pygame.K_w, pygame.K_s),
    (pygame.K_a, pygame.K_d),
)
_KEY_REACH, _KEY_EASING = np.array([0.5, 0.5, 0.2, 0.5]), 0.5
# The usual drone layout. SDL's y axes grow downward, as throttle does and pitch does not.
_AXES = (
    (pygame.CONTROLLER_AXIS_RIGHTX, 1),
    (pygame.CONTROLLER_AXIS_RIGHTY, -1),
    (pygame.CONTROLLER_AXIS_LEFTY, 1),
    (pygame.CONTROLLER_AXIS_LEFTX, 1),
)
_FULL_AXIS, _DEAD_ZONE = 32768, 0.06


class Sticks:
    def __init__(self, gamepad: Any = None) -> None:
        self._gamepad, self._keyed = gamepad, np.zeros(4)

    def read(self) -> np.ndarray:
        pressed = pygame.key.get_pressed()
        wanted = _KEY_REACH * [pressed[more] - pressed[less] for less, more in _KEYS]
        # Keys are on or off; easing makes them more like a stick.
        self._keyed += _KEY_EASING * (wanted - self._keyed)
        pad = gamepad_sticks(self._gamepad) if self._gamepad else 0
        return np.clip(self._keyed + pad, -1, 1)


def gamepad_sticks(gamepad: Any) -> np.ndarray:
    sticks = np.array([sign * gamepad.get_axis(axis) / _FULL_AXIS for axis, sign in _AXES])
    return np.where(np.abs(sticks) < _DEAD_ZONE, 0, sticks)


def first_gamepad() -> Any:
    """Through SDL's controller layer, which numbers the axes alike on every make."""
    from pygame._sdl2 import controller

    controller.init()
    found = (index for index in range(controller.get_count()) if controller.is_controller(index))
    return next(map(controller.Controller, found), None)
