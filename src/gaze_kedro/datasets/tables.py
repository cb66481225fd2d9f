"""Tables, with a format version in Parquet and safe for spreadsheets in CSV."""

import filecmp
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, ClassVar

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.common.spreadsheets import defuse, map_text, restore
from gaze_kedro.datasets.previews import TablePreview
from gaze_kedro.datasets.whole_file import WholeFileDataset
from gaze_kedro.generators.export import Export
from gaze_kedro.scanpaths.table import TEXT

FORMAT_VERSION = 1


class TableDataset(WholeFileDataset[pd.DataFrame]):
    def preview(self, columns: Sequence[str] = (), nrows: int = 40) -> TablePreview:
        """The `columns` that matter most, or else all."""
        rows = self.load().head(nrows).round(3)
        rows = rows.filter(columns) if columns else rows
        return TablePreview(rows.astype(object).where(rows.notna(), "").to_dict("split"))


class ParquetDataset(TableDataset):
    """A table with its `attrs`, which hold the units and whether the study is simulated."""

    BASE = "kedro_datasets.pandas.ParquetDataset"

    def _write(self, data: pd.DataFrame, path: PurePosixPath) -> None:
        data = data.copy(deep=False)
        data.attrs["format_version"] = FORMAT_VERSION
        self._base(path).save(data)
        _release_arrow_buffers()
        if self._version and self.address(path) == str(path):
            self._share_if_unchanged(str(path))

    def _read(self, path: PurePosixPath) -> pd.DataFrame:
        table = self._base(path).load()
        _release_arrow_buffers()
        if table.attrs.pop("format_version", 1) > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer gaze-kedro. Upgrade to read it.")
        return table

    def _share_if_unchanged(self, draft: str) -> None:
        """A hard link, where the disk has them, so that each run adds no copy of the samples."""
        for latest in self.list_versions()[:1]:
            with suppress(OSError):
                if filecmp.cmp(latest, draft, shallow=False):
                    os.link(latest, f"{draft}.link")
                    self._fs.mv(f"{draft}.link", draft)


class CsvDataset(TableDataset):
    """A table for people. Text that a spreadsheet would run gets a leading apostrophe."""

    BASE = "kedro_datasets.pandas.CSVDataset"
    BASE_KEYS: ClassVar = {
        "load_args": {
            "dtype": dict.fromkeys([*TEXT, "predicted", "study"], str),
            "keep_default_na": False,
            "na_values": "",
            "float_precision": "round_trip",
        },
        "fs_args": {"open_args_save": {"mode": "wb"}},
    }

    def _write(self, data: pd.DataFrame, path: PurePosixPath) -> None:
        self._base(path).save(map_text(data, defuse))

    def _read(self, path: PurePosixPath) -> pd.DataFrame:
        table = map_text(self._base(path).load(), restore)
        # Beside a baseline, what was predicted is a score and no label.
        return (
            table.astype({"predicted": float}) if {"baseline", "predicted"} <= set(table) else table
        )


class PartsDataset(TableDataset):
    """Saves a table that comes in parts as one file, CSV or Parquet by its suffix."""

    def _write(self, data: Export, path: PurePosixPath) -> None:
        from pyarrow import Schema, Table, parquet

        self._write_beside(path, data.beside)
        first = next(parts := iter(data.parts))
        with self._fs.open(str(path), "wb") as file:
            if self._filepath.suffix == ".csv":
                for part in chain([first], parts):
                    map_text(part, defuse).to_csv(file, header=part is first, index=False)
                return
            schema = Schema.from_pandas(first, preserve_index=False)
            attrs = json.dumps(first.attrs | {"format_version": FORMAT_VERSION})
            schema = schema.with_metadata(schema.metadata | {"PANDAS_ATTRS": attrs})
            with parquet.ParquetWriter(file, schema) as writer:
                for part in chain([first], parts):
                    writer.write_table(Table.from_pandas(part, schema, preserve_index=False))

    def _read(self, path: PurePosixPath) -> Any:
        kind = CsvDataset if path.suffix == ".csv" else ParquetDataset
        return kind(self.address(path), fs_args=self._fs.storage_options).load()


def _release_arrow_buffers() -> None:
    """Arrow otherwise keeps as much memory again as the table took."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
