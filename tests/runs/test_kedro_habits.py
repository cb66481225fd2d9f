"""What Kedro's users do, each in a new process."""

import json

import pandas as pd
import pytest

from gaze_kedro.common.errors import InputError

SCANPATH_ONLY = "ctgan.generator: {enabled: false}\nscanpath.generator: {enabled: true}"


@pytest.fixture
def kedro(project, study_file):
    """Runs `kedro run`, and returns the run's record."""
    project.write("conf/local/catalog.yml", SCANPATH_ONLY)
    project.write("conf/local/parameters.yml", f"study: {{path: '{study_file}'}}")

    def run(*options):
        done = project.command("run", "--env=test", *options)
        assert done.returncode == 0, done.stderr
        return json.loads(project.page("run.json")) | {"printed": done.stdout}

    return run


def assert_restarts(kedro, first, pipeline, node, entry, output, *options):
    """From a node, and from an entry up to an output, a run gives what the first one did."""
    expected = first["outputs"][output]
    read = pd.read_csv if expected.endswith(".csv") else pd.read_parquet
    for part in ([f"--from-nodes={node}"], [f"--from-inputs={entry}", f"--to-outputs={output}"]):
        record = kedro(f"--pipelines={pipeline}", *part, *options)
        assert entry in record["loaded_versions"]
        assert record["version"] in record["outputs"][output]
        pd.testing.assert_frame_equal(read(record["outputs"][output]), read(expected))


def test_gaze_pipelines_run_in_parallel_and_restart_anywhere(kedro, study_file):
    everything = "--pipelines=decoding,evaluation"
    first = kedro(everything, "--runner=ParallelRunner", "--params=compute.workers=2")
    assert first["outputs"].keys() >= {"fixations", "scores", "fidelity", "decoding_report"}
    assert list(first["input_sha256"]) == [str(study_file)]
    assert "The task can be decoded" in first["printed"]
    assert f"Report: {first['outputs']['decoding_report']}" in first["printed"]
    samples = "scanpath.synthetic_scanpaths"
    for row in [
        ("ingestion", "detect_fixations", "recorded_samples", "fixations"),
        ("synthesis", "scanpath.synthesise_trials", "generator_folds", samples),
        ("evaluation", "collect_fidelity", "held_out_scores", "fidelity"),
        ("decoding", "score_decoders", "scanpath.augmented_predictions", "scores"),
    ]:
        assert_restarts(kedro, first, *row)

    given = f"--params=predict.path={study_file},predict.model={first['outputs']['decoder']}"
    first = kedro("--pipelines=predict", given)
    assert_restarts(kedro, first, "predict", "predict_tasks", "new_fixations", "predictions", given)


def test_the_benchmark_restarts_anywhere(kedro, study_file):
    folder = study_file.parent / "studies"
    folder.mkdir()
    study_file.rename(folder / "one.csv")
    given = f"--params=benchmark={{path: '{folder}', studies: [], decoders: [svm]}}"
    first = kedro("--pipelines=benchmark", given)
    restart = "rank_decoders", "one.benchmark_rows", "benchmark_scores"
    assert_restarts(kedro, first, "benchmark", *restart, given)


def test_gril_runs_in_parallel_and_restarts_anywhere(kedro, encoder_file):
    given = (
        f"--params=gril.encoder_weights={encoder_file},gril.methods=[bc],gril.flights.scenes=[seen]"
    )
    first = kedro("--pipelines=gril", "--runner=ParallelRunner", given)
    assert len(first["input_sha256"]) == 3
    assert_restarts(kedro, first, "gril", "train_policies", "training_frames", "flights", given)
    last = kedro("--pipelines=gril", "--from-inputs=bc.rollouts", given)
    assert last["outputs"].keys() == {"flights", "flight_summary", "flight_report"}


def test_load_versions_outranks_the_runs_own_and_the_latest(kedro, project):
    fewer = kedro("--pipelines=ingestion", "--params=study.exclude.participants=[simulated-01]")
    record = kedro("--to-outputs=folds", f"--load-versions=fixations:{fewer['version']}")
    assert record["loaded_versions"] == {"fixations": fewer["version"]}
    assert project.table("fixations.parquet")["participant"].nunique() == 6
    assert project.table("folds.parquet")["participant"].nunique() == 5


def test_stored_inputs_must_exist_and_belong_together(project, study_file):
    study, later = {"path": str(study_file)}, {"node_names": ["reach_verdict"]}
    with pytest.raises(InputError, match="'fixations', 'folds', and no such version"):
        project.run(study=study, synthesis={"ratios": []}, part=later)
    project.run("synthesis", study=study, synthesis={"ratios": []})
    fewer = study | {"exclude": {"participants": ["simulated-01"]}}
    with pytest.raises(InputError, match=r"study\.exclude has changed since the files were read"):
        project.run("ingestion", study=fewer, part={"from_nodes": ["clean_fixations"]})
    project.run("ingestion", study=fewer)
    with pytest.raises(InputError, match="folds and fixations rest on different"):
        project.run(study=study, synthesis={"ratios": []}, part=later)


def test_detection_can_be_repeated_without_the_files(project):
    rows = "".join(f"a,1,{2 * n},{100 + n // 100 * 300},{100 + n % 2}\n" for n in range(400))
    study = {"path": str(path := project.write("s.csv", f"participant,trial,time_ms,x,y\n{rows}"))}
    project.run("ingestion", study=study)
    assert len(project.table("fixations.parquet")) == 4
    path.unlink()
    wide = study | {"detection": {"method": "idt", "threshold": 400}}
    project.run("ingestion", study=wide, part={"from_nodes": ["detect_fixations"]})
    assert len(project.table("fixations.parquet")) == 2


def test_a_pipeline_and_parameters_of_ones_own_run_and_show_in_ipython(kedro, project):
    assert project.command("pipeline", "create", "mine").returncode == 0
    project.write(
        "gaze_kedro/pipelines/mine/pipeline.py",
        """
from kedro.pipeline import Node, Pipeline

def opening(table, rows, splits):
    return table.head(rows * splits["repeats"])

def create_pipeline():
    inputs = ["fixations", "params:model.rows", "params:splits"]
    return Pipeline([Node(opening, inputs, "opening")])
""",
    )
    project.write("conf/base/parameters_mine.yml", "model: {rows: 2}\nfor_notebooks: teal")
    project.write("conf/base/catalog.yml", "opening: {type: pandas.CSVDataset, filepath: o.csv}")
    record = kedro("--pipelines=ingestion,mine", "--params=model.rows=3")
    assert record["parameters"]["model"] == {"rows": 3}
    code = (
        "print(len(catalog.load('opening')), context.params['for_notebooks'], 'mine' in pipelines)"
    )
    assert "3 teal True" in project.command("ipython", "-c", code).stdout
