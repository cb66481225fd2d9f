"""The wheel, in an environment that has the libraries but cannot see the source."""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pandas as pd
import pytest

from tests.support import ROOT

SMALL = "decoding.headline=random_forest,decoding.decoders=[],decoding.forest_trees=9"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t=wheel", f"-d={folder}"],
        cwd=ROOT,
        check=True,
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def command(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder)
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    install = ["install", "--quiet", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--python", folder, *install], check=True)
    (folder / paths["purelib"] / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PYTHONIOENCODING"] = "cp1252"  # As in a redirected Windows terminal.

    def run(*arguments, cwd):
        program = folder / paths["scripts"] / "gaze-kedro"
        return subprocess.run(
            [program, *arguments], cwd=cwd, env=environment, capture_output=True, encoding="cp1252"
        )

    return run


def test_the_wheel_carries_the_configuration_and_nothing_local(wheel):
    carried = {
        name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("gaze_kedro/conf/")
    }
    assert carried == {
        f"gaze_kedro/{path.relative_to(ROOT).as_posix()}"
        for path in (ROOT / "conf").rglob("*.yml")
        if path.parent.name not in ("local", "test")
    }


def test_decoding_runs_in_an_empty_folder(command, tmp_path):
    run = command("--pipelines=decoding", "--env=quick", f"--params={SMALL}", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert run.stdout.count(str(tmp_path)) == 1
    assert "INFO" not in run.stdout + run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data"]
    assert str(next(tmp_path.glob("data/**/*/decoding.html/*/decoding.html"))) in run.stdout


def test_init_lets_a_user_swap_generators_and_never_overwrites(command, study_file, tmp_path):
    assert command("init", "mine", cwd=tmp_path).returncode == 0
    folder = tmp_path / "mine"
    (folder / "own.py").write_bytes((ROOT / "tests/fakes.py").read_bytes())
    assert [path.name for path in folder.glob("conf/[!l]*/*")] == [".gitkeep"]
    assert "forest_trees: 300" in command("defaults", cwd=folder).stdout
    generators = folder / "conf/local/catalog.yml"
    entry = "scanpath.generator: {model: own.Copier}\nctgan.generator: {enabled: false}"
    generators.write_text(entry)
    run = command("--pipelines=synthesis", f"--params=study.path={study_file}", cwd=folder)
    assert run.returncode == 0, run.stderr
    [summary] = folder.glob("data/**/training_summary.parquet/*/*.parquet")
    assert set(pd.read_parquet(summary)["model"]) == {"own.Copier"}

    assert "nothing was written" in command("init", cwd=folder).stderr
    assert generators.read_text() == entry
