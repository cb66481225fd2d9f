import numpy as np
import pandas as pd
import pytest

from gaze_kedro.api import read_fixations
from gaze_kedro.common.errors import InputError
from gaze_kedro.fidelity import membership, sharing
from gaze_kedro.generators import export
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of


@pytest.fixture
def clinic(project, monkeypatch):
    monkeypatch.setattr(membership, "_HALVINGS", 2)
    monkeypatch.setattr(sharing, "_FOLDS", 2)
    study = simulate_study(0, participants=13, images=4, seconds=8, effect=3)
    study["participant"] = study["participant"].str.replace("simulated", "Patient")
    path = project.write("Clinic.csv", study.to_csv(index=False))
    return {"path": str(path), "exclude": {"participants": ["Patient-13"]}}


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_export_comes_in_parts_with_a_data_sheet_and_nothing_of_a_person(
    project, clinic, monkeypatch, kind
):
    monkeypatch.setattr(export, "_TRIALS_PER_TASK_AT_ONCE", 10)
    project.run("export", study=clinic, export={"trials": 101, "format": kind, "risk_limit": 0.9})
    [path], real = project.versions(f"synthetic_study.{kind}"), project.table("fixations.parquet")
    trials = trials_of(exported := read_fixations(path))
    assert StudyInfo.of(exported).simulated
    assert sorted(trials["task"].value_counts()) == [25, 25, 25, 26]
    assert trials["participant"].str.startswith("synthetic-").all()
    assert set(trials["stimulus"]) == set(real["stimulus"])
    for name in ("x", "y", "duration", "pupil"):
        assert not np.isin(real[name].agg(["min", "max"]), exported[name]).any()
        assert exported[name].isin(real[name]).mean() < 0.01

    sheet = path.with_name("data_sheet.html").read_bytes()
    assert b"measured, not proved" in sheet
    assert not any(word in path.read_bytes() + sheet for word in (b"Patient", b"Clinic"))
    assert project.table("trade_off.csv").query("chosen")["membership_auc"].item() <= 0.9


def test_a_leaking_generator_writes_nothing_unless_the_limit_is_raised(project, clinic):
    leaky = {"generator": "scanpath", "trials": 100}
    with pytest.raises(InputError, match=r"AUC of (0\.[789]|1).*raise export\.risk_limit"):
        project.run("export", study=clinic, export=leaky)
    assert not list(project.folder.rglob("synthetic_study*"))
    project.run("export", study=clinic, export=leaky | {"risk_limit": 1})
    assert project.versions("synthetic_study.csv")


def test_the_default_generator_blurs_until_it_passes(project, clinic, monkeypatch):
    def risk(spec, *_):
        return pd.Series({"any": 0.9 if spec.settings["blur"] < 0.1 else 0.6})

    monkeypatch.setattr(sharing, "membership_aucs", risk)
    project.run("export", study=clinic, export={"trials": 40})
    tried = project.table("trade_off.csv")
    assert tried[["blur", "chosen"]].to_numpy().tolist() == [[0.04, 0], [0.07, 0], [0.1, 1]]
    assert "population at blur 0.1." in project.page("export.html")
    restart = {"from_nodes": ["synthesise_study"]}
    project.run("export", part=restart, study=clinic, export={"trials": 40})
    first, again = project.versions("synthetic_study.csv")
    assert first.read_bytes() == again.read_bytes()
    with pytest.raises(InputError, match="was measured for other settings"):
        project.run("export", part=restart, study=clinic, export={"generator": "scanpath"})


def test_fewer_than_eight_people_is_a_refusal_at_any_limit(project, study_file):
    with pytest.raises(InputError, match="has 6 participant"):
        project.run("export", study={"path": str(study_file)}, export={"risk_limit": 1})
