import html
import json
import re

import pytest
from kedro.framework.project import pipelines
from kedro.io import DatasetError

from benchmarks.traps import Recipe, build
from gaze_kedro.api import read_fixations
from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.trees import TreeDecoder
from gaze_kedro.pipelines.in_memory import RunInMemory
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from gaze_kedro.scoring.intervals import balanced_accuracy
from tests.fakes import Copier
from tests.support import ROOT, trial_set

pytestmark = pytest.mark.filterwarnings("ignore")

COPIER = """
ctgan.generator:
  type: gaze_kedro.datasets.GeneratorDataset
  model: tests.fakes.Copier
"""
REAL_ONLY = {"synthesis": {"ratios": []}}


@pytest.fixture
def decoder_fits(monkeypatch):
    """Each decoder's training table, with the tables that it was then tested on."""
    fits, fit, predict_proba = [], Decoder.fit, TreeDecoder._answer

    def watched_fit(self, fixations, aid=None):
        fits.append({"train": fixations})
        return fit(self, fixations, aid=aid)

    def watched_predict_proba(self, fixations):
        fits[-1]["test"] = fixations
        return predict_proba(self, fixations)

    monkeypatch.setattr(Decoder, "fit", watched_fit)
    monkeypatch.setattr(TreeDecoder, "_answer", watched_predict_proba)
    Copier.fitted_on.clear()
    return fits


def test_the_command_works_first_thing_and_marks_simulated_data(project):
    run = project.command("run", "--pipeline=decoding", "--env=test", "--params=compute.workers=2")
    assert run.returncode == 0, run.stderr
    assert "SIMULATED" in run.stdout
    assert f"Report: {project.versions('decoding.html')[0]}" in run.stdout
    assert all(re.search(r"\d+/\d+ +\d:\d\d:\d\d$", line) for line in run.stderr.splitlines())

    scores = project.table("scores.csv")
    assert {"none", "ctgan"} <= set(scores["generator"])
    assert (scores["n_test_real"] == 320).all()
    assert (scores["n_test_synthetic"] == 0).all()
    assert scores.query("generator == 'none'")["ci_low"].min() > 0.25
    for name in ("scores.csv", "controls.csv", "out_of_fold.csv"):
        assert project.table(name)["simulated"].all()
    for name in ("fixations.parquet", "folds.parquet", "synthetic_scanpaths.parquet"):
        assert StudyInfo.of(project.table(name)).simulated
    saved = SavedDecoder.load(project.versions("decoder.skops")[0])
    assert saved.study.simulated
    assert isinstance(saved.decoder, Decoder)
    page = project.page("decoding.html")
    assert "The task can be decoded for new people" in page
    assert not re.search(r'(src|srcset|href)="(?!data:|#|\.\./|\w+\.svg)', page)
    assert all("SIMULATED" in path.read_text("utf-8") for path in project.folder.rglob("*.svg"))
    assert "telemetry" not in (project.folder / "pyproject.toml").read_text()


@pytest.mark.parametrize(
    "protocol", ["new_participants", "new_participants_and_stimuli", "within_participant"]
)
def test_no_test_trial_reaches_a_generator_or_a_decoders_fit(
    project, study, study_file, decoder_fits, protocol
):
    project.write("conf/local/catalog.yml", COPIER)
    synthesis = {"ratios": [1, 2], "use": "poured"}
    project.run(study={"path": str(study_file)}, protocol=protocol, synthesis=synthesis)

    def positions(table):
        return set(zip(table["x"], table["y"], table["duration"], strict=True))

    folds = project.table("folds.parquet")
    assert len(Copier.fitted_on) == folds["fold"].nunique()
    for fold, seen in enumerate(Copier.fitted_on):
        assert trial_set(seen) == trial_set(folds.query(f"fold == {fold} and role == 'train'"))
    # The fits that calibrate the saved decoder have no generator.
    scored = [fit for fit in decoder_fits if "test" in fit and "generator" in fit["train"]]
    assert sum((fit["train"]["generator"] == "ctgan").any() for fit in scored) == 2 * (fold + 1)
    for fit in scored:
        # The copier returns what it was given, so a leak through it would show here too.
        assert not positions(fit["train"]) & positions(fit["test"])
        assert positions(fit["test"]) <= positions(study)
        assert "task" not in fit["test"]
        if protocol != "within_participant":
            assert not set(fit["train"]["participant"]) & set(fit["test"]["participant"])


def test_one_seed_gives_one_result_with_any_number_of_workers(project, study_file):
    results = []
    for seed, workers in [(3, 1), (3, 2), (4, 1)]:
        compute = {"workers": workers, "cache": None}
        project.run(study={"path": str(study_file)}, seed=seed, compute=compute)
        results.append(project.table("out_of_fold.csv"))
    assert results[0].equals(results[1])
    assert not results[0].equals(results[2])


def test_a_second_run_fits_only_what_is_new(project, study_file, decoder_fits):
    project.write("conf/local/catalog.yml", COPIER)
    project.write("conf/local/parameters.yml", "synthesis: {use: poured}")
    study = {"path": str(study_file)}
    project.run(study=study)
    first, fits = project.table("scores.csv"), len(decoder_fits)
    folds_times_amounts = 3 * 2
    project.run(study=study)
    assert len(decoder_fits) == fits
    assert project.table("scores.csv").equals(first)
    assert len(project.versions("scores.csv")) == 2

    project.run(study=study, decoding={"decoders": ["random_forest", "lightgbm"]})
    assert len(decoder_fits) == fits + folds_times_amounts
    project.run(study=study, synthesis={"ratios": [3]})
    assert len(Copier.fitted_on) == 3


def test_one_catalog_entry_adds_a_generator(project, study_file):
    project.write("my_generator.py", (ROOT / "tests" / "fakes.py").read_text())
    project.write(
        "conf/local/catalog.yml",
        """
tvae.generator:
  type: gaze_kedro.datasets.GeneratorDataset
  model: sdv.single_table.TVAESynthesizer
  steps: 3
  per_task: true
mine.generator:
  type: gaze_kedro.datasets.GeneratorDataset
  model: my_generator.Copier
  settings: {jitter: 5}
ctgan.generator: {enabled: false}
""",
    )
    parameters = f"--params=study.path={study_file},compute.workers=2"
    run = project.command("run", "--pipelines=decoding", "--env=test", parameters)
    assert run.returncode == 0, run.stderr
    lineage = project.command("registry", "describe", "decoding").stdout
    for name in ("tvae", "mine"):
        assert f"{name}.synthesise_trials" in lineage
        assert name in set(project.table("scores.csv")["generator"])
        assert name in set(project.table("out_of_fold.csv")["generator"])
        assert f"+1× {name}" in project.page("decoding.html")
    assert "ctgan" not in lineage


def test_one_catalog_entry_adds_a_decoder_that_is_refitted_when_edited(project, study_file):
    source = project.write("my_models.py", (ROOT / "tests" / "fakes.py").read_text())
    entry = "{type: gaze_kedro.datasets.DecoderModelDataset, model: my_models.NearestDuration}"
    project.write("conf/local/catalog.yml", f"mine.decoder: {entry}")
    given = f"--params=study.path={study_file},synthesis.ratios=[]"
    given += ",decoding.own_features=[my_models.longest]"
    scores = []
    for choice in ("argmin", "argmax"):
        source.write_text(source.read_text().replace("argmin", choice))
        run = project.command("run", "--pipelines=decoding", "--env=test", given)
        assert run.returncode == 0, run.stderr
        scores.append(project.table("scores.csv").set_index("decoder")["balanced_accuracy"])
    assert scores[0]["mine"] > scores[1]["mine"]
    assert project.table("features.csv")["own_longest:ms"].min() > 0
    model = {"path": str(study_file), "model": str(project.versions("decoder.skops")[-1])}
    with pytest.raises(DatasetError, match=r"my_models\.longest"):
        project.run("predict", predict=model)
    project.run("predict", predict=model | {"trusted": ["my_models"]})


def test_a_score_goes_through_the_stored_tables(project):
    study = build(Recipe("wider", "between", people=9, trials=3, as_score=True))
    path = project.write("s.csv", study.rename(columns={"score": "age"}).to_csv())
    project.run(study={"path": str(path), "columns": {"score": "age"}})
    assert project.table("scores.csv")[["r", "r2", "mae"]].notna().all(axis=None)
    assert len(project.table("participants.csv").dropna(subset="predicted")) == 9
    assert "Decoding age" in project.page("decoding.html")


def test_a_path_may_start_with_a_tilde(project, study_file, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(study_file.parent))
    project.run("ingestion", study={"path": "~/study.csv"})
    assert project.table("files.csv")["file"].item() == str(study_file)


def test_local_settings_apply_under_quick(project, study_file):
    project.write("conf/local/parameters.yml", f"study:\n  path: {study_file}\n")
    project.run(env="quick")
    scores = project.table("scores.csv")
    assert set(scores["study"]) == {"study.csv"}
    assert set(scores["generator"]) == {"none"}
    assert "inception_time" not in set(scores["decoder"])
    assert json.loads(project.page("verdict.json"))["p_value"] < 0.05


def test_the_pooled_protocol_is_audited_and_never_the_headline(project, study_file):
    project.write("conf/local/catalog.yml", COPIER)
    project.run(
        study={"path": str(study_file)}, protocol="pooled", synthesis={"pooled_ratios": [5]}
    )
    scores = project.table("scores.csv").query("decoder == 'random_forest'")
    copied = scores.query("generator == 'ctgan'").set_index("labels")
    assert set(copied["protocol"]) == {"pooled"}
    assert copied.loc["shuffled", "accuracy"] > 0.8
    assert (copied["n_test_real"] + copied["n_test_synthetic"] == 88).all()
    assert copied[["accuracy_real", "accuracy_synthetic", "accuracy_sd"]].notna().all(axis=None)
    assert "for new people" in re.search('class="answer">(.*)', project.page("decoding.html"))[1]


def test_one_verdict_is_in_the_terminal_the_report_and_its_file(project, study, capsys):
    path = project.write("s.csv", study.assign(stimulus=study["task"]).to_csv(index=False))
    project.run(study={"path": str(path)}, **REAL_ONLY)
    verdict = json.loads(project.page("verdict.json"))
    assert (verdict["verdict"], verdict["confounds"]) == ("confounded", ["stimulus"])
    printed, page = capsys.readouterr().out, html.unescape(project.page("decoding.html"))
    for text in (verdict["sentence"], *verdict["cautions"]):
        assert text in printed
        assert text in page


def test_the_chosen_protocols_rows_come_before_the_verdicts(project):
    path = project.write("s.csv", build(Recipe("length", people=8)).to_csv(index=False))
    project.run(study={"path": str(path)}, **REAL_ONLY)
    whole, cut = project.table("scores.csv").to_dict("records")
    assert whole["trials"] == "whole"
    assert whole["ci_low"] > 0.7 > cut["balanced_accuracy"]
    verdict = json.loads(project.page("verdict.json"))
    assert (verdict["trials"], verdict["ci_low"]) == (cut["trials"], pytest.approx(cut["ci_low"]))
    assert "still include it" in project.page("decoding.html")


def test_blocked_tasks_get_a_caution_within_participants(project, study_file):
    project.run(study={"path": str(study_file)}, protocol="within_participant", **REAL_ONLY)
    assert "can learn the block" in project.page("decoding.html")


def test_labels_stay_text(project, study):
    labels = {"memory": "<script>", "decade": "=1+1", "people": "../x", "wealth": "$a_$ {{ 7*7 }}"}
    path = project.write("s.csv", study.assign(task=study["task"].map(labels)).to_csv(index=False))
    project.run(study={"path": str(path)}, **REAL_ONLY)
    assert "<script>" not in project.page("decoding.html")
    assert not any("<script>" in svg.read_text("utf-8") for svg in project.folder.rglob("*.svg"))
    assert "'=1+1" in set(project.table("out_of_fold.csv")["task"])
    assert not list(project.folder.parent.rglob("x"))


def test_trials_can_be_reduced_to_their_means(project, study, study_file):
    project.run(study={"path": str(study_file), "sample": "trial_means"})
    assert len(project.table("fixations.parquet")) == len(trials_of(study))
    assert (trials_of(project.table("synthetic_scanpaths.parquet"))["length"] == 1).all()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--params=protocl=pooled", "no parameter protocl. Did you mean 'protocol'?"),
        ("--params=study.colums.task=a", "no parameter study.colums. Did you mean 'columns'?"),
        ("--params=seed=one", "The parameter seed is 'one'"),
        ("--params=study.path=nowhere.csv", "nowhere.csv does not exist"),
        ("--params=study.path=text.csv", "text.csv, line 2: column 'x' holds 'left'"),
        ("--params=splits.folds=17", "needs at least 17 participants"),
        ("--env=quik", "no --env 'quik'"),
    ],
)
def test_bad_input_stops_with_one_message_before_any_training(project, option, message):
    project.write("text.csv", "participant,trial,x,y\na,1,left,2\n")
    earlier = project.write("data/08_reporting/simulated/scores.csv/1/scores.csv", "earlier")
    run = project.command("run", "--pipelines=decoding", option)
    assert run.returncode == 1
    assert message in run.stderr
    assert len([line for line in run.stderr.splitlines() if "Reading files" not in line]) == 1
    assert project.cached_only_ingestion()
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize(
    ("study", "target"),
    [({"name": "borji2014", "path": "borji2014"}, 0.26), ({"path": "taskvis/fixations.csv"}, 0.55)],
)
def test_the_forest_on_real_studies(shared_data, study, target):
    only_forest = {"decoders": [], "headline": "random_forest", "permutations": 0}
    fixations = read_fixations(shared_data / study["path"], name=study.get("name"))
    run = RunInMemory(
        fixations,
        LayeredConfigLoader(None, "quick", {"decoding": only_forest, "compute": {"cache": None}}),
        {},
    )
    assert balanced_accuracy(run["real_only_predictions"]) >= target


def test_the_verdict_is_printed_before_any_generator_or_other_decoder_is_fitted(
    project, study_file, capsys
):
    project.write(
        "conf/local/catalog.yml",
        "ctgan.generator: {enabled: false}\nscanpath.generator: {enabled: true}",
    )
    project.run(study={"path": str(study_file)}, part={"to_nodes": ["reach_verdict"]})
    assert "Verdict: The task can be decoded" in capsys.readouterr().out
    order = [node.name for node in pipelines["decoding"].nodes]
    later = map(order.index, ["scanpath.synthesise_trials", "decode_real_trials"])
    assert order.index("reach_verdict") < min(later)
