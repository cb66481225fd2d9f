"""The configuration that comes with the package, and the project that overrides it."""

import os
from importlib import metadata
from pathlib import Path

from gaze_kedro.common.errors import InputError, listing

# A wheel carries the checkout's conf/ inside the package.
_IN_WHEEL = Path(__file__).parents[1] / "conf"
SHIPPED_CONF = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "conf"

_NEEDED = {
    "pyproject.toml": (
        '[tool.kedro]\npackage_name = "gaze_kedro"\nproject_name = "gaze-kedro"\n'
        f'kedro_init_version = "{metadata.version("kedro")}"\nsource_dir = "."\n'
    ),
    "conf/logging.yml": (SHIPPED_CONF / "logging.yml").read_text(encoding="utf-8"),
}
_UNLESS_THERE = {
    "conf/local/parameters.yml": (
        "# Only what differs from the defaults, which `gaze-kedro defaults` prints.\n"
        "# study:\n#   path: recordings\n"
    ),
    "conf/local/catalog.yml": (
        "# An entry with a `type` is new or replaces one. An entry without amends one.\n"
        "# ctgan.generator: {enabled: false}\n"
    ),
    "conf/base/.gitkeep": "",  # Where `kedro pipeline create` puts a pipeline's parameters.
    ".telemetry": "consent: false\n",
    ".gitignore": "# Gaze is biometric data.\n/data/\n/conf/local/\n/build/\n/.viz/\n",
}


def quiet_kedro() -> None:
    """Call before importing Kedro, which sets up its logging as it is imported."""
    if not Path("conf/logging.yml").exists():
        os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(SHIPPED_CONF / "logging.yml"))


def write_project(folder: Path) -> None:
    """A Kedro project that holds only what its user overrides. Nothing is overwritten."""
    if taken := [folder / name for name in _NEEDED if (folder / name).exists()]:
        raise InputError(
            f"{listing(taken)} already there, so nothing was written. Name a new folder."
        )
    for name, text in (_NEEDED | _UNLESS_THERE).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")


def refuse_old_copy(conf: Path) -> None:
    catalog = conf / "base" / "catalog_ingestion.yml"
    if catalog.is_file() and b"datasets.StudyDataset" in catalog.read_bytes():
        raise InputError(
            f"{conf} holds a copy of an earlier version's configuration. Move what you changed to "
            "conf/local, and delete conf/base, conf/quick and conf/paper: the package has its own. "
            "Your data stays as it is."
        )
