"""A user's own method and scene, trained once and then flown from its files."""

import pytest

from gaze_kedro.common.errors import InputError

MINE = """
from gaze_kedro.flight.learning.networks.gril import Gril

class Mine(Gril):
    pass
"""
CATALOG = """
mine.method:
  type: gaze_kedro.datasets.MethodDataset
  model: my_method.Mine
  settings: {gaze_weight: 0.3}
meadow.scene:
  type: gaze_kedro.datasets.SceneDataset
  seed: 5
  counts: {tree: 7}
"""


@pytest.fixture(autouse=True)
def short_flights(monkeypatch):
    monkeypatch.setattr("gaze_kedro.flight.rules.TIME_LIMIT_SECONDS", 3)


def test_it_trains_and_its_files_fly_alike(project, scripted_folder, encoder_file):
    project.write("my_method.py", MINE)
    project.write("conf/local/catalog.yml", CATALOG)
    flights = {"flights": {"scenes": ["meadow"]}}
    gril = {"encoder_weights": encoder_file, "methods": ["mine"], "gaze": {"share": 0.34}}
    project.run("gril", gril=gril | flights | {"demonstrations": {"path": str(scripted_folder)}})
    trained, page = project.table("flights.csv"), project.page("flight.html")
    assert set(trained["scene"]) == {"meadow"}
    assert "tree × 7" in page
    assert "1 of 3" in page

    for file in ("policies.json", "policy.onnx"):
        project.run("fly", gril=flights, fly={"policy": str(project.versions(file)[0])})
        flown = project.table("flights.csv")
        assert flown["path_m"].to_numpy() == pytest.approx(trained["path_m"], abs=0.02)
        assert set(flown["method"]) == {"mine"}
    assert len(project.versions("policies.json")) == 1

    project.write("conf/local/catalog.yml", "")
    with pytest.raises(InputError, match=r"would import my_method\.Mine"):
        project.run("fly", fly={"policy": str(project.versions("policies.json")[0])})


def test_a_format_1_policy_is_flown(project, shared_data):
    path = shared_data.parent / "stored/format_1/gril_plus/policies.json"
    flights = {"scenes": ["seen"], "tasks": ["stationary"]}
    project.run("fly", gril={"flights": flights}, fly={"policy": str(path)})
    assert len(project.table("flights.csv")) == 2
    assert "gril_plus" in project.page("flight.html")
