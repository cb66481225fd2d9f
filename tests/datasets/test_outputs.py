from pathlib import Path

import fsspec
import pandas as pd
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from hypothesis import given
from hypothesis import strategies as st
from kedro.io import DatasetError, Version

from gaze_kedro.datasets import CsvDataset, ParquetDataset
from gaze_kedro.project import run
from gaze_kedro.scanpaths.table import StudyInfo
from tests.support import read


def versioned(kind, path, version):
    return kind(path.as_posix(), Version(None, version))


def test_units_are_stored_with_the_table(study, tmp_path):
    versioned(ParquetDataset, tmp_path / "a [1]" / "f.parquet", "1").save(study)
    loaded = versioned(ParquetDataset, tmp_path / "a [1]" / "f.parquet", None).load()
    assert StudyInfo.of(loaded) == StudyInfo.of(study)


def test_a_failed_write_leaves_the_earlier_version_as_the_latest(tmp_path, monkeypatch):
    def fill_the_disk(self, data, path):
        Path(path).write_text("a\n")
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
    assert versioned(CsvDataset, tmp_path / "t.csv", "1").load()["a"].tolist() == [1]


def test_an_unchanged_table_takes_no_more_room(study, tmp_path):
    for version, table in enumerate([study, study, study.head(9)]):
        versioned(ParquetDataset, tmp_path / "t.parquet", str(version)).save(table)
    assert [path.stat().st_nlink for path in sorted(tmp_path.glob("*/*/*"))] == [2, 2, 1]


class Vault(MemoryFileSystem):
    protocol = "vault"

    def __init__(self, key):
        assert key == "secret"
        super().__init__(key=key)

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(str(path).removeprefix("vault://"))


def test_outputs_go_to_any_fsspec_address_with_credentials(project, study_file):
    fsspec.register_implementation("vault", Vault, clobber=True)
    files = {"fixations": "f.parquet", "scores": "s.csv", "verdict": "v.json", "decoder": "d.skops"}
    files |= {"decoding_report": "r.html"}
    entries = (f"{n}: {{filepath: 'vault://lab/{f}', credentials: lab}}" for n, f in files.items())
    project.write("conf/local/catalog.yml", "\n".join(entries))
    project.write("conf/local/credentials.yml", "lab: {key: secret}")
    catalog = run("decoding", "test", study={"path": str(study_file)}, synthesis={"ratios": []})
    assert all(Vault("secret").glob(f"/lab/{name}/*/{name}") for name in files.values())
    assert catalog.load("verdict")["sentence"] in catalog.load("decoding_report").answer
    assert catalog.load("decoder").name == catalog.load("scores")["decoder"][0]
    assert not project.versions("scores.csv") + list(project.folder.rglob("vault*"))
    assert "secret" not in project.page("run.json")


def test_formulas_stay_text_in_spreadsheets(tmp_path):
    CsvDataset(str(tmp_path / "t.csv")).save(pd.DataFrame({"task": ["=1+1", "@x", "-1", "a=b"]}))
    assert (tmp_path / "t.csv").read_text().split() == ["task", "'=1+1", "'@x", "-1", "a=b"]


@given(st.lists(st.text("'=+-@ab1.", min_size=1, max_size=5), min_size=1), st.booleans())
def test_text_comes_back_from_csv_as_it_was(tmp_path_factory, labels, as_categories):
    dataset = CsvDataset(str(tmp_path_factory.mktemp("csv") / "t.csv"))
    labels = [*labels, "+reward", "'+reward"]
    dataset.save(pd.DataFrame({"task": labels}, dtype="category" if as_categories else object))
    assert dataset.load()["task"].tolist() == labels


def test_the_reader_takes_labels_from_our_own_csv_as_they_were(study, tmp_path):
    CsvDataset(str(tmp_path / "t.csv")).save(study.assign(task="+" + study["task"]))
    assert set(read(tmp_path / "t.csv")["task"]) == set("+" + study["task"])
