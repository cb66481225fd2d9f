"""Small invented files, each of a kind that is easily misread. `expected.yml` explains itself."""

import re
from pathlib import Path

import pytest
import yaml

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import read_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of

CASES = Path(__file__).with_name("cases")
EXPECTED = yaml.safe_load((CASES / "expected.yml").read_text())
MEASURES = {
    "fixations": len,
    "participants": lambda table: table["participant"].nunique(),
    "trials": lambda table: len(trials_of(table)),
    "stimuli": lambda table: table["stimulus"].nunique(),
    "pupils": lambda table: table["pupil"].count(),
    "tasks": lambda table: list(trials_of(table)["task"]),
    "ms": lambda table: table["duration"].sum(),
    "x": lambda table: list(table["x"] * (1000 if table["x"].max() < 1 else 1)),
    "y": lambda table: list(table["y"]),
    "first_y": lambda table: table["y"].iloc[0],
    "last_onset": lambda table: table["onset"].iloc[-1],
    "position_unit": lambda table: StudyInfo.of(table).position_unit,
}
TOLERANCES = {"ms": 0.15, "x": 0.02, "y": 0.02, "last_onset": 0.001}
# Where the list allows either outcome, these are the ones that stop.
STOPPED = {
    "stimulus_is_a_phase.tsv",
    "clock_jumps_back.csv",
    "whole_lines_quoted.csv",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gives_its_right_result(name):
    case = EXPECTED[name]
    options = StudyOptions(path=str(CASES / name), **case.get("study", {}))
    if name in STOPPED or "read" not in case:
        with pytest.raises(InputError) as stop:
            read_study(options)
        message = str(stop.value).replace(str(CASES / name), "")
        assert re.search("|".join(map(re.escape, case["stop"])), message)
        return
    study = read_study(options)
    for measure, expected in case["read"].items():
        found = MEASURES[measure](study.fixations)
        if measure == "fixations" and isinstance(expected, list):
            assert expected[0] <= found <= expected[1]
        elif measure in TOLERANCES:
            assert found == pytest.approx(expected, rel=TOLERANCES[measure])
        else:
            assert found == expected
    files = study.files
    assert (files["rows_in"] == files["rows_used"] + files["rows_left_out"]).all()
    if (CASES / name).is_dir():
        on_disk = {str(path) for path in (CASES / name).rglob("*") if path.is_file()}
        assert set(files["file"]) == on_disk
