"""What a finished run was given, so that its results can be traced and repeated."""

import platform
from importlib import metadata
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from pydantic_core import to_jsonable_python

from gaze_kedro.datasets.descriptions import DescriptionDataset
from gaze_kedro.runs.partial import stored

FORMAT_VERSION = 1


def file_lists(pipeline: Pipeline) -> set[str]:
    """The entries in which reading nodes leave the SHA-256 of what they read."""
    kinds = ("study_files", "prediction_files", "demonstration_files", "benchmark_files")
    return {name for name in pipeline.datasets() if name.rpartition(".")[2] in kinds}


class RunRecordHooks:
    """Asks the catalog alone, since nodes may have run in other processes."""

    @hook_impl
    def after_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        entries = {name: catalog.get(name) for name in sorted(pipeline.inputs())}
        read = [catalog.load(name)["sha256"] for name in sorted(file_lists(pipeline))]
        saved = stored(pipeline.all_outputs(), catalog)
        versions = {
            name: each.resolve_load_version()
            for name, each in stored(pipeline.all_inputs(), catalog).items()
        }
        installed = (distribution.metadata for distribution in metadata.distributions())
        record = {
            "format_version": FORMAT_VERSION,
            "version": run_params["run_id"],
            "pipelines": sorted(run_params["pipeline_names"] or ["__default__"]),
            "env": run_params["env"],
            "parameters": catalog.load("parameters"),
            "catalog": {n: e.spec for n, e in entries.items() if isinstance(e, DescriptionDataset)},
            "input_sha256": {file: digest for each in read for file, digest in each.items()},
            "loaded_versions": {n: v for n, v in versions.items() if v != run_params["run_id"]},
            "outputs": {
                name: each.saved_address for name, each in saved.items() if each.saved_address
            },
            "python": platform.python_version(),
            "platform": platform.platform(),
            "packages": dict(sorted((d["Name"], d["Version"]) for d in installed)),
        }
        catalog.save("run_record", to_jsonable_python(record, fallback=str))
