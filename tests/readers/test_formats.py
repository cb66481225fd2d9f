import gzip
import json

import pytest

from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import read_files, read_study
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from tests.support import read


def values(table, *columns):
    return table[list(columns)].round(3).to_numpy().tolist()


@pytest.mark.parametrize(("unit", "scale"), [(" [ms]", 1), ("", 1), ("", 1000), (" [μs]", 1000)])
def test_tobii_pro_lab(saved, unit, scale):
    header = (
        f"Recording timestamp{unit}|Sensor|Participant name|Presented Stimulus name|"
        "Eye movement type|"
        "Eye movement type index|Gaze event duration|Fixation point X (MCSnorm)|Fixation point X|"
        "Fixation point Y|Pupil diameter right"
    )
    rows = [
        "Eye Tracker|Ann|cat|Fixation|1|100|0,10|100|200|3,000",
        "Mouse|Ann|cat|Fixation|1|100|0,10|100|200|",
        "Eye Tracker|Ann|cat|Fixation|1|100|0,10|100|200|4,000",
        "Eye Tracker|Ann|cat|EyesNotFound|1|10||||",
        "Eye Tracker|Ann||Fixation|2|80|0,20|150|250|3,000",
        "Eye Tracker|Ann|cat|Fixation|3|90|0,30|300|400|5,000",
    ]
    text = "\n".join([header, *(f"{i * 10 * scale}|{row}" for i, row in enumerate(rows))])
    table = read(saved(text.replace("|", "\t") + "\n", "export.tsv"))
    assert values(table.fillna(""), "trial", "stimulus", "onset", "x", "duration", "pupil") == [
        ["1", "cat", 0, 100, 100, 3.5],
        ["2", "", 40, 150, 80, 3],
        ["3", "cat", 50, 300, 90, 5],
    ]
    assert "Left out: 1 lost samples." in StudyInfo.of(table).notes


def test_tobii_studio_with_a_preamble(saved):
    text = (
        "Data properties:\n\nSubject: P9\nRecording: Rec 1\n\n"
        "FixationIndex\tTimestamp\tFixationDuration\tMappedFixationPointX\tMappedFixationPointY\t\n"
        "1\t100\t250\t10\t20\t\n2\t360\t200\t30\t40\t\n"
    )
    table = read(saved(text, "export.tsv"))
    assert values(table, "participant", "onset", "x", "duration") == [
        ["P9", 100, 10, 250],
        ["P9", 360, 30, 200],
    ]


@pytest.mark.parametrize("separator", [",", "\t"])
def test_smi_events(saved, separator):
    text = (
        "[BeGaze]\nSubject:\tS3\n\nTable Header for Fixations:\n"
        "Event Type,Trial,Number,Start,End,Duration,Location X,Location Y\n\n"
        "Table Header for Blinks:\nEvent Type,Trial,Number,Start,End,Duration\n\n"
        "UserEvent,1,1,900000,# Message: cat.jpg\nFixation L,1,1,1000000,1200000,200000,1.5,2.5\n"
        "Fixation R,1,1,1000000,1250000,250000,10.5,20.5\nBlink R,1,1,1300000,1400000,100000\n"
    )
    table = read(saved(text.replace(",", separator), "events.txt"))
    assert table.to_numpy().tolist() == [["S3", "1", "cat.jpg", 1000, 10.5, 20.5, 250]]


def test_smi_event_statistics(saved):
    text = (
        "Trial,Stimulus,Participant,Category,Eye L/R,Event Start Trial Time [ms],"
        "Event Duration [ms],Fixation Position X [px],Fixation Position Y [px]\n"
        "Trial001,a.jpg,P1,Fixation,Right,0,200,10,20\nTrial001,a.jpg,P1,Saccade,Right,200,30,-,-\n"
        "Trial001,a.jpg,P1,Fixation,Left,0,210,11,21\n"
    )
    assert values(read(saved(text)), "participant", "x", "duration") == [["P1", 10, 200]]


def test_a_pupil_core_export_gives_its_surface_fixations_from_the_top_left(saved, tmp_path):
    for name in ("ann", "ben"):
        saved("key,value\n", f"{name}/export_info.csv")
        saved(
            "id,start_timestamp,duration,norm_pos_x,norm_pos_y\n1,5,100,0.5,0.5\n",
            f"{name}/fixations.csv",
        )
        saved(
            "world_index,fixation_id,start_timestamp,duration,norm_pos_x,norm_pos_y,on_surf\n"
            "1,1,5.0,200,0.25,0.75,True\n2,1,5.0,200,0.25,0.75,True\n3,2,5.4,150,1.2,0.5,False\n",
            f"{name}/surfaces/fixations_on_surface_screen.csv",
        )
    study = read_study(StudyOptions(path=str(tmp_path)))
    assert values(study.fixations, "onset", "x", "y", "duration") == [[5000, 0.25, 0.25, 200]] * 2
    assert study.fixations["participant"].nunique() == 2
    assert study.files["format"].value_counts().to_dict() == {"passed over": 4, "Pupil Core": 2}


def test_pupil_cloud_recordings_of_one_wearer_are_one_participant(saved, tmp_path):
    saved("section id,recording id,wearer name\ns1,r1,Ann\ns2,r2,Ann\n", "sections.csv")
    saved(
        "section id,recording id,start timestamp [ns],duration [ms],"
        "fixation x [px],fixation y [px]\n"
        "s1,r1,1700000000000000000,200,10,20\ns2,r2,1700000001500000000,300,30,40\n",
        "fixations.csv",
    )
    table = read(tmp_path)
    assert values(table, "participant", "trial", "y") == [["Ann", "s1", 20], ["Ann", "s2", 40]]
    assert table["onset"].diff().iloc[1] == 1500


def test_gazepoint_all_gaze_and_fixation_files_agree(saved, tmp_path):
    header = (
        "MEDIA_ID,MEDIA_NAME,TIME(2020/01/01 10:00:00.000),FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,FPOGV,\n"
    )
    whole = ["0,cat,0.3,0.21,0.41,0.1,0.2,1,1,\n", "0,cat,0.7,0.6,0.7,0.4,0.3,2,1,\n"]
    growing = [
        "0,cat,0.2,0.2,0.4,0.1,0.1,1,1,\n",
        whole[0],
        "0,cat,0.35,0,0,0.1,0.2,1,0,\n",
        whole[1],
    ]
    from_gaze = read(saved(header + "".join(growing), "User 1_all_gaze.csv"))
    assert values(from_gaze, "participant", "onset", "x", "duration") == [
        ["User 1", 100, 0.21, 200],
        ["User 1", 400, 0.6, 300],
    ]
    saved(header + "".join(whole), "User 1_fixations.csv")
    assert read(tmp_path).equals(from_gaze)


@pytest.fixture
def bids(saved, tmp_path):
    stem = "sub-01/beh/sub-01_task-search"
    columns = ["timestamp", "x_coordinate", "y_coordinate"]
    saved(
        json.dumps({"SamplingFrequency": 100, "StartTime": 0, "Columns": columns}),
        "task-search_physio.json",
    )
    saved("participant_id\tage\nsub-01\t30\n", "participants.tsv")
    saved("onset\tduration\ttrial_type\n0\t0.8\teasy\n1.2\t0.8\thard\n", f"{stem}_events.tsv")
    for number, eye in enumerate(("left", "right"), 1):
        rows = "".join(
            f"{5000 + t}\t{100 + t // 400 * 100}\t{number * 100}\n" for t in range(0, 2000, 10)
        )
        saved(gzip.compress(rows.encode()), f"{stem}_recording-eye{number}_physio.tsv.gz")
        saved(json.dumps({"RecordedEye": eye}), f"{stem}_recording-eye{number}_physio.json")
    return lambda name, content: saved(content, f"{stem}_{name}")


def test_bids_trials_come_from_events_and_sidecars_are_inherited(bids, tmp_path):
    table = read(tmp_path, columns={"task": "trial_type"})
    assert values(table, "participant", "task", "x", "y") == [
        ["01", task, x, 200]
        for task, x in (("easy", 100), ("easy", 200), ("hard", 400), ("hard", 500))
    ]
    assert set(read(tmp_path)["task"]) == {"search"}
    assert set(read(tmp_path, eye="left")["y"]) == {100}


def test_a_sidecar_that_is_added_or_edited_outdates_the_cached_study(
    bids, tmp_path_factory, tmp_path
):
    compute = ComputeOptions(cache=str(tmp_path_factory.mktemp("cache")))

    def first_height():
        return read_files(StudyOptions(path=str(tmp_path)), compute=compute).samples["y"].iloc[0]

    assert first_height() == 200
    for height in (600, 700):
        screen = {"ScreenOrigin": ["bottom", "left"], "ScreenResolution": [800, height]}
        bids("events.json", json.dumps({"StimulusPresentation": screen}))
        assert first_height() == height - 200


def test_bids_uses_the_trackers_fixations_and_the_screens_origin(bids, tmp_path):
    screen = {"ScreenOrigin": ["bottom", "left"], "ScreenResolution": [800, 600]}
    bids("events.json", json.dumps({"StimulusPresentation": screen}))
    sidecar = {"Columns": ["onset", "duration", "trial_type"], "OnsetSource": "timestamp"}
    bids("recording-eye2_physioevents.json", json.dumps(sidecar))
    bids(
        "recording-eye2_physioevents.tsv.gz",
        gzip.compress(b"5100\t0.15\tfixation\n5250\t0.1\tblink\n"),
    )
    assert values(read(tmp_path), "onset", "y", "duration") == [[5100, 400, 150]]


@pytest.mark.parametrize(
    ("name", "fixations", "milliseconds", "trials"),
    [
        ("eyelink_asc/mono500.asc.gz", 12, 3418, 4),
        ("eyelink_asc/bino500.asc.gz", 9, 3240, 4),
        ("eyelink_asc/monoRemote250.asc.gz", 4, 20_484, 4),
        ("eyelink_asc/reading_binocular.asc.gz", 593, 153_840, 3),
        ("eyelink_dataviewer/FixData_v1_N15.xls", 10_916, None, 1050),
        ("tobii/prolab_export.tsv", 40, None, 2),
        ("tobii/studio_fixations.tsv", 1482, None, 1),
        ("smi/begaze_events.txt", 5272, None, 1),
        ("pupil_labs/core_fixations.csv", 36, None, 1),
        ("pupil_labs/cloud_surface_fixations.csv", 25, None, 2),
        ("gazepoint/User 1_fixations.csv", 48, None, 1),
    ],
)
def test_real_exports_through_the_pipeline(
    project, shared_data, name, fixations, milliseconds, trials
):
    columns = {"trial": "Target"} if "dataviewer" in name else {}
    project.run(
        "ingestion", study={"path": str(shared_data / "trackers" / name), "columns": columns}
    )
    table = project.table("fixations.parquet")
    assert (len(table), len(trials_of(table))) == (fixations, trials)
    assert (
        table["duration"].sum() == milliseconds
        if milliseconds
        else 80 < table["duration"].median() < 500
    )
    assert ("16 fixations off the surface" in project.page("quality.html")) == ("cloud" in name)


def test_the_real_bids_example_is_read_at_10_hz(shared_data):
    study = read_study(StudyOptions(path=str(shared_data / "trackers" / "bids")))
    assert study.files["rows_in"].sum() == 51
    assert len(study.fixations) == 3
