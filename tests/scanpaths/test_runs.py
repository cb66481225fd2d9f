import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from gaze_kedro.scanpaths.runs import near_distance, runs_of


@given(st.integers(4, 300), st.integers(4, 3000), st.sampled_from([2, 1000]))
def test_the_bounded_search_finds_the_exact_quantile(known_rows, unseen_rows, places):
    rng = np.random.default_rng(known_rows)
    known, unseen = (
        pd.DataFrame(rng.integers(places, size=(rows, 2)), columns=["x", "y"]).assign(
            participant="a", trial="1"
        )
        for rows in (known_rows, unseen_rows)
    )
    nearest = cdist(runs_of(unseen), runs_of(known)).min(axis=1)
    assert near_distance(known, unseen) == pytest.approx(np.quantile(nearest, 0.05), abs=1e-8)
