import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.traps import Recipe, build
from gaze_kedro.common.errors import InputError
from gaze_kedro.protocols.design import ordered_trials
from gaze_kedro.protocols.duplicates import find_duplicates, refuse_duplicates
from gaze_kedro.protocols.equal_length import common_length, cut_to_length
from gaze_kedro.protocols.shuffles import share_unchanged, shuffled_targets, task_codes
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import trial_means, trials_of
from gaze_kedro.scanpaths.timing import viewing_times


@pytest.fixture(scope="module")
def numbered():
    return build(Recipe(people=4, trials=6))


def test_trial_numbers_give_the_order_unless_they_number_the_stimuli(numbered, study):
    trials = ordered_trials(numbered)
    assert (trials["position"] == trials["trial"].astype(int) - 1).all()
    assert "position" not in ordered_trials(study)
    assert "position" not in ordered_trials(numbered.assign(trial="file_" + numbered["trial"]))


def test_a_clock_that_runs_through_the_session_outranks_the_numbers(numbered):
    backwards = numbered.assign(onset=numbered["onset"] - 10_000 * numbered["trial"].astype(int))
    trials = ordered_trials(backwards)
    assert (trials["position"] == 6 - trials["trial"].astype(int)).all()


@given(st.integers(0, 99))
def test_whole_stimuli_keep_one_task_each(seed):
    trials = pd.DataFrame(
        {"participant": f"p{p}", "trial": str(s), "stimulus": f"s{s}", "task": "ab"[s % 2]}
        for p in range(5)
        for s in range(8)
        if (p + s + seed) % 7
    )
    [codes] = shuffled_targets(trials, "stimuli", np.random.default_rng(seed), 1)
    by_stimulus = pd.Series(codes).groupby(trials["stimulus"])
    assert (by_stimulus.nunique() == 1).all()
    assert by_stimulus.first().sum() == 4


def test_six_people_in_two_groups_can_be_grouped_in_ten_ways():
    trials = trials_of(build(Recipe(design="between", people=6, trials=2)))
    shuffles = shuffled_targets(trials, "participants", np.random.default_rng(0), 3000)
    assert share_unchanged(task_codes(trials), shuffles) == pytest.approx(0.1, abs=0.02)


def test_a_cut_keeps_nine_in_ten_trials_of_every_task_and_nothing_past_the_length():
    study = build(Recipe("length"))
    length = common_length(study)
    cut = cut_to_length(study, length)
    assert 3.5 < length < 5
    assert viewing_times(cut).max() < length
    kept = trials_of(cut)["task"].value_counts() / trials_of(study)["task"].value_counts()
    assert kept.min() >= 0.9


@pytest.mark.parametrize(
    "disguise",
    [
        lambda rows: rows,
        lambda rows: rows.round(0),
        lambda rows: rows.assign(x=rows["x"] + 50, onset=rows["onset"] + 999, task="other"),
        lambda rows: rows[Segments.of(rows).rank.astype(int) > 5],
        lambda rows: rows.assign(x=rows["x"] + np.random.default_rng(0).normal(0, 1, len(rows))),
    ],
)
@pytest.mark.parametrize("lacking", [[], ["duration", "pupil"]])
def test_a_recording_under_another_id_is_named(study, disguise, lacking):
    copy = disguise(study[study["participant"] == "simulated-03"]).assign(participant="twin")
    with pytest.raises(InputError, match=r"12 pair.*'simulated-03/1' and 'twin/1'"):
        refuse_duplicates(pd.concat([study, copy]).drop(columns=lacking))


def test_copies_of_very_short_trials_are_found_too(study):
    means = trial_means(study)
    assert len(find_duplicates(pd.concat([means, means[:12].assign(participant="twin")]))) == 12


def test_people_who_look_at_the_same_places_are_no_copies(study):
    assert not len(find_duplicates(study))
    rank = Segments.of(study).rank
    words = study.assign(x=100.0 * (rank % 9), y=50.0 * (rank // 9))
    assert not len(find_duplicates(words))
    assert not len(find_duplicates(words.drop(columns=["duration"])))
