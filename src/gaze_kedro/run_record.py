"""What a finished run was given, so that its results can be traced and repeated."""

import platform
from importlib import metadata
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from pydantic_core import to_jsonable_python

FORMAT_VERSION = 1


class RunRecordHooks:
    """A dataset takes part by keeping the hashes of the files that it read as `input_hashes`."""

    @hook_impl
    def after_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        names = sorted(name for name in pipeline.datasets() if not name.startswith("params:"))
        datasets = {name: catalog.get(name) for name in names}
        hashes = [getattr(each, "input_hashes", {}) for each in datasets.values()]
        installed = (distribution.metadata for distribution in metadata.distributions())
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
            "input_sha256": {file: digest for each in hashes for file, digest in each.items()},
            "outputs": {
                name: str(path)
                for name, dataset in datasets.items()
                if (path := getattr(dataset, "saved_path", None))
            },
            "python": platform.python_version(),
            "platform": platform.platform(),
            "packages": dict(sorted((d["Name"], d["Version"]) for d in installed)),
        }
        catalog.save("run_record", to_jsonable_python(record))
