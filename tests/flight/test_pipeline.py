import subprocess
import sys

import pandas as pd
import pytest

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.learning import training
from gaze_kedro.flight.simulator import ForestSimulator
from tests.support import ROOT


def test_the_command_trains_flies_and_reports(project, encoder_file):
    parameters = (
        f"gril.encoder_weights={encoder_file},compute.workers=2,gril.methods=[gril_plus,bc]"
    )
    run = project.command("run", "--pipeline=gril", "--env=test", f"--params={parameters}")
    assert run.returncode == 0, run.stderr
    assert "SCRIPTED GAZE, NOT HUMAN" in run.stdout
    flights = project.table("flights.csv")
    assert flights.groupby(["method", "scene"]).size().tolist() == [2] * 4
    assert set(flights["outcome"]) <= {"completed", "collision", "timeout"}
    assert (flights[["seconds", "path_m"]] > 0).all(axis=None)
    assert set(flights["gaze"]) == {"scripted"}
    assert len(list(project.folder.glob("data/01_raw/**/log.csv"))) == 3
    assert list(project.table("held_out_errors.csv")["method"]) == [
        "gril_plus",
        "bc",
        "(a constant)",
    ]
    assert len(list(project.folder.glob("data/06_models/**/seed_0.safetensors"))) == 2
    assert project.page("flight.html").count("data:image/webp") == 2

    example = [sys.executable, "-X", "importtime", ROOT / "examples/fly_onnx.py"]
    flown = subprocess.run(
        [*example, *project.folder.glob("data/**/gril_plus/policy.onnx/*/policy.onnx")],
        capture_output=True,
        text=True,
    )
    assert flown.stdout.strip() in ("completed", "collision", "timeout")
    assert " torch\n" not in flown.stderr


def test_test_starts_serve_only_the_final_flights_and_a_rerun_trains_nothing(
    project, encoder_file, monkeypatch
):
    resets, trained, reset, train = [], [], ForestSimulator.reset, training.train_policy

    def watched_reset(self, *, seed, options):
        resets.append(
            (self.scene.recipe.name, options["starts"], options.get("task"), len(trained))
        )
        return reset(self, seed=seed, options=options)

    monkeypatch.setattr(ForestSimulator, "reset", watched_reset)
    monkeypatch.setattr(
        training, "train_policy", lambda **given: trained.append(1) or train(**given)
    )
    flights = {"starts": "test", "scenes": ["unseen"]}
    gril = {"encoder_weights": encoder_file, "methods": ["bc"], "flights": flights}
    project.run("gril", gril=gril)
    assert set(resets) == {("seen", "demonstration", None, 0), ("unseen", "test", "moving", 1)}
    first, count = project.table("flights.csv"), len(resets)
    project.run("gril", gril=gril)
    assert (len(trained), len(resets)) == (1, count)
    assert project.table("flights.csv").equals(first)


def test_own_recordings_without_gaze_train_bc_and_not_gril(project, recording, encoder_file):
    log = pd.read_csv(recording / "log.csv").drop(columns=["gaze_x", "gaze_y", "gaze_source"])
    log.to_csv(recording / "log.csv", index=False)
    gril = {"encoder_weights": encoder_file, "demonstrations": {"path": str(recording)}}
    with pytest.raises(InputError, match="hold no gaze, which 'gril' learn"):
        project.run("gril", gril=gril)
    project.run("gril", gril=gril | {"methods": ["bc"], "flights": {"scenes": ["seen"]}})
    assert set(project.table("flights.csv")["gaze"]) == {"none"}
    assert not (project.folder / "data" / "01_raw").exists()


def test_a_learning_curve_trains_on_the_first_flights_and_reuses_the_full_policy(
    project, encoder_file, monkeypatch
):
    flights_seen, train = [], training.train_policy
    monkeypatch.setattr(
        training,
        "train_policy",
        lambda **given: flights_seen.append(given["data"].flight_count) or train(**given),
    )
    gril = {"encoder_weights": encoder_file, "methods": ["bc"], "flights": {"scenes": ["seen"]}}
    project.run("gril", gril=gril | {"curve": {"methods": ["bc"], "flights": [1, 30]}})
    assert sorted(flights_seen) == [1, 2]
    curve = project.table("learning_curve.csv").set_index("demonstrations")
    assert list(curve.index) == [1, 2]
    assert curve.loc[2, "timeout"] == project.table("flight_summary.csv")["timeout"].item()
    assert "only the first demonstrations" in project.page("flight.html")
