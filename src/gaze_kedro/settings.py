"""Kedro's settings for this project."""

import warnings
from typing import Any

from gaze_kedro.config import LayeredConfigLoader
from gaze_kedro.hooks import PROJECT_HOOKS, LiveFlightHooks
from gaze_kedro.run_record import RunRecordHooks

# Neither concerns users: one is between Kedro and OmegaConf, and branches are named on purpose.
warnings.filterwarnings("ignore", "register_new_resolver")
warnings.filterwarnings("ignore", "One or more dataset names contain")

HOOKS = (PROJECT_HOOKS, LiveFlightHooks(), RunRecordHooks())
# Gaze is biometric data: nothing about a run leaves the machine.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_CLASS = LayeredConfigLoader
CONFIG_LOADER_ARGS: dict[str, Any] = {}
