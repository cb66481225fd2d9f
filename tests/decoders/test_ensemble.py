from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.ensemble import Ensemble
from gaze_kedro.decoders.ensemble import decoder as ensemble_module
from gaze_kedro.decoders.ensemble.inputs import Inputs
from gaze_kedro.decoders.ensemble.ridge import Solver, task_targets
from gaze_kedro.decoders.ensemble.stand_in import predict_linearly
from gaze_kedro.decoders.ensemble.views import Cartographer
from gaze_kedro.prediction.storage import dump
from gaze_kedro.protocols.shuffles import permutation_within
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.table import relabel, take_trials, trials_of
from gaze_kedro.scoring.intervals import balanced_accuracy


def cross_validated(study):
    rows = []
    for split in iter_splits(
        study, make_folds(study, "new_participants", SplitOptions(folds=3), 0)
    ):
        decoder = Ensemble().fit(split.train)
        probabilities = decoder.predict_proba(split.test)
        predicted = decoder.classes_[probabilities.argmax(axis=1)]
        rows.append(
            trials_of(split.test).assign(predicted=predicted, confidence=probabilities.max(axis=1))
        )
    return pd.concat(rows, ignore_index=True)


@pytest.fixture(scope="module")
def places_only():
    """Each task has its own place on each stimulus, and nothing else tells the tasks apart."""
    study, rng = simulate_study(0, 12, 8, seconds=4, effect=0), np.random.default_rng(0)
    cell = study.groupby(["stimulus", "task"]).ngroup()
    study[["x", "y"]] = rng.uniform(0, 900, (32, 2))[cell] + rng.normal(0, 120, (len(study), 2))
    return study


def test_it_uses_the_stimulus_where_training_shares_it(places_only):
    assert balanced_accuracy(cross_validated(places_only)) > 0.9


def test_a_new_or_missing_stimulus_falls_back_on_general_experts(study):
    tested = trials_of(study)["participant"] > "simulated-04"
    decoder, test = Ensemble().fit(take_trials(study, ~tested)), take_trials(study, tested)
    without = decoder.predict_proba(test.drop(columns="stimulus"))
    np.testing.assert_allclose(decoder.predict_proba(test.assign(stimulus="new")), without)
    assert (decoder.classes_[without.argmax(axis=1)] == trials_of(test)["task"]).mean() > 0.6


def test_probabilities_are_calibrated():
    rows = cross_validated(simulate_study(2, 18, 12, seconds=12))
    accuracy = (rows["task"] == rows["predicted"]).mean()
    assert accuracy > 0.4
    assert rows["confidence"].mean() == pytest.approx(accuracy, abs=0.08)


def test_counterbalancing_alone_gives_nothing_away(places_only):
    trials, rng = trials_of(places_only), np.random.default_rng(0)
    scores = []
    for _ in range(8):
        order = permutation_within(pd.factorize(trials["stimulus"])[0], rng)
        labels = trials.iloc[np.repeat(order, trials["length"])]
        swapped = places_only.assign(
            **{name: labels[name].to_numpy() for name in ("participant", "task")}
        )
        scores.append(balanced_accuracy(cross_validated(swapped)))
    assert np.mean(scores) == pytest.approx(0.25, abs=0.05)


def test_synthetic_trials_do_not_inform_the_blend(study):
    """Wrongly labelled copies would ruin any inner validation that they took part in."""
    real = study.drop(columns="stimulus").assign(generator="none")
    copies = real.assign(participant="copy " + real["participant"], generator="copier")
    wrong = relabel(copies, np.roll(trials_of(copies)["task"], 3))
    first, second = (
        Ensemble().fit(pd.concat([real, added], ignore_index=True)) for added in (copies, wrong)
    )
    np.testing.assert_allclose(first.blends_, second.blends_, atol=1e-3)


@pytest.mark.parametrize("columns", [5, 80])
@pytest.mark.parametrize("seed", range(3))
def test_folds_taken_from_one_gram_matrix_equal_fresh_fits(columns, seed):
    rng = np.random.default_rng(seed)
    rows, new = (rng.normal(3, 1, (count, columns)).astype(np.float32) for count in (30, 4))
    codes, (train, test) = rng.integers(3, size=30), np.split(rng.permutation(30), [22])
    solver, penalty = Solver(rows.copy(), 2), 2 * rows.var(axis=0).sum() * 30 / min(30, columns)

    some, every = task_targets(codes[train], 3), task_targets(codes, 3)
    expected = Ridge(penalty).fit(rows[train], some).predict(rows[test])
    np.testing.assert_allclose(solver.held_out(train, test, some), expected, atol=1e-4)
    expected = Ridge(penalty).fit(rows, every).predict(new)
    fitted = (new - solver.centre) @ solver.coefficients(every)
    for scores in (fitted, np.linalg.multi_dot([*solver.influence(new), every])):
        np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_it_tells_when_a_place_in_a_video_was_looked_at():
    """Both tasks go to and fro between the same two places, and meet them at other moments."""
    rng, rows = np.random.default_rng(0), []
    for person, clip, task in product(range(9), range(4), range(2)):
        side = (np.arange(32) // 4 + task + clip) % 2
        side[:4] = side[-4:] = 0
        places = {"x": 400 * side + rng.normal(0, 60, 32), "y": rng.normal(0, 60, 32)}
        names = {"participant": person, "trial": f"{clip}{task}", "stimulus": clip, "task": task}
        rows.append(
            pd.DataFrame(places).assign(duration=250.0, **{k: str(v) for k, v in names.items()})
        )
    study = pd.concat(rows, ignore_index=True)
    decoder = Ensemble().fit(study[study["participant"] < "6"])
    test = study[study["participant"] >= "6"]
    moments = decoder.members_["moments of each"].scores(decoder._inputs(test))
    truth = trials_of(test)["task"]
    assert (decoder.classes_[moments.argmax(axis=1)] == truth).all()
    assert (decoder.predict(test) == truth).all()


def test_people_are_centred_only_on_request(study):
    study = study.drop(columns="stimulus")
    tested = trials_of(study)["participant"] > "simulated-04"
    train, test = take_trials(study, ~tested), take_trials(study, tested)
    other_tracker = test.assign(pupil=test["pupil"] + 500)
    plain, centred = Ensemble().fit(train), Ensemble(centre_people=True).fit(train)
    np.testing.assert_allclose(*map(centred.predict_proba, (test, other_tracker)), atol=1e-3)
    assert not np.allclose(*map(plain.predict_proba, (test, other_tracker)), atol=1e-3)

    first = take_trials(test, np.arange(tested.sum()) == 0)
    np.testing.assert_allclose(plain.predict_proba(first), plain.predict_proba(test)[:1], atol=1e-4)
    with pytest.raises(InputError, match="several trials of a person"):
        centred.predict(first)
    with pytest.raises(InputError, match="only one of 'lone'"):
        centred.predict(pd.concat([test, first.assign(participant="lone")], ignore_index=True))


def test_a_decoder_for_a_thousand_stimuli_stays_under_20_mb():
    rng, trial = np.random.default_rng(0), np.repeat(np.arange(4000), 8)
    study = pd.DataFrame(
        rng.uniform(100, [1280, 800, 400], (len(trial), 3)), columns=["x", "y", "duration"]
    )
    names = {
        "participant": trial // 1000,
        "trial": trial,
        "stimulus": trial % 1000,
        "task": trial % 3,
    }
    study = study.assign(**{name: values.astype(str) for name, values in names.items()})
    assert len(dump({"name": "ensemble", "decoder": Ensemble().fit(study)})) < 20e6


@pytest.mark.parametrize("columns", [5, 80])
@pytest.mark.parametrize("tasks", [2, 4])
def test_the_stand_in_answers_as_a_ridge_refitted_for_each_labelling(columns, tasks):
    rng = np.random.default_rng(0)
    rows, new = (rng.normal(3, 1, (count, columns)).astype(np.float32) for count in (40, 25))
    labelings = rng.integers(tasks, size=(6, 40))
    train, test = (Inputs({"features": each}, np.full(len(each), -1)) for each in (rows, new))
    answers = predict_linearly(["features"], train, labelings, test)[0]

    ridge = Ridge(rows.var(axis=0).sum() * 40 / min(40, columns))
    for codes, answer in zip(labelings, answers, strict=True):
        expected = ridge.fit(rows, task_targets(codes, tasks)).predict(new).argmax(axis=1)
        assert (answer == expected).all()


def test_gaze_that_huddles_on_a_cross_does_not_make_the_maps_large():
    study = simulate_study(0, 4, 4, seconds=4)
    on_the_cross = np.random.default_rng(0).random(len(study)) < 0.8
    study.loc[on_the_cross, ["x", "y"]] = 500 + study.loc[on_the_cross, ["x", "y"]] / 1000
    views = Cartographer().fit(study).transform(study)
    assert sum(view.shape[1] for view in views.values()) < 8000


def test_a_blend_from_one_inner_fold_serves_a_large_study(places_only, monkeypatch):
    monkeypatch.setattr(ensemble_module, "_ENOUGH_SCORED_TRIALS", 10)
    assert balanced_accuracy(cross_validated(places_only)) > 0.6
