import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import savemat

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.published import greene2012, published_study
from gaze_kedro.readers.study import read_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from tests.support import read

FILE = "Ya22-ABC_rawfix.mat"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server with one made-up observer in greene2012's format."""
    path = tmp_path / "served" / "Code" / FILE
    path.parent.mkdir(parents=True)
    time = np.arange(0, 800, 4.0)
    trials = np.empty(10, object)
    trials[:] = [
        np.column_stack([time + 5e6, 100 + time // 400 * 300, time * 0 + 9, time + 900])
    ] * 10
    savemat(path, {"eyeData": trials, "stimuliFilename": np.array(list("abcdefghij"), object)})
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    monkeypatch.setattr(greene2012, "STUDY", replace(greene2012.STUDY, checksums={FILE: digest}))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield StudyOptions(name="greene2012", mirror=f"http://127.0.0.1:{server.server_port}"), path
        server.shutdown()


def test_a_study_is_downloaded_once_labelled_and_cited(mirror, tmp_path, capsys):
    options, served = mirror
    table = read_study(options, tmp_path / "raw").fixations
    assert "100%" in capsys.readouterr().err
    assert list(trials_of(table)["task"]) == ["decade"] * 5 + ["people"] * 5
    assert list(table["x"]) == [100, 400] * 10
    assert "Greene" in StudyInfo.of(table).citation
    served.unlink()
    assert read_study(options, tmp_path / "raw").fixations.equals(table)


@pytest.mark.parametrize(("damage", "cause"), [("write_bytes", "SHA256"), ("unlink", "404")])
def test_a_wrong_or_missing_download_is_explained_and_not_kept(mirror, tmp_path, damage, cause):
    options, served = mirror
    getattr(served, damage)(b"other")
    with pytest.raises(InputError, match=f"could not be downloaded.*{cause}"):
        read_study(options, tmp_path / "raw")
    assert not list((tmp_path / "raw").rglob("*.mat"))


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / FILE).write_bytes(b"MATLAB 5.0")
    with pytest.raises(InputError, match=f"{FILE}: not a whole greene2012 file"):
        read(tmp_path, name="greene2012")


@pytest.mark.parametrize(
    ("name", "trials", "tasks", "reference_count"),
    [("borji2014", 315, 7, 24_799), ("greene2012", 20, 4, 2_876)],
)
def test_the_real_studies(shared_data, name, trials, tasks, reference_count):
    for path in (shared_data / name).iterdir():
        assert (
            published_study(name).checksums[path.name]
            == hashlib.sha256(path.read_bytes()).hexdigest()
        )
    table = read(shared_data / name, name=name)
    assert trials_of(table)["task"].value_counts().tolist() == [trials // tasks] * tasks
    assert len(table) == pytest.approx(reference_count, rel=0.1)
