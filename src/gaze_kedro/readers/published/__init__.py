"""A module per published study. Adding one with a `STUDY` makes its name a `study.name`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.reading import Reading


@dataclass(frozen=True)
class PublishedStudy:
    """The files are in `folder` under `source`. `checksums` has their SHA-256, where known."""

    citation: str
    source: str
    folder: str
    checksums: dict[str, str | None]
    read: Callable[[Path], Reading]

    @property
    def suffixes(self) -> set[str]:
        return {Path(name).suffix for name in self.checksums}

    def download(self, into: Path, mirror: str | None = None) -> list[Path]:
        import pooch

        base_url = f"{(mirror or self.source).rstrip('/')}/{self.folder}/"
        store = pooch.create(into, base_url, registry=self.checksums)
        pooch.get_logger().setLevel("WARNING")
        try:
            return [Path(store.fetch(name, progressbar=True)) for name in store.registry]
        except (OSError, ValueError) as error:
            raise InputError(
                f"{into.name} could not be downloaded from {base_url}: {error}\nRun again to "
                "resume, or fetch the files yourself and set study.path to their folder."
            ) from error


def module_of(name: str) -> str:
    return f"{__name__}.{name}"


def published_study(name: str) -> PublishedStudy:
    return import_module(module_of(name)).STUDY
