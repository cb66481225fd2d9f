"""A module per published study. Adding one with a `STUDY` makes its name a `study.name`."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote
from urllib.request import urlopen

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.fingerprint import hash_files
from gaze_kedro.compute.progress import track
from gaze_kedro.readers.reading import Reading

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class PublishedStudy:
    """The files are in `folder` under `source`, an address on GitHub at one commit.

    `patterns` recognise them. `checksums` names them, with their SHA-256 where it is known; without
    it they are listed at `listing`. `digest` checks them all at once; see `digest_of`. `read` gives
    a file's rows, or the reason to pass it over.
    """

    citation: str
    source: str
    folder: str
    patterns: Sequence[str]
    read: Callable[[Path], Reading | str]
    checksums: dict[str, str | None] = field(default_factory=dict)
    listing: str = ""
    digest: str | None = None

    def download(self, into: Path, mirror: str | None = None) -> list[Path]:
        import pooch

        address = f"{(mirror or self.source).rstrip('/')}/{self.folder}/"
        present = sorted(path for each in self.patterns for path in into.rglob(each))
        if present and digest_of(present) == self.digest:
            return present
        pooch.get_logger().setLevel("WARNING")
        try:
            names = self.checksums or dict.fromkeys(
                self._listed(address if mirror else self.listing)
            )
            store = pooch.create(into, address, registry=names)
            paths = [
                Path(store.fetch(n)) for n in track(names, f"Fetching {into.name}", len(names))
            ]
        except (OSError, ValueError) as error:
            raise InputError(
                f"{into.name} could not be downloaded from {address}: {error}\nRun again to "
                "resume, or fetch the files yourself and set study.path to their folder."
            ) from error
        if self.digest and digest_of(paths) != self.digest:
            raise InputError(
                f"The files in {into} are not those that {address} should hold: their SHA256 "
                "differs. Delete the folder and run again."
            )
        return sorted(paths)

    def _listed(self, page: str) -> list[str]:
        """GitHub's listing and a web server's both have each name in quotes."""
        with urlopen(page, timeout=_TIMEOUT_SECONDS) as response:
            names = set(re.findall(r'"(\w[^"/\\]*)"', response.read().decode()))
        return sorted(
            name
            for name in map(unquote, names)
            if self.holds(Path(name)) and Path(name).name == name
        )

    def holds(self, path: Path) -> bool:
        return any(map(path.match, self.patterns))


def digest_of(paths: Sequence[Path]) -> str:
    """The SHA-256 of the files' own, sorted and joined."""
    return hashlib.sha256(
        "".join(sorted(map(str, hash_files(paths).values()))).encode()
    ).hexdigest()


def on_github(repository: str, commit: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}"


def module_of(name: str) -> str:
    return f"{__name__}.{name}"


def published_study(name: str) -> PublishedStudy:
    return import_module(module_of(name)).STUDY
