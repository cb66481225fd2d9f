"""The one layer over kedro-datasets: a file appears whole or not at all, at any fsspec address."""

import pkgutil
from abc import abstractmethod
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, ClassVar
from uuid import uuid4

import fsspec
from fsspec.implementations.local import LocalFileSystem
from kedro.io import AbstractDataset, AbstractVersionedDataset, Version

from gaze_kedro.common.errors import InputError


class WholeFileDataset[Content](AbstractVersionedDataset[Content, Content]):
    """Further keys, such as `save_args`, go to the dataset of kedro-datasets that is the `BASE`."""

    BASE: ClassVar[str]
    BASE_KEYS: ClassVar[dict[str, dict[str, Any]]] = {}

    def __init__(
        self,
        filepath: str,
        version: Version | None = None,
        credentials: dict[str, Any] | None = None,
        fs_args: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
        **keys: dict[str, Any],
    ) -> None:
        self._fs, path = fsspec.url_to_fs(filepath, **credentials or {}, **fs_args or {})
        super().__init__(PurePosixPath(path), version, self._fs.exists, self._every_version)
        self._keys, self.metadata = keys, metadata

    @abstractmethod
    def _write(self, data: Content, path: PurePosixPath) -> None: ...

    @abstractmethod
    def _read(self, path: PurePosixPath) -> Content: ...

    def load(self) -> Content:
        return self._read(self._get_load_path())

    def save(self, data: Content) -> None:
        self._save_at(self._get_save_path(), data)

    def _save_at(self, path: PurePosixPath, data: Content) -> None:
        draft = path.with_name(f".{uuid4().hex}.partial")
        try:
            self._fs.makedirs(str(path.parent), exist_ok=True)
            self._write(data, draft)
            self._fs.mv(str(draft), str(path))
        except Exception as error:
            with suppress(OSError):
                self._fs.rm_file(str(draft))
            if isinstance(error, OSError):
                raise InputError(f"{self.address(path)} could not be written: {error}") from error
            raise

    def resolve_load_version(self) -> str | None:
        """Unless a version is asked for, a run's own comes before any that another run saved."""
        if self.saved_address and not self._version.load:  # type: ignore[union-attr]
            return self.resolve_save_version()
        return super().resolve_load_version()

    @property
    def saved_address(self) -> str | None:
        """Where this run's version is, once some process has saved it."""
        if self._version and self._version.save:
            path = self._get_versioned_path(self._version.save)
            return self.address(path) if self._fs.exists(str(path)) else None
        return None

    @property
    def filepath(self) -> str:
        """The file whose size kedro-viz shows; it would take the folder of versions."""
        return self.address(self._get_load_path())

    def address(self, path: PurePosixPath) -> str:
        local = isinstance(self._fs, LocalFileSystem)
        return str(path) if local else self._fs.unstrip_protocol(str(path))

    def same_content(self, first: str, second: str) -> bool:
        paths = (str(self._get_versioned_path(version)) for version in (first, second))
        return first == second or len({self._fs.cat_file(path) for path in paths}) == 1

    def _base(self, path: PurePosixPath) -> AbstractDataset[Any, Any]:
        given = self.BASE_KEYS, self._keys, {"fs_args": dict(self._fs.storage_options)}
        keys: dict[str, dict[str, Any]] = {}
        for name, values in (item for layer in given for item in layer.items()):
            keys[name] = keys.get(name, {}) | values
        return pkgutil.resolve_name(self.BASE)(filepath=self.address(path), **keys)

    def _beside(self, path: PurePosixPath, suffix: str) -> dict[str, bytes]:
        """The files of one kind that were saved with `path`, by name."""
        names = sorted(self._fs.ls(str(path.parent), detail=False))
        return {PurePosixPath(n).name: self._fs.cat_file(n) for n in names if n.endswith(suffix)}

    def _write_beside(self, path: PurePosixPath, files: dict[str, bytes]) -> None:
        for name, content in files.items():
            self._fs.pipe_file(str(path.with_name(name)), content)

    def _every_version(self, _: str) -> list[str]:
        """Listed, since a pattern would misread a folder with [ or * in its name."""
        root = str(self._filepath)
        self._fs.invalidate_cache(root)
        folders = self._fs.ls(root, detail=False) if self._fs.isdir(root) else []
        return [str(PurePosixPath(folder, self._filepath.name)) for folder in folders]

    def _exists(self) -> bool:
        return bool(self._fs.exists(str(self._get_load_path())))

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.address(self._filepath), "version": self._version}
