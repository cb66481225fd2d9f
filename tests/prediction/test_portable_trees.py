import numpy as np
import pytest
from sklearn import ensemble

from gaze_kedro.prediction import portable_trees, storage


@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees", "HistGradientBoosting"])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_of_another_version_answer_alike(kind, classes, monkeypatch):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 4))
    score = features[:, 0] + features[:, 1] ** 2
    features[rng.random(features.shape) < 0.1] = np.nan
    model = getattr(ensemble, kind + ("Classifier" if classes else "Regressor"))(random_state=0)
    model.set_params(**{"max_iter" if kind.startswith("Hist") else "n_estimators": 5})
    model.fit(features[:200], (score.round() % classes if classes else score)[:200])

    monkeypatch.setattr(portable_trees, "version", lambda name: "later")
    loaded = storage.load(storage.dump({"model": model}), "file", [])["model"]
    assert type(loaded).__module__ == portable_trees.__name__
    answer = "predict_proba" if classes else "predict"
    ours, theirs = (getattr(each, answer)(features[200:]) for each in (loaded, model))
    np.testing.assert_allclose(ours.ravel(), theirs.ravel())
