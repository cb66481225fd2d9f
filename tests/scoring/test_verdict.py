import numpy as np
import pytest

from benchmarks.calibration import verdict_of
from benchmarks.traps import Recipe, build
from gaze_kedro.decoders.trees import TreeDecoder
from gaze_kedro.scanpaths.table import relabel, trials_of

pytestmark = pytest.mark.filterwarnings("ignore")
FOREST = {"headline": "random_forest", "forest_trees": 10, "resamples": 300}
NOT_SHOWN = "This study does not show that gaze reveals the task for new people"


def judged(twist, design="trials", options=FOREST, protocol="new_participants", **recipe):
    return verdict_of(build(Recipe(twist, design, **recipe)), protocol, **options)


def has_caution(verdict, words):
    return any(words in caution for caution in verdict["cautions"])


def test_no_effect_is_not_shown_and_the_refits_stop_early(monkeypatch):
    fits, fitted = [], TreeDecoder._fitted
    monkeypatch.setattr(TreeDecoder, "_fitted", lambda *given: fits.append(1) or fitted(*given))
    verdict = judged("none")
    assert (verdict["verdict"], verdict["confounds"]) == ("not_shown", [])
    assert verdict["sentence"].startswith(f"{NOT_SHOWN}, because shuffled labels do as well")
    assert verdict["p_value"] > 0.05
    assert len(fits) < 5 * 39


def test_an_effect_only_on_where_people_look_is_decodable():
    verdict = judged("places", options={}, strength=1.5)
    assert (verdict["verdict"], verdict["p_value"]) == ("decodable", 0.001)
    assert verdict["sentence"].startswith("The task can be decoded for new people: ensemble")


def test_a_task_that_the_stimulus_fixes_is_judged_on_held_out_stimuli():
    verdict = judged("stimulus", options=FOREST | {"refits": 19})
    assert verdict["whole"] > 0.6
    assert (verdict["verdict"], verdict["confounds"]) == ("not_shown", ["stimulus"])
    assert verdict["sentence"].startswith(f"{NOT_SHOWN} on held-out stimuli")
    assert "with known stimuli it reaches" in verdict["sentence"]
    assert "the stimulus alone scores 99.5%" in verdict["sentence"]


def test_a_real_effect_survives_held_out_stimuli():
    study = build(Recipe("stimulus", people=6))
    study["duration"] *= np.where(study["task"] == "A", 0.6, 1)
    verdict = verdict_of(
        study.drop(columns="onset").assign(pupil=study["duration"]), "within_participant", **FOREST
    )
    assert verdict["verdict"] == "decodable"
    assert "for known people on held-out stimuli" in verdict["sentence"]


@pytest.mark.parametrize("columns", [[], ["onset"], ["onset", "duration"]])
def test_trials_of_unequal_length_are_judged_at_one_length(columns):
    verdict = verdict_of(build(Recipe("length")).drop(columns=columns), **FOREST)
    assert verdict["whole"] > 0.85
    assert (verdict["verdict"], verdict["confounds"]) == ("not_shown", ["trial_length"])
    assert verdict["sentence"].startswith(f"{NOT_SHOWN} at equal length (each trial's first")
    assert "with whole trials it reaches" in verdict["sentence"]


@pytest.mark.parametrize(
    ("twist", "design", "confound", "words"),
    [
        ("order", "blocks", "order", "the order of the trials"),
        ("screen", "between", "recording", "the scale of the positions"),
        ("rate", "between", "recording", "the sampling rate"),
        ("loss", "trials", "recording", "data loss"),
    ],
)
def test_what_nothing_can_remove_is_confounded(twist, design, confound, words):
    verdict = judged(twist, design, FOREST | {"refits": 5})
    assert verdict["verdict"] == "confounded"
    assert confound in verdict["confounds"]
    assert verdict["sentence"].startswith(f"The task is confounded with {words}, so")


def test_a_screen_or_missing_pupils_that_go_with_the_task_are_confounded():
    study = build(Recipe("wider", "between", strength=3))
    other = study["task"] == "A"
    options = FOREST | {"refits": 1}
    screens = verdict_of(study.assign(screen=np.where(other, "1920-1080", "1280-720")), **options)
    assert "confounded with the screen" in screens["sentence"]
    pupils = verdict_of(study.assign(pupil=study["pupil"].mask(other)), **options)
    assert "confounded with the share of missing values" in pupils["sentence"]


def test_an_unbalanced_order_is_allowed_for():
    verdict = judged("order_mostly", "blocks", people=40, trials=6)
    assert (verdict["verdict"], verdict["confounds"]) == ("not_shown", ["order"])
    assert has_caution(verdict, "order of the tasks is unbalanced")


def test_tasks_that_alternate_for_everyone_are_no_fixed_order():
    study = build(Recipe())
    study = relabel(study, np.where(trials_of(study)["trial"].astype(int) % 2, "A", "B"))
    verdict = verdict_of(study.assign(x=study["x"] + 200 * (study["task"] == "A")), **FOREST)
    assert (verdict["verdict"], verdict["confounds"]) == ("decodable", [])
    assert has_caution(verdict, "whole positions")


def test_sorted_names_give_no_order():
    study = build(Recipe("order", "blocks"))
    verdict = verdict_of(study.assign(trial=study["task"] + "_" + study["trial"]), **FOREST)
    assert verdict["confounds"] == []
    assert has_caution(verdict, "order of the trials is unknown")


def test_a_design_too_small_to_reach_significance_says_so():
    verdict = judged("wider", "between", people=6, strength=5)
    assert verdict["verdict"] == "not_shown"
    assert "too small to reach p = 0.05" in verdict["sentence"]
    assert has_caution(verdict, "With 6 participants")
    assert has_caution(verdict, "differs between people")


def test_two_people_cannot_speak_for_new_ones():
    verdict = judged("wider", people=2, trials=60, strength=1.5)
    assert verdict["verdict"] == "not_shown"
    assert "includes chance, though it beats the shuffles in this sample" in verdict["sentence"]


def test_without_shuffles_nothing_is_decodable():
    verdict = judged("wider", options=FOREST | {"permutations": 0}, strength=3)
    assert (verdict["verdict"], verdict["p_value"]) == ("not_shown", None)
    assert "too few shuffles" in verdict["sentence"]


def test_groups_are_judged_on_new_people_whatever_the_protocol():
    verdict = judged("personal", "between", protocol="within_participant")
    assert verdict["whole"] > 0.55
    assert verdict["sentence"].startswith(NOT_SHOWN)
    assert "with known people it reaches" in verdict["sentence"]


def test_one_participant_can_be_decoded_on_new_trials():
    verdict = judged("wider", protocol="within_participant", people=1, trials=60, strength=3)
    assert verdict["sentence"].startswith("The task can be decoded for new trials of known people")
    assert has_caution(verdict, "one participant")
