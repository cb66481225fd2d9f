"""Scores, people, covariates and designs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score, roc_auc_score

from benchmarks.calibration import verdict_of
from benchmarks.traps import Recipe, build
from gaze_kedro.api import decode
from gaze_kedro.protocols.shuffles import shuffled_targets
from gaze_kedro.scanpaths.setup import sampling_rates
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scoring import correlation

pytestmark = pytest.mark.filterwarnings("ignore")
LINEAR = {"decoders": [], "headline": "logistic_regression", "resamples": 200, "refits": 19}


def decoded(study, decoding=LINEAR, **parameters):
    return decode(study, decoding=decoding, compute={"workers": 1}, **parameters)


def test_a_score_is_predicted_and_judged_against_the_mean(tmp_path):
    study = build(Recipe("wider", people=8, trials=10, strength=3, as_score=True))
    result = decoded(study, {"decoders": ["svm"], "permutations": 99}, splits={"folds": 3})
    [row], rows = result.scores.to_dict("records"), result.predictions
    assert result.verdict["sentence"].startswith("The score can be predicted for new people")
    assert row["r"] == pytest.approx(np.corrcoef(rows["score"], rows["predicted"])[0, 1])
    assert row["mae"] == pytest.approx((rows["score"] - rows["predicted"]).abs().mean())
    assert 0 < row["r2"] < row["r"]
    for fold, tested in rows.groupby("fold"):
        assert tested["baseline"].iloc[0] == pytest.approx(
            rows["score"][rows["fold"] != fold].mean()
        )
    assert "Correlation r" in result.write_report(tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(("twist", "found"), [("length", "trial_length"), ("order", "order")])
def test_what_gives_a_score_away_is_found(twist, found):
    study = build(Recipe(twist, people=8, trials=8, as_score=True))
    verdict = verdict_of(study, permutations=39)
    assert found in verdict["confounds"]
    assert verdict["verdict"] != "decodable"


def test_a_sampling_rate_that_goes_with_the_lowest_scores_is_seen():
    study = build(Recipe("rate", people=24, trials=12, tasks=3, seed=166, as_score=True))
    assert np.corrcoef(sampling_rates(study) > 0, trials_of(study)["score"])[0, 1] ** 2 > 0.3


@given(st.sampled_from(["participants", "blocks", "trials"]), st.integers(0, 99))
def test_shuffles_only_move_scores(unit, seed):
    rng = np.random.default_rng(seed)
    trials = pd.DataFrame({"participant": list("aaabbbccc"), "trial": list("123") * 3, "task": "t"})
    [moved] = shuffled_targets(trials.assign(score=np.arange(9.0)), unit, rng, 1)
    assert sorted(moved) == list(range(9))
    assert (np.ptp(moved.reshape(3, 3) // 3, axis=1) == 0).all()


def test_the_interval_of_r_counts_people_and_not_their_trials():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(30, 2)), columns=["score", "predicted"])
    people = people.assign(participant=people.index.astype(str))
    once, often = (
        correlation.scored(pd.concat([people.assign(trial=str(n)) for n in range(count)]), 0, 0)
        for count in (1, 20)
    )
    assert often["ci_high"] - often["ci_low"] > 0.8 * (once["ci_high"] - once["ci_low"])


def test_people_get_one_prediction_each_and_the_label_its_name():
    study = build(Recipe("wider", "between", people=16, trials=4, strength=2))
    study["diagnosis"] = study["task"].map({"A": "patient", "B": "control"})
    result = decoded(study, columns={"task": "diagnosis"})
    people, figures = result.participants, result.verdict["people"]
    ill = people["task"] == "patient"
    assert "diagnosis" in result.verdict["sentence"]
    assert (len(people), figures["positive"]) == (16, "patient")
    assert figures["auc"] == pytest.approx(roc_auc_score(ill, people["p_patient"]))
    assert figures["sensitivity"] == recall_score(ill, people["predicted"] == "patient")
    assert figures["specificity"] == recall_score(~ill, people["predicted"] == "control")
    assert figures["auc_low"] < figures["auc"] <= figures["auc_high"]


def test_gaze_must_add_to_a_covariate_that_tells():
    only_age = verdict_of(build(Recipe("age", people=10, trials=12)), **LINEAR)
    assert (only_age["verdict"], only_age["confounds"]) == ("not_shown", ["age"])
    assert "because it adds nothing clear to age" in only_age["sentence"]

    study = build(Recipe("wider", people=10, trials=12, strength=4))
    site = decoded(study.assign(site=study["task"]), columns={"covariates": ["site"]}).verdict
    assert (site["verdict"], site["confounds"]) == ("confounded", ["site"])
    idle = decoded(
        study.assign(sex=study["participant"] > "simulated-05"), columns={"covariates": ["sex"]}
    )
    assert (idle.verdict["verdict"], idle.verdict["confounds"]) == ("decodable", [])
    both = idle.controls.set_index("control").loc["covariates_and_gaze"]
    assert 0.1 < both["gain_low"] < both["gain"] <= both["balanced_accuracy"] - 0.5


def test_each_person_can_be_left_out_and_splits_repeated(study):
    left_out = decoded(study, splits={"folds": "all"}).predictions
    assert left_out.groupby("fold")["participant"].nunique().tolist() == [1] * 6
    result = decoded(study, splits={"folds": 2, "repeats": 3})
    rows, score = result.predictions, result.scores.iloc[0]
    assert (len(rows), score["n_test_real"]) == (3 * len(trials_of(study)), len(trials_of(study)))
    assert rows.groupby("fold")["participant"].apply(frozenset).nunique() > 2
    assert score["accuracy"] == (rows["task"] == rows["predicted"]).mean()
