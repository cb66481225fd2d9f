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
from gaze_kedro.flight.rollouts import outcomes_of
from gaze_kedro.flight.schedule import resume_folder
from gaze_kedro.reports.page import Report
from gaze_kedro.reports.terminal import print_summary
from gaze_kedro.runs.front_page import link_reports
from gaze_kedro.runs.partial import stored
from gaze_kedro.runs.record import file_lists

# What a run is for, where that is no report.
_PRODUCTS = {"predictions", "synthetic_study"}


class SummaryHooks:
    _last_answer = ""

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        if isinstance(data, Report):
            print_summary(data)
            self._last_answer = data.answer
        elif dataset_name == "verdict":
            print(f"Verdict: {data['sentence']}", flush=True)
        elif dataset_name == "prediction_scores":
            print(data["sentence"].item())

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        """End with the answer and one path."""
        self.last_catalog = catalog
        outputs = stored(pipeline.all_outputs() | {"run_record"}, catalog)
        saved = {name: each for name, each in outputs.items() if each.saved_address}
        front = link_reports(saved)
        if front and (answer := front.load().answer) != self._last_answer:
            print(answer)
        named = _PRODUCTS if front else _PRODUCTS | (pipeline.outputs() - file_lists(pipeline))
        for name in sorted(named & saved.keys()):
            print(f"Saved: {saved[name].saved_address}")
        if front:
            print(f"Report: {front.saved_address}")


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
    return "simulator" in pipeline.inputs() and bool(
        dict(catalog.load("simulator")).get("live_scene")
    )
