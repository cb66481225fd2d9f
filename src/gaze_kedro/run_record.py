"""What a finished run was given, so that its results can be traced and repeated."""

import hashlib
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from pydantic_core import to_jsonable_python

FORMAT_VERSION = 1


class RunRecordHooks:
    """A dataset takes part by naming the files that it read as `input_files`."""

    @hook_impl
    def after_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        names = sorted(name for name in pipeline.datasets() if not name.startswith("params:"))
        datasets = {name: catalog.get(name) for name in names}
        files = [file for each in datasets.values() for file in getattr(each, "input_files", ())]
        record = {
            "format_version": FORMAT_VERSION,
            "version": run_params["run_id"],
            "pipelines": sorted(run_params["pipeline_names"] or ["__default__"]),
            "env": run_params["env"],
            "parameters": catalog.load("parameters"),
            "catalog": {
                name: dataset.spec  # type: ignore[union-attr]
                for name, dataset in datasets.items()
                if hasattr(dataset, "spec")
            },
            "input_sha256": {str(file): _sha256(Path(file)) for file in files},
            "outputs": {
                name: str(path)
                for name, dataset in datasets.items()
                if (path := getattr(dataset, "saved_path", None))
            },
            "python": platform.python_version(),
            "platform": platform.platform(),
            "packages": dict(sorted((d.name, d.version) for d in metadata.distributions())),
        }
        catalog.save("run_record", to_jsonable_python(record))


def _sha256(path: Path) -> str | None:
    if not path.is_file():  # Moved while the run went on.
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
