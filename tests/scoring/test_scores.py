import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from gaze_kedro.decoders.crossval import predict_rounds, real_rounds
from gaze_kedro.decoders.options import DecodingOptions
from gaze_kedro.scanpaths.design import shuffled_tasks
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.table import relabel, trials_of
from gaze_kedro.scoring.controls import run_controls
from gaze_kedro.scoring.intervals import balanced_accuracy, interval, resampled_accuracy
from gaze_kedro.scoring.scores import paired_gain
from tests.support import INLINE


def predictions(skills, rng, trials=40):
    task = rng.choice(2, (len(skills), trials), p=[0.7, 0.3])
    right = rng.random(task.shape) < np.array(skills)[:, None]
    participant, trial = np.indices(task.shape).reshape(2, -1)
    answers = {"task": task.ravel(), "predicted": np.where(right, task, 1 - task).ravel()}
    return pd.DataFrame({"participant": participant, "trial": trial} | answers)


def splits_of(study):
    return list(iter_splits(study, make_folds(study, "new_participants", SplitOptions(folds=3), 0)))


def test_balanced_accuracy_is_scikit_learns():
    rows = predictions([0.7] * 5, np.random.default_rng(0))
    assert balanced_accuracy(rows) == pytest.approx(
        balanced_accuracy_score(rows["task"], rows["predicted"])
    )


def test_intervals_cover_the_truth_for_eight_unlike_participants():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        rows = predictions(rng.normal(0.65, 0.12, 8), rng)
        low, high = interval(*resampled_accuracy(rows, 500, 0))
        covered.append(low <= 0.65 <= high)
    assert 0.91 <= np.mean(covered) <= 0.99


def test_a_small_steady_gain_is_clear_although_the_intervals_overlap():
    before = predictions(np.linspace(0.4, 0.8, 12), np.random.default_rng(0))
    after = before.assign(predicted=before["task"].where(before["trial"] < 4, before["predicted"]))
    gain = paired_gain(after.sample(frac=1, random_state=0), before, 1000, 0)
    assert 0 < gain["gain_low"] < gain["gain"] < gain["gain_high"]
    assert balanced_accuracy(after) < interval(*resampled_accuracy(before, 1000, 0))[1]


def test_shuffled_labels_score_at_chance_and_true_ones_do_not(study):
    def score(table):
        rounds = list(real_rounds(splits_of(table), 0, 0))
        forest = DecodingOptions(forest_trees=20).specs()
        return balanced_accuracy(predict_rounds(rounds, forest, 0, INLINE, "test"))

    shuffles = shuffled_tasks(trials_of(study), np.random.default_rng(0), 20)
    assert np.mean([score(relabel(study, tasks)) for tasks in shuffles]) == pytest.approx(
        0.25, abs=0.04
    )
    assert score(study) > 0.5


def controls_of(study):
    return run_controls(trials_of(study), splits_of(study), 99, 200, 0).set_index("control")


def test_the_permutation_test_finds_an_effect_and_not_its_absence(study):
    assert controls_of(study).loc["permutation", "p_value"] == 0.01
    nulls = [simulate_study(seed, 6, 12, seconds=4, effect=0) for seed in range(12)]
    p_values = np.array([controls_of(null).loc["permutation", "p_value"] for null in nulls])
    assert (p_values <= 0.05).sum() <= 2
    assert 0.25 < p_values.mean() < 0.75


def test_the_controls_catch_a_task_that_length_or_stimulus_gives_away(study):
    lengths = study["task"].map({"memory": 3, "decade": 6, "people": 9, "wealth": 12})
    cut = study[study.groupby(["participant", "trial"]).cumcount() < lengths]
    scores = controls_of(cut.assign(stimulus=cut["task"]))["balanced_accuracy"]
    assert scores["trial_length"] > 0.95
    assert scores["stimulus"] == 1
