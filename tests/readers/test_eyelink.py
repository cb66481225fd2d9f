import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.common.errors import InputError
from gaze_kedro.scanpaths.table import StudyInfo
from tests.support import read

ASC = """** CONVERTED FROM s1.edf
MSG\t900 TRIALID a1
START\t1000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS
PUPIL\tAREA
EVENTS\tGAZE\tLEFT\tRIGHT\tRATE\t2000.00
1000.5\t  1.0\t  2.0\t 3.0\t  .\t  .\t 0.0\t.....
EFIX L   1000\t1200\t201\t  100.0\t  110.0\t   900
EFIX R   1000.5\t1200\t200.5\t  105.0\t  115.0\t   950
MSG\t1250 Größe geändert
EFIX R   1300\t1400\t101\t   .\t   .\t     0
END\t1500
MSG\t1510 !V TRIAL_VAR goal Zählen
MSG\t1511 -3 !V TRIAL_VAR image a cat.png
MSG\t1512 TRIAL_RESULT 0
MSG\t2000 TRIALID a2
START\t2100 \tLEFT\tEVENTS
EVENTS\tHREF\tLEFT\tRES\tRATE\t500.00
EFIX L   2100\t2400\t302\t -512\t 77\t  300.0\t  310.0\t   800\t 35.2\t 35.1
MSG\t2500 !V TRIAL_VAR goal read
MSG\t2501 !V TRIAL_VAR image dog.png
"""


def test_trials_labels_and_one_eye_per_trial(saved):
    table = read(saved(ASC, "s1.asc"), columns={"task": "goal"})
    assert table.to_numpy().tolist() == [
        ["s1", "a1", "Zählen", "a cat.png", 1000.5, 105, 115, 200.5, 950],
        ["s1", "a2", "read", "dog.png", 2100, 300, 310, 302, 800],
    ]
    info = StudyInfo.of(table)
    assert (info.position_unit, info.pupil_unit) == ("px", "area")
    assert "Trials without the right eye use the left (study.eye)." in info.notes
    assert "Left out: 1 fixations without a position." in info.notes
    assert list(read(saved(ASC, "s1.asc"), eye="left")["x"]) == [100, 300]


@pytest.mark.parametrize(
    "content",
    [ASC.replace("\n", "\r\n").encode("cp1252"), ASC.encode("utf-16"), gzip.compress(ASC.encode())],
    ids=["windows", "utf-16", "gzip"],
)
def test_it_is_recognised_by_content_however_it_is_saved(saved, content):
    labelled = {"columns": {"task": "goal"}}
    clean = read(saved(ASC, "s1.asc"), **labelled)
    pd.testing.assert_frame_equal(read(saved(content, "s1.txt"), **labelled), clean)


def test_unused_variables_are_offered_as_labels(saved):
    assert StudyInfo.of(read(saved(ASC, "s1.asc"))).label_candidates == ["goal"]


def test_a_repeated_trialid_is_another_trial(saved):
    assert list(read(saved(ASC.replace("a2", "a1"), "s.asc"))["trial"]) == ["a1", "a1 (2)"]


def test_a_file_of_samples_alone_has_its_fixations_detected(saved):
    samples = "".join(
        f"{t}\t {100 + t // 400 * 300}.0\t 50.0\t 900.0\t...\n" for t in range(0, 800, 2)
    )
    table = read(
        saved(
            f"** CONVERTED\nSTART\t0 \tRIGHT\tSAMPLES\n{samples}800\t .\t .\t 0.0\t...\n", "s.asc"
        )
    )
    assert list(table["x"]) == [100, 400]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  115.0\t   950", "", "line 8: the EFIX line is cut short"),
        ("105.0", "1O5", "line 8.*'1O5'"),
    ],
)
def test_a_damaged_line_is_named(saved, old, new, message):
    with pytest.raises(InputError, match=f"s.asc, {message}"):
        read(saved(ASC.replace(old, new), "s.asc"))


def test_pupil_area_and_diameter_are_never_combined(saved, tmp_path):
    saved(ASC, "a.asc")
    saved(ASC.replace("AREA", "DIAMETER"), "b.asc")
    with pytest.raises(InputError, match=r"area in .*a\.asc and diameter in .*b\.asc"):
        read(tmp_path)


@given(st.lists(st.lists(st.integers(3, 1900), min_size=1, max_size=5), min_size=1, max_size=5))
def test_every_fixation_lands_in_its_own_trial(tmp_path_factory, trials):
    lines = ["** CONVERTED"]
    for number, places in enumerate(trials):
        lines += [f"MSG\t{number}0000 TRIALID {number}", f"START\t{number}0001 \tRIGHT"]
        lines += [f"EFIX R {number}{i}100 0 200 {x}.0 5.0 900" for i, x in enumerate(places)]
    path = tmp_path_factory.mktemp("asc") / "s.asc"
    path.write_text("\n".join(lines))
    assert read(path).groupby("trial")["x"].agg(list).tolist() == trials


def test_a_data_viewer_report(saved):
    report = (
        "RECORDING_SESSION_LABEL\tTRIAL_INDEX\tCURRENT_FIX_X\tCURRENT_FIX_Y\tCURRENT_FIX_DURATION\tcondition\n"
        "007\t1\t10,5\t20,0\t200\tread\n007\t1\t.\t.\t90\tread\n007\t2\t30,0\t40,0\t300\tsearch\n"
    )
    table = read(saved(report.encode("utf-16"), "report.xls"))
    assert table.to_numpy().tolist() == [
        ["007", "1", "read", 10.5, 20, 200, 0.5],
        ["007", "2", "search", 30, 40, 300, 0],
    ]


def test_data_viewer_times_are_milliseconds_however_close_they_lie(saved):
    rows = "".join(f"A\t{start}\t200\t5\t6\n" for start in (1, 2, 3, 4))
    header = "RECORDING_SESSION_LABEL\tCURRENT_FIX_START\tCURRENT_FIX_DURATION\tCURRENT_FIX_X\t"
    assert read(saved(f"{header}CURRENT_FIX_Y\n{rows}", "report.xls"))["onset"].max() == 4
