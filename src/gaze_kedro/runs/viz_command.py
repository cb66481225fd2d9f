"""Tells the configuration that it is kedro-viz that asks. Importing this sets up Kedro's log."""

import os

from kedro.framework.cli.hooks import cli_hook_impl

from gaze_kedro.runs.lineage import SHOWING


class VizCommandHooks:
    @cli_hook_impl
    def before_command_run(self, command_args: list[str]) -> None:
        if command_args[:1] == ["viz"]:
            os.environ[SHOWING] = "yes"


VIZ_COMMAND_HOOKS = VizCommandHooks()
