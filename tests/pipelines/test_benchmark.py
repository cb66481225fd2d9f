import numpy as np
import pytest

from benchmarks.traps import Recipe, build
from gaze_kedro.decoders.baselines.markov import fit_models
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scoring.standings import at_most

pytestmark = pytest.mark.filterwarnings("ignore")


def test_decoders_are_ranked_on_each_studys_unconfounded_analysis(project):
    for twist in ("wider", "length", "order"):
        study = build(Recipe(twist, people=6, trials=8, strength=4))
        project.write(f"studies/{twist} study.csv", study.to_csv())
    entry = "{type: gaze_kedro.datasets.DecoderModelDataset, model: sklearn.dummy.DummyClassifier}"
    project.write("conf/local/catalog.yml", f"dummy.decoder: {entry}")
    given = {"studies": [], "path": str(project.folder / "studies"), "decoders": ["dummy"]}
    project.run("benchmark", benchmark=given, decoding={"headline": "logistic_regression"})

    scores = project.table("benchmark.csv").set_index(["decoder", "study"])
    ours, dummy = scores.loc["logistic_regression"], scores.loc["dummy"]
    assert ours.loc["length_study", "trials"].startswith("first")
    assert ours.loc["order_study", "verdict"] == "confounded"
    assert list(dummy["gain"]) == pytest.approx(list(0.5 - ours["balanced_accuracy"]))
    ranked = project.table("standings.csv").set_index("decoder")
    assert ranked["mean_rank"].sum() == pytest.approx(3)
    assert ranked.loc["dummy", "gain"] == pytest.approx(dummy["gain"].mean())
    assert "order_study has no unconfounded analysis" in project.page("benchmark.html")


def test_a_large_study_loses_whole_stimuli(study):
    trials = trials_of(at_most(study, 40, 0))
    assert trials.groupby("stimulus").size().tolist() == [6] * 6


def test_the_markov_model_finds_planted_places_and_their_order():
    places, rng = np.array([[0, 0], [3, 1], [6, 0]]), np.random.default_rng(0)
    visits = np.r_[np.arange(90) % 3, -np.arange(60) % 3]
    rows = fit_models(places[visits] + rng.normal(0, 0.2, (150, 2)), Segments(np.array([90, 60])))
    np.testing.assert_allclose(rows[:, 3:9], [places.ravel()] * 2, atol=0.2)
    assert rows[:, 15:].reshape(2, 3, 3).argmax(axis=2).tolist() == [[1, 2, 0], [2, 0, 1]]
