import logging
import re

import numpy as np
import pandas as pd
import polars as pl
import pymovements as pm
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gaze_kedro.api import (
    Ensemble,
    InputError,
    RandomForest,
    TrialFeatures,
    as_trials,
    decode,
    load_decoder,
    read_fixations,
)
from gaze_kedro.compute.worker import quietly
from tests.fakes import NearestDuration
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore")
QUICK = {"splits": {"folds": 3}, "compute": {"workers": 1}}
SMALL = {"decoders": [], "headline": "logistic_regression", "resamples": 200, "refits": 19}


def test_the_readmes_example_goes_from_a_dataframe_to_a_verdict(
    study, tmp_path, monkeypatch, capsys
):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(study.rename(columns={"task": "goal"}).to_dict("list"))
    exec(code, {"frame": frame})
    assert len([line for line in code.splitlines() if line]) == 3
    assert capsys.readouterr().out.startswith("The goal can be decoded for new people: ensemble")
    assert not list(tmp_path.iterdir())


def test_decode_gives_what_the_pipeline_does_and_writes_its_report(project, study_file):
    result = decode(pl.read_csv(study_file), decoding=SMALL, **QUICK)
    project.run(env="quick", study={"path": str(study_file)}, decoding=SMALL, **QUICK)
    figures = ["balanced_accuracy", "ci_low", "auc"]
    pd.testing.assert_frame_equal(result.scores[figures], project.table("scores.csv")[figures])
    assert result.verdict["sentence"] in project.page("verdict.json")
    assert "logistic_regression</td>" in result._repr_html_()
    assert "How many people it takes" in result.write_report().read_text("utf-8")
    assert len(result.features) == len(result.predictions) == 72


def test_own_models_get_rows_and_load_only_when_trusted(study, tmp_path):
    models = {"nearest": NearestDuration(), "bayes": GaussianNB()}
    result = decode(study, models=models, decoding=SMALL | {"headline": "nearest"}, **QUICK)
    assert list(result.scores["decoder"]) == ["nearest", "bayes"]
    difference = result.scores["balanced_accuracy"].diff().iloc[1]
    assert result.differences["gain"].item() == pytest.approx(difference)
    path = result.save_decoder(tmp_path / "d.skops")
    for trusted in ([], ["tests.fake"]):
        with pytest.raises(InputError, match=r"tests\.fakes\.NearestDuration.*trusted"):
            load_decoder(path, trusted)
    assert load_decoder(path, ["tests.fakes"]).predict(study)["predicted"].notna().any()
    with pytest.raises(InputError, match=r"nearest.*cannot be hidden"):
        decode(study, models=models, decoding={"headline": "nearest", "families": ["pupil"]})


def test_a_mistyped_parameter_is_refused(study):
    with pytest.raises(InputError, match="no parameter protocl"):
        decode(study, protocl="pooled")


def test_scikit_learns_tools_work_on_trials(study):
    trials, labels, groups = as_trials(study)
    folds = {"groups": groups, "cv": GroupKFold(2)}
    assert cross_val_score(Ensemble(), trials, labels, **folds).mean() > 0.5
    steps = make_pipeline(TrialFeatures(), StandardScaler(), LogisticRegression())
    assert cross_val_predict(steps, trials, labels, **folds, method="predict_proba").shape == (
        72,
        4,
    )
    search = GridSearchCV(
        RandomForest(), {"trees": [1, 30]}, cv=GroupKFold(2), scoring="roc_auc_ovr"
    )
    codes = pd.factorize(labels)[0]
    assert search.fit(trials, codes, groups=groups).best_params_ == {"trees": 30}
    assert search.predict(trials[[0, 0, 5]]).tolist() == codes[[0, 0, 5]].tolist()
    assert TrialFeatures().fit_transform(study.groupby("trial").head(1)).notna().all(axis=None)


def test_pymovements_gaze_and_events_give_the_same_fixations():
    step = np.arange(1200)
    left = {"lx": 0.0, "ly": 0.0}
    samples = pl.DataFrame(
        {"t": 2 * step, "x": 100.0 + step // 100 % 3 * 200, "y": 100 + step % 2 / 10, **left}
        | {
            "subject_id": step // 600,
            "task": np.where(step // 300 % 2, "read", "look"),
            "text": 0 * step,
        }
    )
    screen = pm.Experiment(1280, 1024, 38, 30, 68, "upper left", 500)
    shared = {"time_column": "t", "trial_columns": ["subject_id", "task", "text"]}
    both = pm.Gaze(samples, screen, pixel_columns=["lx", "ly", "x", "y"], **shared)
    gaze = pm.Gaze(samples.drop(left), screen, pixel_columns=["x", "y"], **shared)
    gaze.pix2deg()
    gaze.pos2vel()
    gaze.detect("ivt")
    with pytest.raises(InputError, match="compute_event_properties"):
        read_fixations(gaze.events)
    gaze.compute_event_properties(("location", {"position_column": "pixel"}))
    for table in map(read_fixations, (gaze, both, gaze.events)):
        assert list(table["x"]) == [100, 300, 500] * 4
        assert list(table["task"]) == (["look"] * 3 + ["read"] * 3) * 2
        assert list(table["participant"]) == ["0"] * 6 + ["1"] * 6
        assert table["duration"].between(180, 200).all()


def test_kedro_stays_quiet_even_where_a_library_has_turned_logging_on(study, caplog):
    with caplog.at_level(logging.INFO), caplog.at_level(logging.INFO, "kedro"):
        decode(study, decoding=SMALL | {"permutations": 0}, **QUICK)
    assert caplog.records == []


def test_a_library_that_a_job_imports_cannot_turn_logging_on():
    root = logging.getLogger()
    before = root.level, list(root.handlers)
    with quietly():
        root.setLevel(logging.INFO)
        root.addHandler(logging.NullHandler())
    assert (root.level, root.handlers) == before
