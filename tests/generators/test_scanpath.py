import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.generators.sampling import sample_trials
from gaze_kedro.generators.scanpath import ScanpathGenerator
from gaze_kedro.generators.scanpath.walk import Walker
from gaze_kedro.scanpaths.schema import FIXATION_TABLE
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import trials_of

SPEC = GeneratorSpec(name="scanpath", model="gaze_kedro.generators.scanpath.ScanpathGenerator")


def generate(table, count):
    return FIXATION_TABLE.validate(sample_trials(fit_generator(SPEC, table, 0), count, 0))


@given(st.lists(st.integers(1, 30), min_size=2, max_size=9), st.booleans(), st.integers(0, 9))
def test_any_small_study_gives_valid_trials_within_its_ranges(lengths, with_gaps, seed):
    rng, trial = np.random.default_rng(seed), np.repeat(np.arange(len(lengths)), lengths)
    table = pd.DataFrame(
        rng.integers(1, 9, (len(trial), 4)), columns=["x", "y", "duration", "pupil"], dtype=float
    )
    table = table.assign(
        participant="p", trial=trial.astype(str), task=np.array(["a", "b"])[trial % 2]
    )
    if with_gaps:
        table.loc[trial == 0, "pupil"] = np.nan
    sample = generate(table, 12)
    assert trials_of(sample)["length"].between(min(lengths), max(lengths)).all()
    for name in ("x", "y", "duration"):
        assert sample[name].between(table[name].min(), table[name].max()).all()


def test_no_two_saccades_in_a_row_come_from_one_real_stretch(study):
    real, new = Segments.of(study), Segments(np.full(40, 25))
    walker = Walker((study["x"] + 1j * study["y"]).to_numpy() / 300, real)
    _, source = walker.walk(np.arange(40)[:, None] + [0, 1, 2], new, np.random.default_rng(0))
    assert not (new.step(source.astype(float)) == 1).any()


def test_the_unit_of_position_does_not_matter(study):
    small = study.assign(x=study["x"] / 1024, y=study["y"] / 1024)
    np.testing.assert_allclose(generate(small, 8)["x"] * 1024, generate(study, 8)["x"], rtol=1e-4)


def test_trials_follow_their_stimulus_and_task(study):
    moved = study.assign(x=study["x"] + 5000 * (study["stimulus"] == "image-01"))
    sample = generate(moved, 144)
    assert ((sample["x"] > 3000) == (sample["stimulus"] == "image-01")).mean() > 0.99
    durations = [table.groupby("task")["duration"].mean() for table in (sample, study)]
    np.testing.assert_allclose(*durations, rtol=0.05)


@pytest.mark.parametrize("length", range(2, 24, 3))
def test_trials_of_one_length_and_one_duration_are_no_obstacle(study, length):
    alike = study[study.groupby(["participant", "trial"]).cumcount() < length]
    generator = ScanpathGenerator()
    generator.fit(alike.assign(duration=233.0).reset_index(drop=True), 0)
    sample = generator.sample({"memory": 5}, 0)
    assert sample["trial"].nunique() == 5
    assert np.isfinite(sample[["x", "y", "duration"]]).all(axis=None)


def test_a_long_trial_follows_its_donors_from_stretch_to_stretch():
    rng, trials = np.random.default_rng(0), Segments(np.array([3000, 2000, 2500]))
    position = rng.normal(size=7500) + 1j * rng.normal(size=7500)
    new = Segments(np.array([2800, 40]))
    _, source = Walker(position, trials).walk(np.array([[0, 1], [2, 0]]), new, rng)
    borrowed = (trials.rank / trials.lengths[trials.trial])[source[:2800]]
    assert np.abs(borrowed - np.arange(2800) / 2800).max() < 0.15
