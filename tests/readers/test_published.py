import hashlib
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.published import digest_of, greene2012, published_study, webqamgaze
from gaze_kedro.readers.study import read_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from tests.support import read

FILE = "Ya22-ABC_rawfix.mat"


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path/served on the loopback address."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def mirror(server, tmp_path, monkeypatch):
    """One made-up observer in greene2012's format."""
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
    return StudyOptions(name="greene2012", mirror=server), path


def test_a_study_is_downloaded_once_labelled_and_cited(mirror, tmp_path, capsys):
    options, served = mirror
    table = read_study(options, tmp_path / "raw").fixations
    assert "Fetching greene2012" in capsys.readouterr().err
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


STEPS = np.arange(60)


def webcam_session(**changes):
    gaze = [[100 + 300 * (step // 20), 50 + step % 2, 40 * step] for step in range(60)]
    session = {"worker_id": "w", "set_name": "mturk_EN_v01", "set_language": "EN"}
    session |= {"approved_flag": 2, "fixation_error": False, "target_error": False}
    session |= {"webgazer_sample_rate": 25, "screen_x": 1280, "screen_y": 720}
    session |= {
        "set_trials": ["meco", "a", "b"],
        "trial_1_condition": "nr",
        "trial_2_condition": "is",
    }
    texts = json.dumps(dict.fromkeys(session["set_trials"], gaze))
    return json.dumps(session | {"webgazer_raw_data": texts} | changes)


def test_a_listed_study_is_filtered_checked_and_then_needs_no_server(
    server, saved, tmp_path, monkeypatch
):
    folder = f"served/{webqamgaze.STUDY.folder}"
    files = [
        saved(webcam_session(), f"{folder}/w_mturk_EN_v01.json"),
        saved(webcam_session(approved_flag=0), f"{folder}/v_mturk_EN_v01.json"),
    ]
    options = StudyOptions(name="webqamgaze", mirror=server)
    with pytest.raises(InputError, match="SHA256 differs"):
        read_study(options, tmp_path / "raw")
    monkeypatch.setattr(webqamgaze, "STUDY", replace(webqamgaze.STUDY, digest=digest_of(files)))
    shutil.rmtree(tmp_path / "served")
    study = read_study(options, tmp_path / "raw")
    trials = trials_of(study.fixations)
    assert trials.assign(trial=trials["trial"].str[-2:])[
        ["task", "trial", "screen"]
    ].to_numpy().tolist() == [
        ["normal reading", "-1", "1280x720"],
        ["information seeking", "-2", "1280x720"],
    ]
    assert "authors' filter" in study.files["left_out"].iloc[-1]


def test_gear_gives_degrees_with_y_downward(saved, tmp_path):
    sideways = np.where(STEPS < 30, 0, 1)
    rows = {"eyeDataRelativeTimestamp": 5e6 + STEPS * 33.3, "gazeHasValue": True}
    rows |= {"gazeDirection_x": sideways, "gazeDirection_y": 1 - sideways, "gazeDirection_z": 1}
    saved(pd.DataFrame(rows).iloc[::-1].to_csv(), "07_Search.csv")
    table = read(tmp_path, name="gear").round()
    assert table[["participant", "task", "x", "y"]].to_numpy().tolist() == [
        ["P07", "search", 0, -45],
        ["P07", "search", 45, 0],
    ]


def test_gazere_is_labelled_by_each_readers_own_rating(saved, tmp_path):
    rows = {"timestamp": STEPS / 83, "gaze_x": 5, "gaze_y": 1400, "fixation_id": STEPS // 30}
    saved(pd.DataFrame(rows).to_csv(sep="|"), "data/A01/g-rel/1_g-rel_q076-1_r.csv")
    saved("True\nFalse\n", "data/A01/g-rel/User_Rating")
    table = read(tmp_path, name="gazere")[["participant", "task", "stimulus", "y"]]
    assert table.to_numpy().tolist() == [["A01", "irrelevant", "q076-1", 40]] * 2


def test_wynn_keeps_a_pictures_first_showing(saved, tmp_path, monkeypatch):
    shown = pd.DataFrame({"x": [1.0, 2, 3], "y": 5.0, "onset": [50, 400, 49], "duration": 300})
    table = pd.DataFrame({"Subject": [5.0], "Trial": [18], "ImageNumber": ["1"]})
    monkeypatch.setattr(
        "rdata.read_rda", lambda _: {"wynn": table.assign(fixgroup=pd.Series([shown]))}
    )
    saved("stands in for R's format", "wynn_study.rda")
    found = read(tmp_path, name="wynn")[["participant", "trial", "task", "x"]]
    assert found.to_numpy().tolist() == [["S005", "1-18", "encoding", x] for x in (1, 2)]
