import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from benchmarks.common import shipped_decoder
from gaze_kedro.protocols.shuffles import shuffled_tasks
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds, masks_of
from gaze_kedro.scanpaths.table import relabel, trials_of
from gaze_kedro.scoring.controls import run_controls
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds
from gaze_kedro.scoring.intervals import balanced_accuracy, paired_gain, scored
from tests.support import INLINE, read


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
        score = scored(rows, 500, 0)
        covered.append(score["ci_low"] <= 0.65 <= score["ci_high"])
    assert 0.93 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("people", [2, 3, 4, 10])
def test_coin_flips_seldom_clear_chance(people):
    rng = np.random.default_rng(people)
    studies = (predictions([0.5] * people, rng).assign(fold=0) for _ in range(100))
    scores = pd.DataFrame(scored(rows, 200, 0) for rows in studies)
    assert (scores["ci_low"] > 0.5).mean() <= 0.025
    assert ((scores["ci_low"] <= 0.5) & (scores["ci_high"] >= 0.5)).mean() >= 0.95


def test_a_few_people_who_all_come_out_right_leave_doubt():
    rows = pd.DataFrame({"participant": np.arange(200) // 50, "trial": range(200)})
    rows["task"] = rows["predicted"] = rows["participant"] % 2
    assert scored(rows.assign(fold=0), 200, 0)["ci_low"] < 0.5


def test_held_out_stimuli_and_shared_training_widen_the_interval():
    rng = np.random.default_rng(0)
    rows = predictions([1] * 30, rng, trials=8).assign(stimulus=lambda table: table["trial"])
    rows["predicted"] = rows["task"].where(rows["stimulus"] < 5, 1 - rows["task"])
    plain, shared, crossed = (
        scored(rows.assign(**columns), 500, 0)["ci_low"]
        for columns in ({}, {"fold": 0}, {"fold": 0, "protocol": "new_participants_and_stimuli"})
    )
    assert crossed < 0.5 < shared < plain


def test_a_small_steady_gain_is_clear_although_the_intervals_overlap():
    before = predictions(np.linspace(0.4, 0.8, 12), np.random.default_rng(0))
    after = before.assign(predicted=before["task"].where(before["trial"] < 4, before["predicted"]))
    gain = paired_gain(after.sample(frac=1, random_state=0), before, 1000, 0)
    assert 0 < gain["gain_low"] < gain["gain"] < gain["gain_high"]
    assert balanced_accuracy(after) < scored(before, 1000, 0)["ci_high"]


def test_shuffled_labels_score_at_chance_and_true_ones_do_not(study):
    def score(table):
        rounds = list(real_rounds(splits_of(table), 0, 0))
        forest = [shipped_decoder("random_forest", forest_trees=20)]
        return balanced_accuracy(predict_rounds(rounds, forest, 0, INLINE, "test"))

    shuffles = shuffled_tasks(trials_of(study), np.random.default_rng(0), 8)
    assert np.mean([score(relabel(study, tasks)) for tasks in shuffles]) == pytest.approx(
        0.25, abs=0.06
    )
    assert score(study) > 0.5


def test_the_controls_catch_a_task_that_length_or_stimulus_gives_away(study):
    lengths = study["task"].map({"memory": 3, "decade": 6, "people": 12, "wealth": 24})
    cut = study[study.groupby(["participant", "trial"]).cumcount() < lengths]
    cut = cut.assign(stimulus=cut["task"])
    folds = make_folds(cut, "new_participants", SplitOptions(folds=3), 0)
    controls = run_controls(cut, masks_of(trials_of(cut), folds), 200, 0).set_index("control")
    assert controls.loc["trial_length", "balanced_accuracy"] > 0.7
    assert controls.loc["stimulus", "balanced_accuracy"] == 1


def test_twelve_people_who_all_come_out_right_are_convincing():
    rows = pd.DataFrame({"participant": np.arange(240) // 20, "trial": range(240)})
    rows["task"] = rows["predicted"] = rows["participant"] % 2
    assert 0.55 < scored(rows.assign(fold=0), 200, 0)["ci_low"] < 0.8


def test_the_rate_the_screen_and_lost_samples_reach_the_controls_from_raw_files(tmp_path):
    rng = np.random.default_rng(0)
    for person in range(8):
        other = person % 2
        time = np.arange(0, 3000, 1000 / (60 if other else 250))
        gaze = rng.uniform(100, 900, (10, 2))[(time // 300).astype(int)]
        gaze[other * (time % 900 < 100) > 0] = np.nan
        rows = pd.DataFrame(gaze, columns=["x", "y"]).assign(time=time, task="ab"[other])
        rows.assign(screen_width=1280 + 640 * other).to_csv(tmp_path / f"{person}.csv")
    study = read(tmp_path)
    folds = make_folds(study, "new_participants", SplitOptions(folds=4), 0)
    controls = run_controls(study, masks_of(trials_of(study), folds), 200, 0).set_index("control")
    assert (controls.loc[["sampling_rate", "screen", "data_loss"], "balanced_accuracy"] == 1).all()
