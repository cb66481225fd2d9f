from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandera.errors import SchemaError

from gaze_kedro.scanpaths.features import TrialFeatures
from gaze_kedro.scanpaths.schema import FIXATION_TABLE
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.table import take_trials, trial_means, trials_of

values = st.one_of(st.floats(-1e3, 1e3), st.just(np.nan))


@given(st.lists(st.lists(values, min_size=1, max_size=8), min_size=1, max_size=6))
def test_segment_statistics_agree_with_pandas(trials):
    segments, column = Segments(np.array([len(t) for t in trials])), np.concatenate(trials)
    expected = pd.Series(column).groupby(segments.trial)
    np.testing.assert_allclose(segments.mean(column), expected.mean(), atol=1e-9)
    np.testing.assert_allclose(segments.std(column), expected.std(ddof=0), atol=1e-6)
    np.testing.assert_allclose(segments.step(column), expected.diff())
    quantile = segments.quantiles(column, [0.3])[:, 0]
    np.testing.assert_allclose(quantile, expected.quantile(0.3), atol=1e-9)


def test_a_trials_features_do_not_depend_on_its_neighbours(study):
    features = TrialFeatures(fill=False).fit(study)
    alone = features.transform(take_trials(study, trials_of(study).index == 7))
    np.testing.assert_allclose(alone.iloc[0], features.transform(study).iloc[7])


@given(rows_at_once=st.integers(10, 300))
def test_features_do_not_depend_on_the_size_of_a_batch(study, rows_at_once):
    few = take_trials(study, trials_of(study).index < 8)
    features = TrialFeatures(fill=False).fit(few)
    with patch("gaze_kedro.scanpaths.table._ROWS_AT_ONCE", rows_at_once):
        batched = features.transform(few)
    pd.testing.assert_frame_equal(batched, features.transform(few))


def test_the_papers_features_are_the_four_means(study):
    means = TrialFeatures("means").fit(study).transform(study)
    np.testing.assert_allclose(means, trial_means(study)[["x", "y", "duration", "pupil"]])


def test_the_simulated_study_has_the_papers_shape():
    study = FIXATION_TABLE.validate(simulate_study(0))
    trials = trials_of(study)
    assert pd.crosstab(trials["participant"], trials["task"]).to_numpy().tolist() == [[5] * 4] * 16
    assert trials["stimulus"].nunique() == 20
    assert study.equals(simulate_study(0))


def test_the_schema_refuses_interleaved_trials(study):
    with pytest.raises(SchemaError, match="stand together"):
        FIXATION_TABLE.validate(study.sample(frac=1, random_state=0))
