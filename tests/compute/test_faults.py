"""Real processes, stopped in the ways that real runs are."""

import ctypes
import hashlib
import json
import os
import shutil
import signal

import pandas as pd
import psutil
import pytest

from gaze_kedro.prediction.saved import SavedDecoder
from tests.support import ROOT, wait_for

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

READERS = {
    ".csv": pd.read_csv,
    ".parquet": pd.read_parquet,
    ".skops": SavedDecoder.load,
    ".json": lambda path: json.loads(path.read_bytes()),
    ".html": lambda path: path.read_text("utf-8").rindex("</html>"),
}


@pytest.fixture
def start(project, study_file):
    project.write(
        "conf/local/catalog.yml",
        "ctgan.generator: {enabled: false}\nscanpath.generator: {enabled: true}",
    )

    def start(parameters="seed=0", **options):
        given = f"--params=study.path={study_file},{parameters}"
        return project.start("--pipelines=decoding", given, **options)

    return start


def finish(process):
    errors = process.communicate()[1]
    assert process.returncode == 0, errors


def outputs(project):
    """Every saved version, once it has been shown to load."""
    files = [f for f in project.folder.glob("data/0*/**/*.*/*/*.*") if f.name == f.parents[1].name]
    for file in files:
        READERS[file.suffix](file)
    return {file: file.read_bytes() for file in files}


def cached(project):
    return {path: path.stat().st_mtime_ns for path in project.folder.glob("data/cache/*.job")}


def test_a_run_that_is_stopped_again_and_again_ends_as_an_undisturbed_one(project, start):
    finish(start())
    expected, earlier = project.table("out_of_fold.csv"), outputs(project)
    shutil.rmtree(project.folder / "data/cache")

    def full_disk(limit):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    for limit in (2_000, 150_000):
        process = start(preexec_fn=full_disk(limit))
        errors = process.communicate()[1]
        assert process.returncode == 1
        assert "File too large" in errors
        assert "Traceback" not in errors
        assert outputs(project).items() >= earlier.items()

    shutil.rmtree(project.folder / "data/cache")
    for sent, jobs_done in [(signal.SIGINT, 2), (signal.SIGKILL, 9), (signal.SIGKILL, 17)]:
        process = start("compute.workers=2")
        wait_for(lambda jobs_done=jobs_done: len(cached(project)) >= jobs_done)
        os.killpg(process.pid, sent)
        process.communicate()
        assert process.returncode != 0
        assert outputs(project).items() >= earlier.items()

    before = cached(project)
    assert len(project.versions("run.json")) == 1
    finish(start())
    assert cached(project).items() >= before.items()
    pd.testing.assert_frame_equal(project.table("out_of_fold.csv"), expected, check_exact=True)


def test_two_runs_at_once_keep_their_own_outputs_and_records(project, start, study_file):
    for process in [start(f"seed={seed}") for seed in (1, 2)]:
        finish(process)
    records = [json.loads(path.read_bytes()) for path in project.versions("run.json")]
    assert sorted(record["parameters"]["seed"] for record in records) == [1, 2]
    assert len(outputs(project)) == sum(len(record["outputs"]) + 1 for record in records)
    for record in records:
        assert record["input_sha256"] == {
            str(study_file): hashlib.sha256(study_file.read_bytes()).hexdigest()
        }
        assert record["packages"]["pandas"] == pd.__version__
        assert record["catalog"]["scanpath.generator"]["model"].endswith("ScanpathGenerator")
        assert all(record["version"] in path for path in record["outputs"].values())
        alone = {"seed": record["parameters"]["seed"], "compute": {"cache": None}}
        project.run(study={"path": str(study_file)}, **alone)
        assert pd.read_csv(record["outputs"]["scores"]).equals(project.table("scores.csv"))


def test_a_killed_worker_gives_one_message(project, start):
    entries = "ctgan.generator: {model: tests.fakes.Killed}"
    project.write("conf/local/catalog.yml", entries)
    process = start("compute.workers=2", env=os.environ | {"PYTHONPATH": str(ROOT)})
    errors = [line for line in process.communicate()[1].splitlines() if "0:00:" not in line]
    assert len(errors) == 1
    assert errors[0].startswith("Error: A worker process was killed")


def test_a_killed_run_leaves_no_worker(project, start):
    process = start("compute.workers=2")
    wait_for(lambda: len(cached(project)) > 2)
    children = psutil.Process(process.pid).children()
    process.kill()
    # Standard error closes only when the last process that holds it has ended.
    process.communicate(timeout=30)
    assert len(children) >= 2


@pytest.mark.parametrize("folder", [".", "data/cache", "data/08_reporting"])
def test_a_read_only_folder_gives_one_message(project, start, folder):
    def without_privileges():
        for capability in range(3):  # Those by which root overrides permissions.
            ctypes.CDLL(None).prctl(24, capability)

    (project.folder / folder).mkdir(parents=True, exist_ok=True)
    (project.folder / folder).chmod(0o555)
    process = start(preexec_fn=without_privileges if os.getuid() == 0 else None)
    errors = [line for line in process.communicate()[1].splitlines() if "Reading" not in line]
    (project.folder / folder).chmod(0o755)
    assert len(errors) == 1
    assert "Permission denied" in errors[0]
    assert str(project.folder) in errors[0]
