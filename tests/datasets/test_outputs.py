import pandas as pd
import pytest
from kedro.io import DatasetError, Version

from gaze_kedro.datasets import CsvDataset, ParquetDataset
from gaze_kedro.scanpaths.table import StudyInfo


def versioned(kind, path, version):
    return kind(path.as_posix(), Version(None, version))


def test_units_are_stored_with_the_table(study, tmp_path):
    versioned(ParquetDataset, tmp_path / "a [1]" / "f.parquet", "1").save(study)
    loaded = versioned(ParquetDataset, tmp_path / "a [1]" / "f.parquet", None).load()
    assert StudyInfo.of(loaded) == StudyInfo.of(study)


def test_a_failed_write_leaves_the_earlier_version_as_the_latest(tmp_path, monkeypatch):
    def fill_the_disk(self, data, path):
        path.write_text("a\n")
        raise OSError("No space left on device")

    versioned(CsvDataset, tmp_path / "t.csv", "1").save(pd.DataFrame({"a": [1]}))
    monkeypatch.setattr(CsvDataset, "_write", fill_the_disk)
    with pytest.raises(DatasetError, match="No space left"):
        versioned(CsvDataset, tmp_path / "t.csv", "2").save(pd.DataFrame({"a": [2]}))
    assert versioned(CsvDataset, tmp_path / "t.csv", None).load()["a"].tolist() == [1]


def test_a_run_reads_its_own_version_not_a_later_runs(tmp_path):
    first, second = (versioned(CsvDataset, tmp_path / "t.csv", name) for name in "12")
    first.save(pd.DataFrame({"a": [1]}))
    second.save(pd.DataFrame({"a": [2]}))
    first.release()
    assert first.load()["a"].tolist() == [1]


def test_formulas_stay_text_in_spreadsheets(tmp_path):
    CsvDataset(str(tmp_path / "t.csv")).save(pd.DataFrame({"task": ["=1+1", "@x", "-1", "a=b"]}))
    assert (tmp_path / "t.csv").read_text().split() == ["task", "'=1+1", "'@x", "-1", "a=b"]
