"""A real scheduler and two workers on loopback, started in a folder apart from the project."""

import json
import socket
import subprocess
import sys

import pandas as pd
import pytest

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute import cluster as cluster_module
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import call_by_name
from tests.support import wait_for

pytest.importorskip("distributed")

# The first fit anywhere kills its own worker, as an out-of-memory killer would.
PLUGIN = """
import os, pathlib
from gaze_kedro.generators.scanpath import ScanpathGenerator

class Fatal(ScanpathGenerator):
    def fit(self, fixations, seed):
        if pathlib.Path("scheduler.json").exists():
            try:
                os.mkdir("a worker died")
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), 9)
        super().fit(fixations, seed)
"""


@pytest.fixture
def cluster(tmp_path):
    folder = tmp_path / "elsewhere"
    folder.mkdir()

    def start(program, *arguments):
        shared = ["--host=127.0.0.1", "--scheduler-file=scheduler.json", "--no-dashboard"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *shared, *arguments]
        return subprocess.Popen(
            [*command, "--dashboard-address=127.0.0.1:0"], cwd=folder, stderr=subprocess.DEVNULL
        )

    workers = [start("worker", "--no-nanny", "--nthreads=2") for _ in range(2)]
    scheduler, file = start("scheduler", "--port=0"), folder / "scheduler.json"
    try:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], workers
    finally:
        for process in (scheduler, *workers):
            process.kill()
            process.wait()


def test_losing_a_worker_changes_no_result(project, cluster, study_file):
    address, workers = cluster
    project.write("fatal.py", PLUGIN)
    project.write(
        "conf/local/catalog.yml",
        "ctgan.generator: {enabled: false}\n"
        "fatal.generator: {type: gaze_kedro.datasets.GeneratorDataset, model: fatal.Fatal}",
    )
    study = {"path": str(study_file)}
    project.run(study=study, compute={"cache": None})
    expected = project.table("out_of_fold.csv")
    project.run(study=study, compute={"scheduler": address})
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    pd.testing.assert_frame_equal(project.table("out_of_fold.csv"), expected, check_exact=True)

    # The client holds the cache, so a second run needs no worker.
    for worker in workers:
        worker.kill()
    project.run(study=study, compute={"scheduler": address})
    assert len(project.versions("scores.csv")) == 3


def test_flights_on_the_cluster_are_those_flown_here(project, cluster, encoder_file, monkeypatch):
    gril = {"encoder_weights": encoder_file, "methods": ["gril_plus"]}
    project.run("gril", gril=gril, compute={"cache": None})
    expected = project.table("flights.csv")
    monkeypatch.setattr("gaze_kedro.flight.rollouts.Episode", None)
    project.run("gril", gril=gril, compute={"scheduler": cluster[0]})
    pd.testing.assert_frame_equal(project.table("flights.csv"), expected, check_exact=True)


def test_a_worker_with_other_versions_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "code_versions", lambda modules: {"torch": "0.1"})
    with pytest.raises(InputError, match="another version of 'torch'"):
        run_jobs([call_by_name("os.getpid", {})], ComputeOptions(scheduler=cluster[0]), "test")


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}.*no Dask scheduler"):
            run_jobs([call_by_name("os.getpid", {})], ComputeOptions(scheduler=address), "test")
