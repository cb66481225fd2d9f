"""Each measure against a generator built to fail it."""

from functools import cache

import numpy as np
import pytest

from gaze_kedro.fidelity.measures import score_fold
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.generators.sampling import sample_trials
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.table import relabel, trials_of
from gaze_kedro.scoring.intervals import balanced_accuracy

STUDY = simulate_study(1, participants=10, images=12, seconds=10, effect=2)
SPLIT = next(iter_splits(STUDY, make_folds(STUDY, "new_participants", SplitOptions(), 0)))


@cache
def sample(model="tests.fakes.Copier", **settings):
    fitted = fit_generator(
        GeneratorSpec(name="fake", model=model, settings=settings), SPLIT.train, 0
    )
    return sample_trials(fitted, len(trials_of(SPLIT.train)), 0)


def judge(synthetic):
    scores, predictions = score_fold(SPLIT.train, SPLIT.test, synthetic, 0)
    return scores | {"utility": balanced_accuracy(predictions)}


def test_held_out_trials_set_the_reference():
    scores = judge(None)
    assert scores["copied_share"] == pytest.approx(0.05, abs=0.005)
    assert scores["saccade_ks"] > 0.85
    assert scores["utility"] > 0.5


@pytest.mark.parametrize("jitter", [0, 4])
def test_a_copier_is_perfect_on_ks_and_fails_on_privacy_and_the_detector(jitter):
    scores = judge(sample(jitter=jitter))
    assert min(scores["ks"], scores["saccade_ks"], scores["length_ks"]) > 0.97
    assert scores["copied_share"] > 0.95
    assert scores["detector_auc"] < 0.25


def test_a_row_shuffler_is_perfect_on_ks_and_fails_as_scanpaths():
    scores = judge(sample(shuffle_rows=True))
    assert scores["ks"] > 0.97
    assert scores["saccade_ks"] < 0.7
    assert scores["lag1_error"] > 0.5
    assert scores["spread_ratio"] < 0.6
    assert scores["detector_auc"] > 0.95


def test_a_shifted_generator_fails_ks_in_the_shifted_columns_only():
    scores = judge(sample(shift=300))
    assert max(scores["ks_x"], scores["ks_y"]) < 0.75 < scores["ks_duration"]
    assert scores["ks_task_memory"] < 0.85
    assert scores["saccade_ks"] > 0.99
    assert scores["copied_share"] < 0.05


def test_directions_lengths_and_utility_each_catch_their_own_fault():
    copies = sample()
    assert judge(copies.assign(y=copies["y"] / 20))["direction_ks"] < 0.85
    assert judge(copies.groupby("trial").head(10))["length_ks"] < 0.1
    assert judge(relabel(copies, np.roll(trials_of(copies)["task"], 1)))["utility"] < 0.25


def test_the_scanpath_generator_passes_what_the_fakes_fail():
    scores = judge(sample("gaze_kedro.generators.scanpath.ScanpathGenerator"))
    assert scores["ks"] > 0.97
    assert scores["saccade_ks"] > 0.9
    assert scores["lag1_error"] < 0.1
    assert scores["copied_share"] < 0.07
    assert 0.35 < scores["detector_auc"] < 0.75
    assert scores["utility"] > 0.5
