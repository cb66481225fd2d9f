"""What happens around a run. Under ParallelRunner, hooks on nodes run in other processes."""

import multiprocessing
import re
import shutil
from typing import Any

import pandas as pd
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from gaze_kedro.common.errors import InputError, SimulatorLost
from gaze_kedro.compute.processes import release_workers
from gaze_kedro.compute.progress import note
from gaze_kedro.datasets import ReportDataset
from gaze_kedro.flight.rollouts import outcomes_of
from gaze_kedro.flight.schedule import resume_folder
from gaze_kedro.reports.page import Report
from gaze_kedro.reports.terminal import print_summary
from gaze_kedro.runs.partial import stored
from gaze_kedro.runs.record import file_lists

_MAIN_TABLES = {"scores", "verdict", "fidelity", "flights", "benchmark_scores", "run_record"}


class SummaryHooks:
    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        if isinstance(data, Report):
            print_summary(data)
        elif dataset_name == "verdict":
            print(f"Verdict: {data['sentence']}", flush=True)
        elif dataset_name == "prediction_scores":
            print(data["sentence"].item())

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        self.last_catalog = catalog
        # What no node reads is what the run was for. Reports come last, where they are seen.
        final = stored((pipeline.outputs() - file_lists(pipeline)) | _MAIN_TABLES, catalog)
        reports = [name for name, each in final.items() if isinstance(each, ReportDataset)]
        for name in [*(name for name in final if name not in reports), *reversed(reports)]:
            if address := final[name].saved_address:
                print("Report" if name in reports else "Saved", address, sep=": ")


SUMMARY_HOOKS = SummaryHooks()


class WorkerHooks:
    """ParallelRunner's processes cannot end while workers of their own are waiting for jobs."""

    @hook_impl
    def after_node_run(self) -> None:
        if multiprocessing.parent_process():
            release_workers()

    on_node_error = after_node_run


class LiveFlightHooks:
    """Keep what was flown when a live simulator is lost, and forget it once a run completes."""

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        if _flies_live(pipeline, catalog) and re.search("Parallel|Thread", run_params["runner"]):
            raise InputError("A live simulator has one drone, so it needs the SequentialRunner.")

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        folder = resume_folder(catalog.load("params:compute"))
        if folder and _flies_live(pipeline, catalog):
            shutil.rmtree(folder, ignore_errors=True)

    @hook_impl
    def on_pipeline_error(self, error: Exception, pipeline: Pipeline, catalog: DataCatalog) -> None:
        if not isinstance(error, SimulatorLost):
            return
        names = {name for name in pipeline.all_outputs() if name.endswith(".rollouts")}
        earlier = [each.load() for each in stored(names, catalog).values() if each.saved_address]
        if finished := [*earlier, *error.finished]:
            catalog.save("flights_so_far", flights := outcomes_of(pd.concat(finished)))
            path = getattr(catalog.get("flights_so_far"), "saved_address", None)
            note(f"{len(flights)} finished flight(s) are in {path}. Run again to go on from there.")


def _flies_live(pipeline: Pipeline, catalog: DataCatalog) -> bool:
    return "simulator" in pipeline.inputs() and bool(catalog.load("simulator").live_scene)
