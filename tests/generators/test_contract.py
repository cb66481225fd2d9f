import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.neural import start_torch
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import build_generator, fit_generator
from gaze_kedro.generators.sampling import balanced_counts, sample_trials
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.scanpaths.ks import mean_ks
from gaze_kedro.scanpaths.schema import FIXATION_TABLE
from gaze_kedro.scanpaths.table import measures_of, trials_of
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore")


def shipped_generators():
    for key, entry in LayeredConfigLoader(str(ROOT / "conf"))["catalog"].items():
        if key.endswith(".generator"):
            spec = {name: entry[name] for name in ("name", "model", "settings") if name in entry}
            yield GeneratorSpec(**spec, steps=2 if "steps" in entry else None)


SPECS = [
    *shipped_generators(),
    GeneratorSpec(
        name="per_task", model="sdv.single_table.TVAESynthesizer", steps=2, per_task=True
    ),
    GeneratorSpec(name="copula", model="sdv.single_table.GaussianCopulaSynthesizer"),
]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
@pytest.mark.parametrize("without", [[], ["onset", "duration", "pupil", "stimulus"]], ids=len)
def test_whole_balanced_trials_in_the_number_asked_for_and_seeded(study, spec, without):
    train = study.drop(columns=without).groupby(["participant", "trial"]).head(6)
    fitted = fit_generator(spec, train, seed=1)
    sample = FIXATION_TABLE.validate(sample_trials(fitted, 22, seed=1))
    trials = trials_of(sample)
    assert sorted(trials["task"].value_counts()) == [5, 5, 6, 6]
    assert trials["task"].head(8).value_counts().tolist() == [2, 2, 2, 2]
    assert trials["length"].between(4, 9).all()
    assert measures_of(sample) == measures_of(train)
    pd.testing.assert_frame_equal(sample, sample_trials(fit_generator(spec, train, 1), 22, 1))
    assert list(sample["x"]) != list(sample_trials(fitted, 22, seed=2)["x"])


@given(st.integers(2, 9), st.integers(1, 500))
def test_counts_are_exact_and_even(tasks, count):
    counts = balanced_counts(list(map(str, range(tasks))), count).values()
    assert sum(counts) == count
    assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"model": "no_such_module.Model"}, "No module named"),
        ({"model": "sdv.single_table.CTGANSynthesizer", "settings": {"epoch": 1}}, "'epoch'"),
        ({"model": "collections.Counter"}, "needs the methods"),
    ],
)
def test_a_wrong_entry_is_explained(spec, message):
    with pytest.raises(InputError, match=f"mine.generator.*{message}"):
        build_generator(GeneratorSpec(name="mine", **spec))


def test_a_generator_that_returns_too_few_trials_is_caught(study):
    fitted = fit_generator(GeneratorSpec(name="mine", model="tests.fakes.ShortChanger"), study, 0)
    with pytest.raises(InputError, match="was asked for"):
        sample_trials(fitted, 20, 0)


@pytest.mark.parametrize(("max_steps", "reached"), [(1024, True), (2, False)])
def test_training_grows_until_the_ks_target_or_the_budget(study, max_steps, reached):
    spec = GeneratorSpec(
        name="mine", model="tests.fakes.Learner", steps=1, target_ks=0.95, max_steps=max_steps
    )
    fitted = fit_generator(spec, study, 0)
    assert (fitted.ks >= 0.95) == reached
    assert 1 < fitted.steps <= min(max_steps, 64)


@pytest.mark.parametrize("model", ["CTGANSynthesizer", "CopulaGANSynthesizer"])
def test_a_gan_stops_at_its_ks_target_and_otherwise_keeps_its_best(study, model):
    spec = {"name": "gan", "model": f"sdv.single_table.{model}", "steps": 2, "max_steps": 5}
    train = study.groupby(["participant", "trial"]).head(4)
    easy, hard = (fit_generator(GeneratorSpec(**spec, target_ks=ks), train, 0) for ks in (0.1, 1))
    assert easy.steps == 2
    assert easy.ks <= hard.ks < 1
    assert mean_ks(train, sample_trials(hard, len(trials_of(train)), 0)) == hard.ks


def test_sdv_has_no_public_seed_and_its_private_one_works(study):
    spec = GeneratorSpec(name="gan", model="sdv.single_table.CTGANSynthesizer", steps=2)
    model = build_generator(spec)
    model.fit(study.head(200), 0)

    def after_global_seed(seed):
        start_torch(seed)
        model.model.reset_sampling()
        return list(model.model.sample(5)["fixations"]["x"])

    assert after_global_seed(1) == after_global_seed(2)
    first, again, other = (model._draw_rows({model.tasks[0]: 5}, seed) for seed in (1, 1, 2))
    assert first[model.tasks[0]].equals(again[model.tasks[0]])
    assert not first[model.tasks[0]].equals(other[model.tasks[0]])
