"""kedro-viz shows the latest run: it takes that run's counts, and so must take its settings."""

import json
import os
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.utils import is_kedro_project
from pydantic_core import to_jsonable_python

# In the environment, because the server is another process.
SHOWING = "GAZE_KEDRO_SHOW_LATEST_RUN"
_LATEST = ".viz/latest_run.json"
# kedro-viz leaves these as they were after a run that is partial, parallel or fails.
_COUNTS_AND_STEPS = ".viz/stats.json", ".viz/kedro_pipeline_events.json"


def run_to_show(project: Path) -> dict[str, Any]:
    if SHOWING in os.environ and (project / _LATEST).exists():
        return json.loads((project / _LATEST).read_bytes())
    return {}


class LineageHooks:
    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any], catalog: DataCatalog) -> None:
        if not is_kedro_project(project := Path(run_params["project_path"])):
            return
        inputs = {name: catalog.load(f"params:{name}") for name in ("study", "predict")}
        latest = {
            "env": run_params["env"],
            "runtime_params": run_params["runtime_params"] | inputs,
            "pipelines": run_params["pipeline_names"],
        }
        (project / _LATEST).parent.mkdir(exist_ok=True)
        (project / _LATEST).write_text(json.dumps(to_jsonable_python(latest, fallback=str)))
        for name in _COUNTS_AND_STEPS:
            (project / name).unlink(missing_ok=True)
