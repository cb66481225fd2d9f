"""Kedro's settings for this project."""

from typing import Any

from gaze_kedro.pipeline_registry import ProjectContext
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.runs.hooks import SUMMARY_HOOKS, LiveFlightHooks, WorkerHooks
from gaze_kedro.runs.lineage import LineageHooks
from gaze_kedro.runs.partial import PartialRunHooks
from gaze_kedro.runs.record import RunRecordHooks

# The last is called first.
HOOKS = (
    SUMMARY_HOOKS,
    RunRecordHooks(),
    LineageHooks(),
    WorkerHooks(),
    LiveFlightHooks(),
    PartialRunHooks(),
)
# Gaze is biometric data: nothing about a run leaves the machine.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = ProjectContext
CONFIG_LOADER_CLASS = LayeredConfigLoader
CONFIG_LOADER_ARGS: dict[str, Any] = {}
