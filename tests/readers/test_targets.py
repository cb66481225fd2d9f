"""Scores, covariates, areas and the time window."""

import numpy as np
import pandas as pd
import pytest

from gaze_kedro.api import TrialFeatures, read_fixations
from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.scanpaths.table import StudyInfo
from gaze_kedro.scoring.covariates import as_numbers
from tests.support import ROOT, read

VISITS = pd.DataFrame(
    {"participant": "a", "trial": 1, "stimulus": "p.png", "y": 10, "duration": 200}
    | {"x": [10, 110, 500, 10, 20], "onset": np.arange(5) * 250, "aoi": ["L", "R", ".", "L", "L"]}
)


def labelled(values, name="group"):
    rows = {"participant": range(len(values)), "trial": 1, "x": 1, "y": 2, name: values}
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("name", "values"),
    [("group", [23, 31, 45, 52, 60, 67]), ("Age", [6, 7, 8, 9]), ("group", [0.1, 0.4, 0.5, 0.9])],
)
def test_a_measurement_is_not_taken_for_labels(name, values):
    with pytest.raises(InputError, match=f"study.columns.score={name} .*numbers_are_labels"):
        read_fixations(labelled(values, name), columns={"task": name})
    table = read_fixations(labelled(values, name), columns={"task": name}, numbers_are_labels=True)
    assert table["task"].nunique() == len(values)


@pytest.mark.parametrize("codes", [[0, 1], range(1, 13), [10, 20, 30, 40, 50], [11, 12, 21, 22]])
def test_a_few_whole_numbers_stay_labels(codes):
    assert read_fixations(labelled(codes), columns={"task": "group"})["task"].nunique() == len(
        codes
    )


def test_scores_and_covariates_come_from_the_table_or_the_design(saved):
    columns = {"score": "iq", "covariates": ["sex"]}
    inside = read(
        saved("participant;trial;x;y;iq;sex\na;1;1;2;99,5;F\nb;1;1;2;120;M\n"), columns=columns
    )
    gaze = saved("participant,trial,x,y\na,1,1,2\nb,1,1,2\n", "gaze.csv")
    design = saved("participant,IQ,Sex\nb,120,M\na,99.5,F\n", "design.csv")
    for table in (inside, read(gaze, columns=columns, design=design), read_fixations(inside)):
        assert table[["score", "covariate_sex"]].to_numpy().tolist() == [[99.5, "F"], [120, "M"]]
        assert StudyInfo.of(table).label == "iq"
    with pytest.raises(InputError, match="no column 'age' in it, nor in"):
        read(gaze, columns={"score": "iq", "covariates": ["age"]}, design=design)


def test_an_empty_score_is_refused_and_words_do_not_turn_ages_into_categories():
    with pytest.raises(InputError, match="no trial has a number for 'iq'"):
        read_fixations(labelled([np.nan] * 3, "iq"), columns={"score": "iq"})
    assert as_numbers(pd.Series(["20", "31,5", "44", "58", "NA", "unknown"])).sum() == 153.5
    assert as_numbers(pd.Series(["1", "2", "1", "3"])) is None


def test_each_label_of_a_file_has_its_own_folder():
    choices = [{}, {"task": "a b"}, {"task": "a-b"}, {"score": "a b"}]
    assert len({StudyOptions(path="s.csv", columns=each).folder for each in choices}) == 4


@pytest.mark.parametrize(
    "areas",
    [
        None,
        "stimulus,area,left,top,right,bottom\nP,L,0,0,50,50\nP,R,100,0,150,50\n",
        "AOI;x;y;width;height\nL;0;0;50;50\nR;100;0;50;50\n",
        "name,polygon\nL,0 0; 90 0; 0 90\nR,100 0; 190 0; 100 90\n",
        "name,x,y\nL,0,0\nL,90,0\nL,0,90\nR,100,0\nR,190,0\nR,100,90\n",
    ],
)
def test_areas_give_dwell_first_entry_revisits_and_transitions(saved, areas):
    source = {"areas": saved(areas)} if areas else {"columns": {"area": "aoi"}}
    [features] = (
        TrialFeatures(families=["areas", "duration"])
        .fit_transform(read_fixations(VISITS, **source))
        .to_dict("records")
    )
    expected = {"dwell": 0.8, "dwell:L": 0.6, "entry:R": 0.25, "revisits:L": 1, "revisits:R": 0}
    expected |= {"transitions": 0.4, "transition:L>R": 0.5, "transition:R>L": 0.5}
    assert {name: features[f"area_{name}"] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("areas", "message"),
    [
        ("area,x,y,width,height\nL,0,0,0.5,0.5\n", "hardly any fixation"),
        ("image,area,x,y,width,height\nq,L,0,0,50,50\n", "none of its stimuli"),
        ("area,x,y,width\nL,0,0,50\n", "line 2: an area needs"),
    ],
)
def test_areas_that_cannot_be_meant_are_refused(saved, areas, message):
    with pytest.raises(InputError, match=message):
        read_fixations(VISITS, areas=saved(areas))


def test_a_window_keeps_the_fixations_within_it_and_is_cut_only_once():
    window = {"clean": {"seconds": [0.2, 1]}}
    table = read_fixations(VISITS, **window)
    assert list(table["onset"]) == list(read_fixations(table, **window)["onset"]) == [250, 500, 750]


def test_every_feature_is_defined_in_the_docs(study):
    page = (ROOT / "docs/features.md").read_text("utf-8")
    for name in TrialFeatures().fit(study.assign(area=study["task"])).get_feature_names_out():
        measure, _, statistic = name.partition("_")
        assert f"`{name.partition(':')[0]}" in page or (
            f"`{measure}_…`" in page and f"`{statistic}`" in page
        )
