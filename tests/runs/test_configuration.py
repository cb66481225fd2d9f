"""Nothing in conf/ is dead, and nothing that can be set is missing from it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kedro.io import DataCatalog
from pydantic import BaseModel

from gaze_kedro import pipeline_registry
from gaze_kedro.cli import run
from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.inception_time import InceptionTime
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.runs.parameters import Parameters
from tests.support import ROOT

SOURCE = "\n".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))


def leaves(options):
    for name, value in options:
        if isinstance(value, BaseModel):
            yield from (f"{name}.{leaf}" for leaf in leaves(value))
        else:
            yield name


def test_every_parameter_is_read(project):
    config = LayeredConfigLoader("conf")
    catalogs = "".join(path.read_text() for path in ROOT.glob("conf/base/catalog*"))
    handed_on_whole = {f"decoding.inception_time.{name}" for name in InceptionTime().get_params()}
    handed_on_whole |= {f"study.columns.{name}" for name, _ in config.parameters.study.columns}
    unread = [
        name
        for name in leaves(config.parameters)
        if not re.search(rf"\w\.{name.rpartition('.')[2]}\b(?!\()", SOURCE)
        and f"params:{name}" not in SOURCE + catalogs
        and name not in handed_on_whole
    ]
    assert not unread


def test_the_base_files_list_every_group_in_full(project):
    parameters = LayeredConfigLoader("conf").parameters
    assert parameters.model_fields_set == set(Parameters.model_fields)
    for name, group in parameters:
        if isinstance(group, BaseModel):
            assert group.model_fields_set == set(type(group).model_fields), name


def test_every_catalog_entry_is_used_and_every_output_is_stored(project, monkeypatch):
    config = LayeredConfigLoader("conf", "paper", {"study": {"sample": "trial_means"}})
    monkeypatch.setattr(pipeline_registry.ProjectContext, "latest", config)
    used = {n for each in pipeline_registry.register_pipelines().values() for n in each.datasets()}
    stored = DataCatalog.from_config(config["catalog"])
    in_memory = [name for name in used if name not in stored and not name.startswith("params:")]
    assert in_memory == ["checked_policy"], "only a policy that is stored already may be"
    used |= set(re.findall(r'catalog\.save\("(\w+)"', SOURCE))
    game = LayeredConfigLoader("conf", "atari")
    monkeypatch.setattr(pipeline_registry.ProjectContext, "latest", game)
    used |= {n for each in pipeline_registry.register_pipelines().values() for n in each.datasets()}
    used |= {name for name in config["catalog"] if name.endswith(".scene")}
    patterns = [re.sub(r"\{\w+\}", r"\\w+", name) for name in config["catalog"]]
    assert not [p for p in patterns if not any(re.fullmatch(p, name) for name in used)]


def parsed(text):
    return run.make_context("run", [f"--params={text}"]).params["params"]


@given(st.text("a #:*&!%@${}[]'1,", min_size=1))
def test_a_path_stays_as_typed(text):
    path = f"d{text}.csv"
    assert parsed(f"study.path={path},seed=3") == {"study": {"path": path}, "seed": 3}


def test_numbers_lists_and_null_are_read_as_such():
    found = parsed("a=1e-3,b=[x,2],c=null,d=true,e='7',f=007,g={h: -1.5},i=[old] data")
    assert list(found.values()) == [
        0.001,
        ["x", 2],
        None,
        True,
        "7",
        "007",
        {"h": -1.5},
        "[old] data",
    ]


def test_a_path_with_signs_of_yaml_reaches_the_reader(project, study):
    path = project.write("day #2: ${x} [a]/s.csv", study.to_csv(index=False))
    project.run("ingestion", **parsed(f"study.path={path}"))
    assert project.table("files.csv")["file"].item() == str(path)


def test_globals_reach_parameters_and_the_catalog_from_any_layer(project):
    project.write("conf/base/globals.yml", "number: 1\nresults: elsewhere")
    project.write("conf/local/globals.yml", "number: 7")
    project.write("conf/base/parameters_mine.yml", "seed: ${globals:number}")
    project.write("conf/local/catalog.yml", "scores: {filepath: '${globals:results}/scores.csv'}")
    config = LayeredConfigLoader("conf", "quick")
    assert config.parameters.seed == 7
    assert config["catalog"]["scores"]["filepath"] == "elsewhere/scores.csv"


@pytest.mark.parametrize("text", ["studdy: {path: a}", "path: a", "study.path: a"])
def test_a_misplaced_parameter_is_not_taken_for_the_users_own(project, text):
    project.write("conf/local/parameters.yml", f"notebook_colour: red\n{text}")
    with pytest.raises(InputError, match=f"no parameter {text.partition(':')[0]}"):
        project.run("ingestion")


def test_an_old_copy_of_the_configuration_gets_the_upgrade_step(project):
    entry = "recordings: {type: gaze_kedro.datasets.StudyDataset}"
    project.write("conf/base/catalog_ingestion.yml", entry)
    with pytest.raises(InputError, match="to conf/local, and delete conf/base"):
        LayeredConfigLoader("conf")


def test_the_four_data_folders_are_in_the_repository():
    kept = [path.parent.name for path in sorted(ROOT.glob("data/*/.gitkeep"))]
    assert kept == ["01_raw", "05_model_input", "06_models", "08_reporting"]
