"""Kedro's settings for this project."""

from typing import Any

from gaze_kedro.config import LayeredConfigLoader
from gaze_kedro.hooks import LiveFlightHooks, ProjectHooks

HOOKS = (ProjectHooks(), LiveFlightHooks())
# Gaze is biometric data: nothing about a run leaves the machine.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_CLASS = LayeredConfigLoader
CONFIG_LOADER_ARGS: dict[str, Any] = {}
