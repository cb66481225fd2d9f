"""Run a pipeline from Python."""

from typing import Any, cast

from gaze_kedro.shipped import quiet_kedro


def run(pipeline: str, env: str | None = None, **parameters: Any) -> Any:
    """What `gaze-kedro --pipelines=…` does here. Returns the catalog of the run's outputs."""
    quiet_kedro()
    from kedro.framework.project import configure_project
    from kedro.framework.session import KedroSession
    from kedro.runner import SequentialRunner

    from gaze_kedro.runs.hooks import SUMMARY_HOOKS

    configure_project("gaze_kedro")
    # kedro-viz records the steps only if the runner is named.
    with KedroSession.create(env=env, runtime_params=parameters) as run:
        cast(KedroSession, run).run(pipeline_names=[pipeline], runner=SequentialRunner())
    return SUMMARY_HOOKS.last_catalog
