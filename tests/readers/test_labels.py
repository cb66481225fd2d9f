import pytest
from PIL import Image

from gaze_kedro.common.errors import InputError
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scoring.crossval import real_rounds
from tests.support import read

ROWS = "trial,stimulus,x,y\n1,cat,10,20\n2,dog,30,40\n"


def labels(table):
    return trials_of(table)[["participant", "task"]].to_numpy().tolist()


def test_file_and_folder_names_give_labels(saved, tmp_path):
    saved(ROWS, "p_01/read-v2.csv")
    saved(ROWS, "p_01/Search-v1.csv")
    with pytest.raises(InputError, match=r"study\.trials_per_file"):
        read(tmp_path, pattern="<participant>/<task>-*")
    table = read(tmp_path, pattern="<participant>/<task>-*", trials_per_file=True)
    assert labels(table) == [["p_01", "Search"]] * 2 + [["p_01", "read"]] * 2
    with pytest.raises(InputError, match=r"Search-v1\.csv: the name does not fit"):
        read(tmp_path, pattern="<participant>+<task>")


@pytest.mark.parametrize(
    ("design", "tasks"),
    [
        ("Subject;Trial;Condition\n7;1;read\n7;2;search\n", ["read", "search"]),
        ("participant,task\n007,read\n008,search\n", ["read", "read"]),
        ("stimulus,task\nCAT,read\ndog,search\n", ["read", "search"]),
        ("file,task\n007.csv,search\n", ["search", "search"]),
    ],
)
def test_a_design_table_gives_labels(saved, tmp_path, design, tasks):
    saved(ROWS, "007.csv")
    table = read(tmp_path, design=str(saved(design, "design.csv")))
    assert labels(table) == [["007", task] for task in tasks]


def test_a_design_table_that_contradicts_itself_or_misses_trials_is_explained(saved):
    path = saved(ROWS, "007.csv")
    with pytest.raises(InputError, match=r"design\.csv, line 3: an earlier row"):
        read(path, design=str(saved("trial,task\n1,a\n1,b\n", "design.csv")))
    table = read(path, design=str(saved("trial,task\n1,a\n", "design.csv")))
    with pytest.raises(InputError, match="have no task: '007/2'"):
        make_folds(table, "within_participant", SplitOptions(), 0)
    kept = read(path, design=str(path.with_name("design.csv")), clean={"unlabelled": True})
    assert labels(kept) == [["007", "a"]]


def test_several_columns_can_name_a_trial(saved):
    table = read(
        saved("block,trial,x,y\n1,1,10,20\n2,1,30,40\n"), columns={"trial": ["block", "trial"]}
    )
    assert list(table["trial"]) == ["1-1", "2-1"]


@pytest.mark.parametrize("protocol", ["within_participant", "pooled"])
def test_windows_of_one_recording_stay_on_one_side(study, study_file, protocol):
    table = read(study_file, window_seconds=2)
    assert len(trials_of(table)) == 4 * len(trials_of(study))
    assert (
        table.groupby(["participant", "trial"])["onset"].agg(lambda t: t.max() - t.min()) < 2000
    ).all()
    splits = iter_splits(table, make_folds(table, protocol, SplitOptions(), 0))
    for each in real_rounds(splits, 2, 0):
        train, test = (
            set(part["participant"] + " " + part["recording"])
            for part in (each.train[0], each.test)
        )
        assert test
        assert not train & test


def test_unlabelled_recordings_are_ingested_and_decoding_says_what_to_do(project, study):
    path = project.write("s.csv", study.rename(columns={"task": "goal"}).to_csv(index=False))
    project.run("ingestion", study={"path": str(path)})
    assert "no task labels" in project.page("quality.html")
    with pytest.raises(
        InputError, match=r"study\.columns\.task.*study\.design.*Candidate columns: 'goal'"
    ):
        project.run(study={"path": str(path)})


def test_the_quality_report_names_design_problems(project, study):
    lone = study["task"].mask(study["participant"] == "simulated-01", "<b>rest")
    path = project.write("s.csv", study.assign(task=lone).to_csv(index=False))
    before = path.read_bytes()
    project.run("ingestion", study={"path": str(path)})
    assert "Only one participant has the task &#39;&lt;b&gt;rest&#39;" in project.page(
        "quality.html"
    )
    assert path.read_bytes() == before


def test_stimuli_are_drawn_under_the_scanpaths(project, study_file, tmp_path):
    Image.new("RGB", (1280, 960), "teal").save(tmp_path / "Image-01.png")
    project.run(study={"path": str(study_file), "stimuli": str(tmp_path)}, synthesis={"ratios": []})
    [figure] = project.folder.rglob("example_scanpaths.svg")
    assert figure.read_text("utf-8").count("<image") == 4
