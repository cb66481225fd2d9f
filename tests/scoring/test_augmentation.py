import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from gaze_kedro.decoders.options import Aid, DecoderSpec
from gaze_kedro.decoders.plugins import as_decoder
from gaze_kedro.decoders.trees import RandomForest
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.synthesis import SynthesisOptions, synthesise
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.table import relabel, trials_of
from gaze_kedro.scoring import augmentation, learning_curves
from gaze_kedro.scoring.augmentation import Augmenter, best_weight
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds
from gaze_kedro.scoring.intervals import balanced_accuracy
from tests.fakes import Copier
from tests.support import INLINE

COPIER = GeneratorSpec(name="copier", model="tests.fakes.Copier")
LOGISTIC = DecoderSpec(name="logistic", model="sklearn.linear_model.LogisticRegression")
NETWORK = DecoderSpec(
    name="network",
    model="gaze_kedro.decoders.inception_time.InceptionTime",
    settings={"max_steps": 10, "pretraining_steps": 120, "filters": 8},
)
OPTIONS = SynthesisOptions(ratios=(2,))


def splits_of(study, protocol="new_participants"):
    return list(iter_splits(study, make_folds(study, protocol, SplitOptions(folds=3), 0)))


def predicted(splits, decoder, generator=COPIER, change=lambda rows: rows):
    synthetic = change(synthesise(COPIER, splits, OPTIONS, 0, INLINE)[0])
    return Augmenter(generator, [decoder], OPTIONS, 0, INLINE).predict(splits, synthetic)


def positions(table):
    return set(zip(table["x"], table["y"], strict=True))


@pytest.mark.parametrize("protocol", ["new_participants", "within_participant"])
def test_no_trial_that_scores_a_weight_or_a_fold_was_learned_from(study, monkeypatch, protocol):
    rounds, predict = [], augmentation.predict_rounds
    monkeypatch.setattr(
        augmentation,
        "predict_rounds",
        lambda given, *rest: rounds.append(given) or predict(given, *rest),
    )
    predicted(splits := splits_of(study, protocol), LOGISTIC)
    inner, outer = rounds
    assert (len(inner), len(outer)) == (3 * 2 * len(augmentation.WEIGHTS), 3)
    # The copier returns what it was given, so a leak through it would show in the positions.
    for each in inner + outer:
        assert not positions(pd.concat(each.train)) & positions(each.test)
    for each in inner:
        assert positions(each.test) <= positions(splits[each.key["fold"] // 2].train)


def test_a_slow_generator_is_not_refitted_and_its_wrong_labels_do_no_harm(study):
    def mislabelled(rows):
        return relabel(rows, np.roll(trials_of(rows)["task"], 1))

    splits, slow = splits_of(study), COPIER.model_copy(update={"steps": 1})
    Copier.fitted_on.clear()
    right, wrong = predicted(splits, LOGISTIC, slow), predicted(splits, LOGISTIC, slow, mislabelled)
    assert len(Copier.fitted_on) == 2 * len(splits)
    assert set(wrong["synthetic_weight"]) == {augmentation.SLOW_GENERATORS_WEIGHT}
    pd.testing.assert_frame_equal(right, wrong)


def test_a_network_learns_from_synthetic_trials_first(study):
    splits = splits_of(study)[:1]
    alone = predict_rounds(list(real_rounds(splits, 1, 0)), [NETWORK], 0, INLINE, None)
    assert balanced_accuracy(predicted(splits, NETWORK)) > balanced_accuracy(alone) + 0.1


def test_synthetic_trials_count_their_weight_in_all(study):
    copies = [
        study.assign(generator=name, participant=name + study["participant"])
        for name in ("none", "a", "b")
    ]
    count, labels = len(trials_of(study)), pd.get_dummies(trials_of(study)["task"]).to_numpy(float)
    both, aid = pd.concat(copies), Aid(np.tile(labels, (2, 1)), 0.25)
    scaled = as_decoder(LogisticRegression()).fit(both, aid=aid)
    assert scaled.classifier_["scale"].n_samples_seen_ == 1.25 * count

    weighed = RandomForest(2)
    weighed._fitted = lambda features, targets, shares: weighed._weights(targets, shares)
    weights = weighed.fit(both, aid=aid).classifier_
    assert weights[count:].sum() / weights[:count].sum() == pytest.approx(0.25)


@pytest.mark.parametrize(("wrong_at_one", "chosen"), [(40, 0), (38, 0), (20, 1)])
def test_a_weight_must_gain_more_than_its_standard_error(wrong_at_one, chosen):
    trials = pd.DataFrame({"participant": "p", "trial": range(100), "task": ["a", "b"] * 50})
    wrong = {0.0: trials.index < 40, 1.0: trials.index >= 100 - wrong_at_one}
    tried = pd.concat(
        trials.assign(synthetic_weight=weight, predicted=trials["task"].mask(mask, "c"))
        for weight, mask in wrong.items()
    )
    assert best_weight(tried) == chosen


@pytest.mark.parametrize(("trials", "people", "folds"), [(3000, 20, 4), (1, 1, 1), (1, 20, 4)])
def test_curves_leave_out_folds_only_given_enough_trials_and_people(
    study, monkeypatch, trials, people, folds
):
    monkeypatch.setattr(learning_curves, "CURVE_TRIALS", trials)
    monkeypatch.setattr(learning_curves, "CURVE_PEOPLE", people)
    plan = make_folds(study, "new_participants", SplitOptions(folds=4), 0)
    assert len(learning_curves.curve_splits(study, plan)) == folds
