import pandas as pd
import pytest

from gaze_kedro.api import load_decoder, read_fixations
from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.trees import RandomForest
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.scanpaths.table import StudyInfo, trial_means, trials_of


@pytest.fixture(scope="module")
def real(study):
    return StudyInfo("lab", position_unit="px").attach(study)


@pytest.fixture(scope="module")
def saved(real):
    return SavedDecoder.of("random_forest", RandomForest(10).fit(real), real)


def test_a_saved_decoder_labels_new_people_and_trains_nothing(project, study, monkeypatch):
    new = study["participant"] == "simulated-06"
    train = project.write("train.csv", study[~new].rename(columns={"task": "goal"}).to_csv())
    unlabelled = project.write("new.csv", study[new].drop(columns="task").to_csv())
    columns = {"columns": {"task": "goal"}}
    project.run(env="quick", study={"path": str(train)} | columns, decoding={"decoders": []})
    [model] = project.versions("decoder.skops")

    monkeypatch.setattr(Decoder, "fit", None)
    project.run("predict", study=columns, predict={"path": str(unlabelled), "model": str(model)})
    predictions = project.table("predictions.csv")
    assert (predictions["predicted"] == trials_of(study[new])["task"]).mean() > 0.6
    assert predictions.filter(like="p_").sum(axis=1).round(6).eq(1).all()

    decoder = load_decoder(model)
    assert decoder.name == "ensemble"
    assert predictions["known_stimulus"].all()
    from_python = decoder.predict(read_fixations(unlabelled))
    pd.testing.assert_frame_equal(from_python.filter(like="p_"), predictions.filter(like="p_"))


def test_the_decoder_must_be_named(project, study_file):
    run = project.command("run", "--pipelines=predict", f"--params=predict.path={study_file}")
    assert run.returncode == 1
    assert "Name the decoder with predict.model" in run.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="pupil"), "needs the column.* 'pupil'"),
        (lambda t: t.assign(x=t["x"] / 40, y=t["y"] / 40), "position values .* units differ"),
        (
            lambda t: t.assign(duration=t["duration"] * 30, onset=t["onset"] * 30),
            "duration values .* units differ",
        ),
        (lambda t: t.assign(pupil=t["pupil"] / 700), "pupil values .* units differ"),
        (lambda t: t.assign(x=t["x"] - 640, y=t["y"] - 480), "origin differs"),
        (lambda t: StudyInfo(position_unit="normalised").attach(t), "unit is normalised"),
    ],
)
def test_recordings_unlike_the_training_study_are_refused(saved, real, change, message):
    with pytest.raises(InputError, match=message):
        saved.predict(change(real))


def test_a_decoder_of_the_simulated_study_refuses_real_recordings(saved, study, real):
    with pytest.raises(InputError, match="trained on the simulated study"):
        SavedDecoder.of("random_forest", saved.decoder, study).predict(real)


def test_a_decoder_of_trial_means_reduces_new_trials_too(real):
    means = trial_means(real)
    saved = SavedDecoder.of("random_forest", RandomForest(10).fit(means), means)
    pd.testing.assert_frame_equal(saved.predict(real), saved.predict(means))
