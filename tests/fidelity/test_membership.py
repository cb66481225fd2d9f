"""Each test for traces of a person, on a generator that is built to fail it."""

import numpy as np
import pandas as pd
import pytest

from gaze_kedro.fidelity import membership
from gaze_kedro.generators.base import POPULATION, GeneratorSpec
from tests.support import INLINE


@pytest.fixture(scope="module")
def individuals():
    """Each person has a place, a pupil size and a pace of their own."""
    rng, people, rows = np.random.default_rng(0), 24, 4 * 30
    person = np.arange(people).repeat(rows)
    trial = np.tile(np.arange(4).repeat(30), people)
    table = pd.DataFrame({"participant": person.astype(str), "trial": trial.astype(str)})
    table["task"], table["stimulus"] = np.where(trial % 2, "read", "search"), "page"
    table[["x", "y"]] = rng.uniform(100, 900, (people, 2))[person] + rng.normal(
        0, 30, (len(table), 2)
    )
    table["duration"] = rng.uniform(150, 450, people)[person] * rng.lognormal(0, 0.02, len(table))
    table["pupil"] = rng.uniform(2, 6, people)[person] + rng.normal(0, 0.01, len(table))
    return table


def aucs(study, model, **settings):
    spec = GeneratorSpec(name="tested", model=model, settings=settings)
    return membership.membership_aucs(spec, study, 100, 0, INLINE)


@pytest.fixture(autouse=True)
def few_halvings(monkeypatch):
    monkeypatch.setattr(membership, "_HALVINGS", 3)


@pytest.mark.parametrize(
    ("leak", "test"),
    [
        ("paths", "nearest_trial"),
        ("places", "fine_density_by_stimulus"),
        ("pupil", "nearest_pupil"),
        ("durations", "nearest_durations"),
    ],
)
def test_a_leak_is_found_by_its_own_test(individuals, leak, test):
    assert aucs(individuals, "tests.fakes.Leaker", leak=leak)[test] > 0.9


def test_a_generator_that_takes_nothing_passes_every_test(individuals):
    assert aucs(individuals, "tests.fakes.Leaker").max() < 0.62


def test_the_population_hides_habits_and_paths_but_not_a_place_that_only_one_looks_at(individuals):
    found = aucs(individuals, POPULATION, blur=0.04)
    assert found.filter(like="nearest").max() < 0.65 < found.filter(like="density").max()
