import numpy as np
import pandas as pd
import pytest

from gaze_kedro.api import load_decoder
from gaze_kedro.decoders.ensemble import Ensemble
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from gaze_kedro.scanpaths.timing import until

pytestmark = pytest.mark.filterwarnings("ignore")
REAL_ONLY = {"synthesis": {"ratios": []}}


@pytest.fixture(scope="module")
def halves():
    study = simulate_study(1, participants=20, images=12, seconds=12, effect=2)
    study["stimulus"] = study["stimulus"].str.removeprefix("image-")
    study, new = StudyInfo("lab").attach(study), study["participant"] > "simulated-14"
    return study[~new].reset_index(drop=True), study[new].reset_index(drop=True)


@pytest.fixture(scope="module")
def saved(halves):
    return SavedDecoder.of("ensemble", Ensemble().fit(halves[0]), halves[0])


def test_a_plain_dataframe_gives_what_the_reader_does(saved, halves, tmp_path):
    halves[1].to_csv(tmp_path / "new.csv", index=False)
    plain = pd.read_csv(tmp_path / "new.csv")
    assert plain["stimulus"].dtype.kind == "i"
    expected = saved.predict(tmp_path / "new.csv")
    assert expected["known_stimulus"].all()
    assert expected["predicted"].notna().mean() > 0.9
    pd.testing.assert_frame_equal(saved.predict(plain), expected)

    holes = saved.predict(plain.assign(x=plain["x"].mask(plain.index % 50 == 7)))
    assert (holes["predicted"] == expected["predicted"]).mean() > 0.85


def test_stimuli_are_recognised_in_any_letter_case(halves):
    train, new = (half.assign(stimulus="Chart" + half["stimulus"]) for half in halves)
    saved = SavedDecoder.of("ensemble", Ensemble().fit(train), train)
    lower = saved.predict(new.assign(stimulus=new["stimulus"].str.lower()))
    pd.testing.assert_frame_equal(lower, saved.predict(new))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t[Segments.of(t).rank < 3], "this trial lasts"),
        (lambda t: until(t, 2), "this trial lasts"),
        (lambda t: t.assign(x=t["y"], y=t["x"]), "x and y swapped"),
        (lambda t: t.assign(x=1280 - t["x"]), "mirrored left to right"),
        (lambda t: t.assign(y=960 - t["y"]), "upside down"),
        (lambda t: t.assign(x=t["x"] / 1.5, y=t["y"] / 1.5), "enlarged by half"),
    ],
)
def test_it_abstains_on_what_is_unlike_its_training_data(saved, halves, change, reason):
    one_person = halves[1][halves[1]["participant"] == "simulated-20"]
    for rows in (halves[1], one_person):
        predictions = saved.predict(change(rows))
        assert predictions.filter(regex="^p_|predicted").isna().all(axis=None)
        assert predictions["reason"].str.contains(reason).all()
    assert saved.predict(change(one_person), abstain=False)["predicted"].notna().all()


def test_one_odd_participant_does_not_cost_the_others_their_predictions(saved, halves):
    new = halves[1]
    odd = new["participant"] == "simulated-20"
    predictions = saved.predict(new.assign(y=new["y"].mask(odd, 960 - new["y"])))
    answered = predictions["predicted"].notna().groupby(predictions["participant"]).mean()
    assert answered.pop("simulated-20") == 0
    assert answered.min() > 0.8


def test_it_scores_itself_but_not_on_its_training_trials(saved, halves):
    score = saved.score(halves[1])
    assert score["ci_low"] > score["chance"] == 0.25
    assert score["confidence"] == pytest.approx(score["accuracy"], abs=0.12)
    mixed = saved.score(pd.concat(halves))
    assert mixed["balanced_accuracy"] == pytest.approx(score["balanced_accuracy"], abs=0.03)
    assert "were in its training data" in mixed["sentence"]
    assert np.isnan(saved.score(halves[1].drop(columns="task"))["balanced_accuracy"])


def test_windows_and_file_patterns_carry_over_to_new_recordings(project, halves, capsys):
    for folder, half in zip(("train", "new"), halves, strict=True):
        for (person, task, image), rows in half.groupby(["participant", "task", "stimulus"]):
            if int(image) <= 8 and int(person[-2:]) % 14 in range(1, 9):
                labelled = folder == "train" or person[-1] != "5"
                name = "_".join([person, *[task] * labelled, image])
                text = rows[["onset", "x", "y", "duration"]].to_csv(index=False)
                project.write(f"{folder}/{name}.csv", text)
    study = {"path": "train", "pattern": "<participant>_<task>_<stimulus>", "window_seconds": 4}
    project.run(study=study, **REAL_ONLY)
    [model] = project.versions("decoder.skops")
    project.run("predict", predict={"path": "new", "model": str(model)})

    predictions = project.table("predictions.csv")
    assert len(predictions) == 6 * 8 * 3
    assert predictions["known_stimulus"].all()
    assert predictions["task"].isna().sum() == 8 * 3
    assert project.table("prediction_scores.csv")["n_scored"].item() > 100
    assert "labelled trial(s) it reaches" in capsys.readouterr().out
    assert len(load_decoder(model).predict(halves[1])) == 3 * len(trials_of(halves[1]))


def test_a_boosters_probabilities_are_calibrated_before_it_is_saved(project):
    study = StudyInfo("lab").attach(simulate_study(0, 28, 12, seconds=6, effect=0.7))
    new = study["participant"] > "simulated-14"
    path = project.write("train.csv", study[~new].to_csv(index=False))
    decoding = {"headline": "lightgbm", "boosting_rounds": 100, "permutations": 0}
    project.run(study={"path": str(path)}, decoding=decoding, **REAL_ONLY)
    saved = load_decoder(project.versions("decoder.skops")[0])
    score = saved.score(study[new])
    assert saved.decoder.predict_proba(study[new]).max(axis=1).mean() > score["accuracy"] + 0.2
    assert score["confidence"] == pytest.approx(score["accuracy"], abs=0.08)
