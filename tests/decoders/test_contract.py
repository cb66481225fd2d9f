import numpy as np
import pytest
import skops.io
from sklearn.base import clone

from benchmarks.common import shipped_decoder
from benchmarks.traps import Recipe, build
from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.fitting import fit_decoder
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.scanpaths.table import take_trials, trial_means, trials_of
from tests.fakes import Copier

pytestmark = pytest.mark.filterwarnings("ignore")
TREES = ["random_forest", "lightgbm", "xgboost", "hist_gradient_boosting"]
NAMES = ["ensemble", *TREES, "logistic_regression", "svm", "inception_time"]
BASELINES = ["tuned_logistic", "minirocket", "hidden_markov"]
every_decoder = pytest.mark.parametrize("name", NAMES)
SMALL = {
    "forest_trees": 40,
    "boosting_rounds": 20,
    "inception_time": {"max_steps": 80, "filters": 8},
}


def fit(name, fixations, budgets=SMALL, **shared):
    spec = shipped_decoder(name, **budgets).model_copy(update={"shared": shared})
    return fit_decoder(spec, [fixations], seed=0)


@pytest.fixture(scope="module")
def halves(study):
    tested = trials_of(study)["participant"] > "simulated-04"
    return take_trials(study, ~tested), take_trials(study, tested)


@every_decoder
def test_a_planted_effect_is_found_repeatably_and_survives_saving(name, halves, tmp_path):
    train, test = halves
    decoder, unlabelled = fit(name, train), test.drop(columns="task")
    probabilities = decoder.predict_proba(unlabelled)
    assert probabilities.shape == (24, 4)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert decoder.score(unlabelled, trials_of(test)["task"]) >= 0.45
    np.testing.assert_array_equal(clone(decoder).fit(train).predict_proba(test), probabilities)

    first_trial = take_trials(unlabelled, np.arange(24) == 0)
    np.testing.assert_allclose(decoder.predict_proba(first_trial)[0], probabilities[0], atol=1e-5)

    (tmp_path / "decoder.skops").write_bytes(SavedDecoder.of(name, decoder, train).to_bytes())
    loaded = SavedDecoder.load(tmp_path / "decoder.skops").decoder
    np.testing.assert_allclose(loaded.predict_proba(unlabelled), probabilities)


@every_decoder
@pytest.mark.parametrize("shape", ["positions only", "one row per trial", "gaps"])
def test_sparse_studies_and_trials_of_any_length_work(name, shape, halves):
    train, test = halves
    if shape == "positions only":
        train = train[["participant", "trial", "task", "x", "y"]]
    elif shape == "one row per trial":
        train = trial_means(train)
    else:
        train = train.assign(pupil=train["pupil"].where(train["trial"] != "1"))
        train = train.assign(duration=train["duration"].where(train.index % 7 > 0))
    short_and_long = test.assign(participant="new", trial=np.where(test.index == 0, "a", "b"))
    probabilities = fit(name, train).predict_proba(short_and_long)
    assert probabilities.shape == (2, 4)
    assert np.isfinite(probabilities).all()


@pytest.mark.parametrize("name", ["ensemble", *TREES])
def test_a_score_is_predicted_in_its_own_units_and_survives_saving(name, halves):
    train, test = (
        half.assign(
            score=1000 + half.groupby(["participant", "trial"])["duration"].transform("mean")
        )
        for half in halves
    )
    decoder = fit(name, train, target="score")
    assert decoder.score(test, trials_of(test)["score"]) > 0.3
    loaded = SavedDecoder.from_bytes(SavedDecoder.of(name, decoder, train).to_bytes(), name, [])
    np.testing.assert_allclose(
        loaded.predict(test, abstain=False)["predicted"], decoder.predict(test), rtol=1e-5
    )
    assert loaded.score(test, abstain=False)["r"] > 0.6


@pytest.mark.parametrize("name", ["ensemble", "random_forest", "svm", "inception_time"])
def test_a_family_that_is_left_out_changes_no_answer(name, halves):
    train, test = halves
    for families, changed in [
        (["saccades", "length"], test.assign(x=test["x"] + 512, duration=9.0, pupil=1.0)),
        (["duration"], test.assign(x=test["y"], y=test["x"] ** 2, pupil=1.0)),
    ]:
        decoder = fit(name, train, families=families)
        np.testing.assert_allclose(
            decoder.predict_proba(changed), decoder.predict_proba(test), atol=1e-4
        )


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_beats_chance_on_a_planted_effect(name):
    study = build(Recipe("wider", people=6, trials=8, strength=4))
    tested = trials_of(study)["participant"] > "simulated-04"
    train, test = take_trials(study, ~tested), take_trials(study, tested)
    assert fit(name, train).score(test, trials_of(test)["task"]) > 0.7


def test_inception_time_is_an_ensemble_of_the_size_asked_for(study):
    options = {"inception_time": {"networks": 2, "max_steps": 10}}
    first, second = fit("inception_time", study, options).weights_
    assert any((first[name] != second[name]).any() for name in first)


@pytest.mark.parametrize(
    ("contents", "message"),
    [({"decoder": Copier()}, "was not loaded"), ({"format_version": 99}, "format 99")],
)
def test_a_foreign_or_newer_file_is_refused(tmp_path, contents, message):
    skops.io.dump(contents, tmp_path / "decoder.skops")
    with pytest.raises(InputError, match=message):
        SavedDecoder.load(tmp_path / "decoder.skops")
