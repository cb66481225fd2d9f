"""What release c4d2204 saved still opens."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaze_kedro.api import load_decoder, read_fixations
from gaze_kedro.datasets import ParquetDataset, PoliciesDataset
from gaze_kedro.flight.learning.acting import Actor
from gaze_kedro.flight.simulator import ForestSimulator
from gaze_kedro.scanpaths.schema import FIXATION_TABLE

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.skops")), ids=lambda path: path.stem)
def test_decoders_give_their_stored_answers(path):
    expected = pd.read_csv(path.with_suffix(".csv"), dtype={"trial": str})
    found = load_decoder(path).predict(read_fixations(FORMAT_1 / "new_recordings.csv"))
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False, atol=1e-4)


def test_the_fixation_table_opens_whole():
    path = FORMAT_1 / "fixations.parquet"
    table, plain = FIXATION_TABLE.validate(ParquetDataset(str(path)).load()), pd.read_parquet(path)
    pd.testing.assert_frame_equal(table, plain)
    assert table.attrs["study"] == plain.attrs["study"]


def test_the_policy_opens_and_acts(shared_data):
    path = shared_data.parent / "stored/format_1/gril_plus/policies.json"
    [policy] = PoliciesDataset(str(path)).load()
    frame, _ = ForestSimulator("seen").reset(seed=0)
    controls, gaze, _ = Actor(policy)([frame])
    assert (policy.method, controls.shape, gaze.shape) == ("gril_plus", (1, 4), (1, 2))
    assert np.isfinite(controls).all()
