"""Catalog entries that are only read: the study and the generators."""

from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd
from kedro.io import AbstractDataset, DatasetError

from gaze_kedro.errors import InputError
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.parameters import validated
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import read_study
from gaze_kedro.scanpaths.table import REAL

Content = TypeVar("Content")


class ReadOnlyDataset(AbstractDataset[None, Content], Generic[Content]):
    def save(self, data: None) -> None:
        raise DatasetError(f"{type(self).__name__} is read-only.")

    def _exists(self) -> bool:
        return True


class StudyDataset(ReadOnlyDataset[pd.DataFrame]):
    """The study that the `study` parameters describe. Downloads are kept under `path`."""

    def __init__(
        self, study: dict[str, Any], path: str, seed: int, metadata: dict[str, Any] | None = None
    ) -> None:
        self._options, self._downloads, self._seed = StudyOptions(**study), Path(path), seed
        self.metadata = metadata

    def load(self) -> pd.DataFrame:
        return read_study(self._options, self._downloads, self._seed)

    def _describe(self) -> dict[str, Any]:
        return {"study": self._options.folder}


class GeneratorDataset(ReadOnlyDataset[GeneratorSpec]):
    """A generator's description. See `GeneratorSpec` for the keys."""

    def __init__(
        self, enabled: bool = True, metadata: dict[str, Any] | None = None, **spec: Any
    ) -> None:
        where = f"the catalog entry {spec.get('name')}.generator"
        self._spec = validated(GeneratorSpec, spec, "generator key", where)
        if (
            self._spec.name in (REAL, "real")
            or not self._spec.name.replace("-", "_").isidentifier()
        ):
            raise InputError(
                f"Rename {where}: use letters, digits and _, and not 'none' or 'real'."
            )
        self.metadata = metadata

    def load(self) -> GeneratorSpec:
        return self._spec

    def _describe(self) -> dict[str, Any]:
        return self._spec.model_dump(exclude_defaults=True)
