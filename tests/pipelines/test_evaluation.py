import pytest

from gaze_kedro.common.errors import InputError

CATALOG = """
ctgan.generator: {enabled: false}
scanpath.generator: {enabled: true}
shuffler.generator:
  type: gaze_kedro.datasets.GeneratorDataset
  model: tests.fakes.Copier
  settings: {shuffle_rows: true}
"""


def test_every_generator_is_judged_on_a_study_of_one_observer(project, study):
    project.write("conf/local/catalog.yml", CATALOG)
    path = project.write("one.csv", study[study["participant"] == "simulated-01"].to_csv())
    project.run("evaluation", study={"path": str(path)}, protocol="within_participant")
    fidelity = project.table("fidelity.csv").set_index("generator")
    assert list(fidelity.index) == ["scanpath", "shuffler", "population", "held_out_real"]
    assert fidelity["membership_auc"].isna().all()
    assert (
        fidelity[["ks", "saccade_ks", "lag1_error", "detector_auc", "copied_share"]]
        .notna()
        .all(axis=None)
    )
    assert fidelity.loc["scanpath", "saccade_ks"] > fidelity.loc["shuffler", "saccade_ks"] + 0.1
    assert "shuffler: its rows do not move like scanpaths" in project.page("fidelity.html")


def test_the_pooled_protocol_is_refused_before_any_training(project):
    with pytest.raises(InputError, match="holds none out"):
        project.run("evaluation", protocol="pooled")
    assert project.cached_only_ingestion()
