"""Nothing in conf/ is dead, and nothing that can be set is missing from it."""

import re

from pydantic import BaseModel

from gaze_kedro import pipeline_registry
from gaze_kedro.config import LayeredConfigLoader
from gaze_kedro.decoders.inception_time import InceptionTime
from gaze_kedro.parameters import Parameters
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
    catalogs = "".join(path.read_text() for path in project.folder.glob("conf/base/catalog*"))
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


def test_every_catalog_entry_is_used(project, monkeypatch):
    config = LayeredConfigLoader("conf", "paper")
    monkeypatch.setattr(pipeline_registry, "_config", config)
    used = {n for each in pipeline_registry.register_pipelines().values() for n in each.datasets()}
    used |= set(re.findall(r'catalog\.save\("(\w+)"', SOURCE))
    patterns = [re.sub(r"\{\w+\}", r"\\w+", name) for name in config["catalog"]]
    assert not [p for p in patterns if not any(re.fullmatch(p, name) for name in used)]
