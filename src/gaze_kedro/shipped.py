"""The configuration that comes with the package."""

import os
import shutil
from importlib import metadata
from pathlib import Path

from gaze_kedro.errors import InputError, listing

# A wheel carries the checkout's conf/ inside the package.
_IN_WHEEL = Path(__file__).with_name("conf")
SHIPPED_CONF = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "conf"

_COPIED = ["base", "quick", "paper"]
_PROJECT_FILES = {
    "pyproject.toml": (
        '[tool.kedro]\npackage_name = "gaze_kedro"\nproject_name = "gaze-kedro"\n'
        f'kedro_init_version = "{metadata.version("kedro")}"\nsource_dir = "."\n'
    ),
    ".telemetry": "consent: false\n",
    ".gitignore": "# Gaze is biometric data.\n/data/\n/conf/local/\n/build/\n/.viz/\n",
}


def quiet_kedro() -> None:
    """Call before importing Kedro, which sets up its logging as it is imported."""
    if not Path("conf/logging.yml").exists():
        os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(SHIPPED_CONF / "logging.yml"))


def write_project(folder: Path) -> None:
    """An editable copy of the configuration, as a Kedro project. Nothing is overwritten."""
    conf = folder / "conf"
    needed = [folder / "pyproject.toml", conf / "logging.yml", *(conf / name for name in _COPIED)]
    if taken := [path for path in needed if path.exists()]:
        raise InputError(
            f"{listing(taken)} already there, so nothing was written. Name a new folder."
        )
    for name in _COPIED:
        shutil.copytree(SHIPPED_CONF / name, conf / name, copy_function=shutil.copyfile)
    shutil.copyfile(SHIPPED_CONF / "logging.yml", conf / "logging.yml")
    (conf / "local").mkdir(exist_ok=True)
    for name, text in _PROJECT_FILES.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
