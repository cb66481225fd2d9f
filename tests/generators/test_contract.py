import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.config import LayeredConfigLoader
from gaze_kedro.errors import InputError
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import (
    balanced_counts,
    build_generator,
    fit_generator,
    sample_trials,
)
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
    spec = {"name": "gan", "model": f"sdv.single_table.{model}", "steps": 2, "max_steps": 90}
    train = study.groupby(["participant", "trial"]).head(4)
    easy, hard = (fit_generator(GeneratorSpec(**spec, target_ks=ks), train, 0) for ks in (0.1, 1))
    assert easy.steps == 40
    assert easy.ks <= hard.ks < 1
    assert mean_ks(train, sample_trials(hard, len(trials_of(train)), 0)) == hard.ks


@pytest.mark.parametrize("columns", [["duration"], ["x", "y"]])
def test_the_quicker_encoding_finds_the_same_modes(study, columns):
    from sklearn import mixture

    from gaze_kedro.generators.ctgan_loop import lean_ctgan

    def modes():
        model = mixture.BayesianGaussianMixture(n_components=10, random_state=0, tol=1)
        return model.fit(rows).predict_proba(rows)

    rows = study[columns].head(1000).to_numpy()
    plain = modes()
    with lean_ctgan(1):
        assert modes() == pytest.approx(plain, abs=1e-8)


def test_the_savings_leave_ctgans_training_as_it_was(study):
    from ctgan import CTGAN

    from gaze_kedro.generators.ctgan_loop import lean_ctgan

    def weights():
        model = CTGAN(epochs=3, batch_size=100)
        model.set_random_state(0)
        model.fit(study[["x", "task"]].head(200).astype({"task": object}), ["task"])
        return model._generator.seq[-1].weight.detach().numpy()

    plain = weights()
    with lean_ctgan(1):
        # Six steps of Adam move a weight by up to 1.2e-3.
        assert abs(weights() - plain).mean() < 2e-5
