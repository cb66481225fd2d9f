"""A run that starts in the middle loads what earlier runs stored, which must belong together."""

from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.datasets.whole_file import WholeFileDataset
from gaze_kedro.readers.options import StudyOptions


def stored(names: set[str], catalog: DataCatalog) -> dict[str, WholeFileDataset[Any]]:
    datasets = {name: catalog.get(name) for name in sorted(names)}
    return {name: each for name, each in datasets.items() if isinstance(each, WholeFileDataset)}


class PartialRunHooks:
    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        names = run_params["pipeline_names"] or ["__default__"]
        whole = sum((pipelines[name] for name in names), Pipeline([]))
        loaded = stored(pipeline.inputs(), catalog)
        if missing := [name for name, dataset in loaded.items() if not dataset.exists()]:
            raise InputError(
                f"This run needs {listing(missing)}, and no such version is stored for these "
                "recordings. Give the --env and --params of the run that made it, or start earlier."
            )
        versions = {name: dataset.resolve_load_version() for name, dataset in loaded.items()}
        made = {name: v for name, v in versions.items() if v and name in whole.all_outputs()}
        _check_common_origin(made, whole, catalog)
        if "study_files" in loaded:
            _check_reading(catalog)


def _check_common_origin(versions: dict[str, str], whole: Pipeline, catalog: DataCatalog) -> None:
    """A version was made from what was latest upstream at its time. Versions sort by time."""
    origins: dict[str, tuple[str, str]] = {}
    for name, version in versions.items():
        upstream = whole.to_outputs(name).all_inputs() | {name}
        for source, dataset in stored(upstream & whole.all_outputs(), catalog).items():
            earlier = (each for each in dataset.list_versions(full_path=False) if each <= version)
            if used := max(earlier, default=None):
                other, other_used = origins.setdefault(source, (name, used))
                if not dataset.same_content(used, other_used):
                    raise InputError(
                        f"The stored {name} and {other} rest on different {source}, of {used} and "
                        f"{other_used}. Run with --from-inputs={source}, or choose versions of one "
                        "run with --load-versions."
                    )


def _check_reading(catalog: DataCatalog) -> None:
    read_with = StudyOptions(**catalog.load("study_files")["settings"])
    wanted = catalog.load("params:study").for_reading
    changed = [name for name, value in wanted if value != getattr(read_with, name)]
    # The detector matters to the readers only where they found the tracker's own fixations.
    if changed == ["detection"] and wanted.detection.method != "auto":
        changed = [] if catalog.load("recorded_fixations").empty else changed
    if changed:
        raise InputError(
            f"study.{changed[0]} has changed since the files were read, and decides what is read. "
            "Run with --from-nodes=read_recordings."
        )
