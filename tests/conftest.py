from pathlib import Path

import pytest
from hypothesis import settings

from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.shipped import write_project
from tests.support import ROOT, Project

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def study():
    """Six observers, twelve short trials each, with a strong task effect."""
    return simulate_study(0, participants=6, images=12, seconds=8, effect=3)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real recordings (../shared/data) are not here")
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A new project folder, as `gaze-kedro init` makes it."""
    write_project(folder := Path(tmp_path, "project"))
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    return Project(folder)


@pytest.fixture
def study_file(study, tmp_path):
    path = tmp_path / "study.csv"
    study.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def encoder_file(tmp_path_factory):
    """Untrained weights in the pretrained file's format, so that most tests need no download."""
    import safetensors.torch
    import timm
    import torch

    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("encoder") / "model.safetensors"
    safetensors.torch.save_file(timm.create_model("mobilenetv3_small_100").state_dict(), path)
    return str(path)
