import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers import files
from gaze_kedro.readers.numbers import parse_numbers
from gaze_kedro.scanpaths.table import StudyInfo
from tests.support import read

CLEAN = """participant,trial,task,onset,x,y,duration
007,1,read,0,10.5,20.25,200
007,1,read,250,1300.5,40,180
007,2,search,0,50,60,300
Zoë,1,read,0,70,80.5,220
Zoë,2,search,10,90,100,240
Zoë,2,search,300,110,120,260
"""
HEADER, *ROWS = CLEAN.splitlines()


def lines(*rows):
    return "\n".join(rows) + "\n"


def test_a_clean_file_is_read_as_written(saved):
    table = read(saved(CLEAN))
    assert list(table["participant"]) == ["007"] * 3 + ["Zoë"] * 3
    assert list(table["x"]) == [10.5, 1300.5, 50, 70, 90, 110]
    assert StudyInfo.of(table).position_unit == "px"


VARIANTS = {
    "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "digit groups": CLEAN.replace("1300.5", '"1,300.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "utf-16": CLEAN.encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "My study, second pilot\n\n" + CLEAN,
    "empty rows": lines(HEADER, "", *ROWS[:2], ",,,,,,", *ROWS[2:], ""),
    "trailing separators": lines(HEADER, *(row + "," for row in ROWS)),
    "synonyms": lines(" Subject,TRIAL,Condition,Start,Fix X,fix_y,Duration (ms)", *ROWS),
    "out of order": lines(HEADER, *reversed(ROWS)),
    "label case": CLEAN.replace("007,2,search", "007,2, Search "),
    "label on the first row only": CLEAN.replace("read,250", ",250"),
    "repeated header": lines(HEADER, *ROWS[:3], HEADER, *ROWS[3:]),
    "total row": CLEAN + "Total,9,,560,1631,420.75,1400\n",
    "decomposed accent": CLEAN.replace("Zoë,1", "Zoe\u0308,1"),
    "whole numbers with a point": CLEAN.replace("007,2", "007,2.0"),
    "repeated row": lines(HEADER, *ROWS, ROWS[0]),
    "missing positions": CLEAN + "007,1,read,900,.,NA,100\n",
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_result(saved, name):
    pd.testing.assert_frame_equal(read(saved(VARIANTS[name], "variant.csv")), read(saved(CLEAN)))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_workbooks_and_parquet_give_the_clean_result(saved, tmp_path, suffix):
    table, path = pd.read_csv(saved(CLEAN), dtype={"participant": str}), tmp_path / f"s.{suffix}"
    (table.to_excel if suffix == "xlsx" else table.to_parquet)(path, index=False)
    pd.testing.assert_frame_equal(read(path), read(saved(CLEAN)))


def test_the_simulated_study_stays_marked_when_it_is_read_back(study, tmp_path):
    study.to_parquet(tmp_path / "fixations.parquet")
    assert StudyInfo.of(read(tmp_path)).simulated


def test_a_long_file_is_read_in_chunks_without_losing_its_line_numbers(saved):
    text = "trial,x,y\n" + "1,10,20\n" * 2**18 + "\n" * 2**18
    assert len(read(saved(text))) == 2**18
    with pytest.raises(InputError, match=f"line {2**19 + 2}: column 'y' holds 'up'"):
        read(saved(text + "1,10,up\n"))


def test_seconds_become_milliseconds(saved):
    clean = read(saved(CLEAN))
    seconds = clean.assign(onset=clean["onset"] / 1000, duration=clean["duration"] / 1000)
    pd.testing.assert_frame_equal(read(saved(seconds.to_csv(index=False))), clean)


def test_raw_samples_become_fixations(saved):
    time = np.arange(0, 1200, 4)
    rows = {"participant": "a", "trial": 1, "time": time, "x": 100 + time // 400 * 300, "y": 50}
    table = read(saved(pd.DataFrame(rows).to_csv(index=False)))
    assert list(table["x"]) == [100, 400, 700]


def test_a_folder_names_participants_after_its_files(saved, tmp_path):
    for name in ("anna", "ben"):
        saved("trial,x,y\n1,10,20\n", f"{name}.csv")
    assert list(read(tmp_path)["participant"]) == ["anna", "ben"]


def test_exclusions_are_applied_and_counted(saved):
    table = read(saved(CLEAN), exclude={"participants": ["007"], "trials": ["Zoë/1"]})
    assert len(table) == 2
    assert "Left out: 3 rows of the excluded participant '007'." in StudyInfo.of(table).notes
    with pytest.raises(InputError, match="matches nothing"):
        read(saved(CLEAN), exclude={"participants": ["008"]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (lines(HEADER), "no rows"),
        (CLEAN.replace(",y,", ",z,"), "no 'y' column .* study.columns.y"),
        (CLEAN.replace("80.5", "blink"), "line 5: column 'y' holds 'blink'"),
        (CLEAN.replace("80.5", "inf"), "line 5: column 'y' holds 'inf'"),
        (CLEAN.replace("80.5", "80,5"), "line 5: the row has more fields"),
        (CLEAN.replace("read,250", "search,250"), "line 3: trial '1' .* two task labels"),
        (CLEAN.replace("007,2", ",2"), "line 4: the participant is blank"),
        ("trial;x;y\n1;1,234;5\n", "could be 1234 or 1.234.*study.decimal"),
        ("trial;z;x;y\n1;0,5;1,234;5.5\n", "could be 1234 or 1.234.*study.decimal"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        (
            lines(HEADER, *(f"a,1,read,{t + d},{d},5,200" for t in (0, 300, 600) for d in (1, 9))),
            "overlap in time",
        ),
    ],
)
def test_a_bad_file_is_named_with_the_cause(saved, content, message):
    with pytest.raises(InputError, match=f"study.csv.*{message}"):
        read(saved(content))


def test_files_that_clash_are_named(saved, tmp_path):
    saved(CLEAN, "a.csv")
    saved(CLEAN, "b.csv")
    with pytest.raises(InputError, match=r"in both .*a\.csv and .*b\.csv"):
        read(tmp_path)
    saved("participant,trial,x,y\nc,1,0.2,0.4\n", "b.csv")
    with pytest.raises(InputError, match=r"px in .*a\.csv and normalised in .*b\.csv"):
        read(tmp_path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_past_the_limit_is_refused(saved, monkeypatch, pack):
    monkeypatch.setattr(files, "SIZE_LIMIT", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        read(saved(pack(CLEAN.encode() * 20)))


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.booleans(), st.booleans())
def test_numbers_survive_any_spelling(cents, comma, grouped):
    spelled = [format(value / 100, ",.2f" if grouped else ".2f") for value in cents]
    swap = str.maketrans(".,", ",." if comma else ".,")
    cells = pd.DataFrame({"x": [text.translate(swap) for text in spelled]})
    np.testing.assert_allclose(parse_numbers(cells, "f", None)["x"], np.array(cents) / 100)


@pytest.mark.parametrize(("eye", "x"), [(None, [30]), ("left", [10])])
@pytest.mark.parametrize(
    "content",
    [
        "trial,eye,x,y\n1,L,10,20\n1,R,30,40\n",
        "trial,left_x,left_y,right_x,right_y\n1,10,20,30,40\n",
    ],
)
def test_one_eye_is_chosen(saved, content, eye, x):
    assert list(read(saved(content), eye=eye)["x"]) == x


def test_cleaning_is_the_users_choice_and_is_counted(saved):
    options = {"screen": {"width_px": 1280, "height_px": 960}}
    table = read(saved(CLEAN), clean={"max_duration": 280, "off_screen": True}, **options)
    assert list(table["x"]) == [10.5, 70, 90, 110]
    assert "Left out: 1 fixations off the screen." in StudyInfo.of(table).notes


def test_a_known_screen_turns_normalised_positions_into_pixels(saved):
    table = read(saved("trial,x,y\n1,0.5,0.25\n"), screen={"width_px": 800, "height_px": 600})
    assert table[["x", "y"]].to_numpy().tolist() == [[400, 150]]
    assert StudyInfo.of(table).position_unit == "px"
