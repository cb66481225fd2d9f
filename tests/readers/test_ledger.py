"""Every row, file and sheet is used, or left out for a stated reason."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.formats import tidy
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import read_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from tests.support import read

HEADER = "participant,trial,event,eye,onset,x,y,duration"
ROWS = {
    "fixation": "{p},1,fixation,R,{t},{x},300,200",
    "saccade": "{p},1,saccade,R,{t},{x},310,30",
    "left eye": "{p},1,fixation,L,{t},{x},305,200",
    "lost": "{p},1,fixation,R,{t},-32768,-32768,200",
    "unplaced": "{p},1,fixation,R,{t},.,.,200",
    "empty": "",
    "separators": ",,,,,,,",
    "header": HEADER,
}


@given(st.lists(st.lists(st.sampled_from(list(ROWS)), max_size=12), min_size=1, max_size=4))
def test_rows_in_equal_rows_used_plus_rows_left_out(tmp_path_factory, files):
    folder, files = (
        tmp_path_factory.mktemp("study"),
        [["fixation", "saccade", *f, "fixation"] for f in files],
    )
    for person, kinds in enumerate(files):
        rows = (
            ROWS[k].format(p=person, t=300 * i, x=100 + 370 * (i % 3)) for i, k in enumerate(kinds)
        )
        (folder / f"{person}.csv").write_text("\n".join([HEADER, *rows]) + "\n")
    ledger = read_study(StudyOptions(path=str(folder))).files
    assert list(ledger["rows_in"]) == [len(kinds) for kinds in files]
    assert list(ledger["rows_used"]) == [kinds.count("fixation") for kinds in files]
    assert (ledger["rows_in"] == ledger["rows_used"] + ledger["rows_left_out"]).all()


@given(st.integers(0, 999), st.sampled_from([20, 60, 500]), st.sampled_from([None, 250]))
def test_every_sample_is_in_a_fixation_or_lost_or_between_two(
    tmp_path_factory, seed, rate, longest
):
    rng, time = np.random.default_rng(seed), np.arange(0, 4000, 1000 / rate)
    places = rng.uniform(100, 900, (21, 2))[np.searchsorted(np.arange(20) ** 1.5 * 50, time)]
    rows = pd.DataFrame(places, columns=["x", "y"]).assign(time=time)
    lost = rng.random(len(rows)) < 0.05
    rows.loc[lost, ["x", "y"]] = 1e8
    rows.to_csv(path := tmp_path_factory.mktemp("study") / "s.csv", index=False)
    [entry] = read_study(
        StudyOptions(path=str(path), clean={"max_duration": longest})
    ).files.itertuples()
    assert (entry.rows_in, entry.lost_samples) == (len(rows), lost.sum())
    assert entry.rows_in == entry.rows_used + entry.rows_left_out


def test_a_reader_that_loses_rows_is_caught(study_file, monkeypatch):
    monkeypatch.setattr(tidy, "_restore_marks", lambda r, _: r.select(r.rows.index % 9 > 0))
    with pytest.raises(RuntimeError, match="accounted for"):
        read(study_file)


def test_every_file_and_sheet_of_a_folder_is_listed(saved, tmp_path, tmp_path_factory):
    text = "participant,trial,x,y\n{},1,10,20\n"
    saved(text.format("a"), "a.csv")
    saved(text.format("b"), "b.unheard_of")
    saved("time,text\n1,go\n", "a_messages.csv")
    saved(b"\x00\xff" * 50, "c.edf")
    saved(b"\x00\x01\xfe" * 50, "Thumbs.db")
    elsewhere = tmp_path_factory.mktemp("linked")
    (elsewhere / "d.csv").write_text(text.format("d"))
    (tmp_path / "more").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(tmp_path)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"participant": ["e"], "trial": 1, "x": 5, "y": 9}).to_excel(
            book, sheet_name="gaze"
        )
        pd.DataFrame({"age": [30]}).to_excel(book, sheet_name="ages")
    study = read_study(StudyOptions(path=str(tmp_path)))
    assert list(study.fixations["participant"]) == list("abde")
    passed_over = study.files.query("format == 'passed over'")["file"].str.removeprefix(
        f"{tmp_path}/"
    )
    assert set(passed_over) == {"a_messages.csv", "c.edf", "Thumbs.db", "book.xlsx/ages"}


@pytest.mark.parametrize(
    ("column", "value", "fault"),
    [("x", "oops", "a cell is not a number"), ("task", "other", "there are two task labels")],
)
def test_a_few_damaged_trials_are_left_out_and_named(study, saved, column, value, fault):
    rows = study.astype({"x": object})
    rows.loc[3, column] = value
    table = read(saved(rows.to_csv(index=False)))
    assert len(trials_of(table)) == len(trials_of(study)) - 1
    assert (
        f"1 trial(s) were left out because {fault}: 'simulated-01/1'." in StudyInfo.of(table).notes
    )
    rows.loc[rows.index % 100 == 3, column] = value
    with pytest.raises(InputError, match="trials have this fault"):
        read(saved(rows.to_csv(index=False)))


def test_data_loss_is_reported_per_person_and_task(project):
    time = np.arange(0, 2000, 10)
    trial = pd.DataFrame({"time": time, "x": 100.0 + time // 400 * 150, "y": 300})
    holed = trial.assign(x=trial["x"].mask((time >= 500) & (time < 1000)))
    parts = [
        rows.assign(participant=person, trial=task, task=task)
        for person, task, rows in [("a", "u", trial), ("a", "v", holed), ("b", "u", trial)]
    ]
    project.run("ingestion", study={"path": str(project.write("s.csv", pd.concat(parts).to_csv()))})
    page = project.page("quality.html")
    assert re.search(r">v</td><td[^>]*>25.0</td>", page)
    assert ">12.5</td>" in page
