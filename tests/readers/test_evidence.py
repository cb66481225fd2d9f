"""What is decided from a study's content, how it is overridden, and where reading stops."""

import io
import json

import h5py
import numpy as np
import pandas as pd
import pytest

from gaze_kedro.common.errors import InputError
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from tests.support import read

TIME = np.arange(0, 1200, 10)
SAMPLES = pd.DataFrame(
    {"time": TIME, "x": 200.0 + TIME // 400 * 300, "y": 300.0 + TIME // 800 * 200}
)
PLACES = [[200, 300], [500, 300], [800, 500]]


def places(table):
    return table[["x", "y"]].round(3).to_numpy().tolist()


def notes(table):
    return " ".join(StudyInfo.of(table).notes)


@pytest.fixture
def read_rows(saved):
    return lambda table, name="s.csv", **options: read(
        saved(table.to_csv(index=False), name), **options
    )


@pytest.mark.parametrize("clock", ["onset", "start", "t", "DeviceTime"])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_samples_are_known_by_their_content_whatever_the_clock_is_called(read_rows, clock, scale):
    table = read_rows(SAMPLES.assign(time=TIME * scale).rename(columns={"time": clock}))
    assert places(table) == PLACES
    assert (
        f"read as samples (tidy table): participant from the file's name, time from {clock}"
        in notes(table)
    )


def test_fixations_are_known_by_their_content_although_the_clock_is_called_time(study, read_rows):
    table = read_rows(study.drop(columns="duration").rename(columns={"onset": "time"}))
    assert list(table["onset"]) == list(study["onset"])


def test_samples_with_event_labels_give_the_trackers_fixations(read_rows):
    table = read_rows(SAMPLES.assign(anything=np.where(TIME % 400 < 300, "Fixation", "Saccade")))
    assert list(table["duration"]) == [300] * 3


def test_a_clock_that_counts_samples_needs_their_rate(read_rows):
    counted = SAMPLES.assign(time=range(len(TIME)))
    with pytest.raises(InputError, match=r"steps by 1.*study\.sampling_hz"):
        read_rows(counted)
    assert read_rows(counted, sampling_hz=100)["duration"].sum() == pytest.approx(1200, abs=30)


def test_a_rate_below_10_hz_is_refused(read_rows):
    with pytest.raises(InputError, match="5 Hz is too slow"):
        read_rows(SAMPLES.assign(time=TIME * 20))


def test_each_choice_can_be_overridden_or_switched_off(read_rows):
    assert len(read_rows(SAMPLES, rows="fixations", units={"time": "ms"})) == len(SAMPLES)
    assert "task" not in read_rows(SAMPLES.assign(condition="a"), columns={"task": None})
    assert len(read_rows(SAMPLES, lost_values=[200])) == 2
    coded = pd.DataFrame({"x": [10, 9999], "y": [20, 9999]})
    assert (len(read_rows(coded)), len(read_rows(coded, lost_values=None))) == (1, 2)
    screen = {"width_px": 2000, "height_px": 1000}
    assert places(read_rows(SAMPLES, origin="centre", units={"position": "px"}, screen=screen))[
        0
    ] == [1200, 200]


def test_a_cues_validity_and_a_rating_of_confidence_are_not_the_trackers(study, read_rows):
    odd = study["trial"].astype(int) % 2
    assert len(read_rows(study.assign(validity=odd, confidence=odd / 2))) == len(study)
    assert len(read_rows(study.assign(valid=study.index % 4 > 0))) == (study.index % 4 > 0).sum()


def test_na_is_a_label_among_other_codes_and_a_blank_among_words(read_rows):
    rows = pd.DataFrame({"trial": [1, 2], "x": 10, "y": 20})
    assert list(read_rows(rows.assign(task=["PA", "NA"]))["task"]) == ["PA", "NA"]
    assert read_rows(rows.assign(task=["read", "NA"]))["task"].isna().tolist() == [False, True]


def test_files_that_may_be_one_persons_stop_the_run(saved, tmp_path):
    for name in ("P01_read", "P01_search", "P02_read"):
        saved("x,y\n10,20\n", f"{name}.csv")
    with pytest.raises(InputError, match="'P01_read' and 'P01_search' may be one person"):
        read(tmp_path)
    assert read(tmp_path, pattern="<participant>_*")["participant"].nunique() == 2


def test_trial_numbers_that_come_round_again_stop_the_run(study, read_rows):
    rows = study.assign(trial=study["trial"].astype(int) % 6).drop(
        columns=["onset", "task", "stimulus"]
    )
    with pytest.raises(InputError, match="comes round again"):
        read_rows(rows)


def test_files_that_disagree_on_a_role_or_a_unit_stop_the_run(saved, tmp_path):
    saved("participant,condition,x,y,duration\na,u,10,20,250\n", "a.csv")
    saved("participant,condition,task,x,y,duration\nb,u,v,10,20,250\n", "b.csv")
    with pytest.raises(InputError, match=r"Choose one with study\.columns\.task"):
        read(tmp_path)
    saved("participant,condition,x,y,duration\nb,u,10,20,0.25\n", "b.csv")
    with pytest.raises(InputError, match="'duration' seems to be in one unit in"):
        read(tmp_path)


def test_one_message_names_all_that_is_needed(saved, tmp_path):
    saved("trial,h,v\n1,10,20\n", "a.csv")
    saved("", "b.csv")
    with pytest.raises(InputError, match=r"b\.csv is empty.*no 'goal' and no 'x' and no 'y'"):
        read(tmp_path, columns={"task": "goal"})


def test_pygaze_messages_give_trials_and_labels(saved):
    header = "TimeStamp Event GazePointXLeft GazePointYLeft ValidityLeft PupilValidityLeft"
    lines = ["pygaze initiation report start", header.replace(" ", "\t")]
    for start, task in ((0, "read"), (2000, "search")):
        lines += [f"{start}\tstart_trial"]
        lines += [f"{start + t}\t\t{x}\t{y}\t1\t1" for t, x, y in SAMPLES.to_numpy()]
        lines += [f"{start + 1200}\tvar goal {task}", f"{start + 1201}\tstop_trial"]
    table = read(saved("\n".join(lines) + "\n", "s.tsv"), columns={"task": "goal"})
    assert places(table) == PLACES * 2
    assert list(trials_of(table)["task"]) == ["read", "search"]


def test_e_prime_counts_0_as_valid_and_4_as_lost(saved):
    rows = SAMPLES.set_axis(["TETTime", "XGazePosRightEye", "YGazePosRightEye"], axis=1) / [
        1,
        1e3,
        1e3,
    ]
    rows = rows.assign(Subject=7, TrialId=1, ValidityRightEye=np.where(TIME < 400, 4, 0))
    assert places(read(saved(rows.to_csv(sep="\t", index=False), "s.gazedata"))) == [
        [0.5, 0.3],
        [0.8, 0.5],
    ]


def test_tittas_messages_are_read_from_beside_its_samples(saved, tmp_path):
    point = "left_gaze_point_on_display_area"
    rows = SAMPLES.set_axis(["system_time_stamp", f"{point}_x", f"{point}_y"], axis=1) * [
        1e3,
        1e-3,
        1e-3,
    ]
    saved(rows.to_csv(sep="\t", index=False), "s.tsv")
    saved("system_time_stamp\tmsg\n400000\tonset_cat.jpg\n1190000\toffset_cat.jpg\n", "s_msg.tsv")
    assert read(tmp_path)["stimulus"].tolist() == ["cat.jpg"] * 2


def test_an_smi_message_does_not_break_a_fixation(saved):
    rows = [
        f"{1000 * t:.0f}\tSMP\t1\t{x}\t{y}\t{'Fixation' if t % 400 else 'Saccade'}"
        for t, x, y in SAMPLES.to_numpy()
    ]
    rows.insert(20, "200000\tMSG\t1\t# Message: tone")
    header = "## Subject:\tP7\nTime\tType\tTrial\tL POR X [px]\tL POR Y [px]\tL Event Info\n"
    table = read(saved(header + "\n".join(rows) + "\n", "s.txt"))
    assert (places(table), table["participant"][0]) == (PLACES, "P7")


def test_iohub_hdf5_has_its_origin_in_the_centre_and_its_status_per_eye(saved):
    gaze = {f"{eye}_gaze_{axis}": SAMPLES[axis] for eye in ("left", "right") for axis in "xy"}
    samples = pd.DataFrame({"time": TIME / 1000, "status": np.where(TIME < 400, 22, 20)} | gaze)
    messages = np.array([(0.0, b"TRIAL_START")], [("time", "f8"), ("text", "S20")])
    with h5py.File(content := io.BytesIO(), "w") as file:
        file["data_collection/events/eyetracker/BinocularEyeSampleEvent"] = samples.to_records(
            index=False
        )
        file["data_collection/events/experiment/MessageEvent"] = messages
    table = read(saved(content.getvalue(), "s.hdf5"), screen={"width_px": 2000, "height_px": 1200})
    assert places(table) == [[1500, 300], [1800, 100]]


def test_jspsych_json_is_read_by_dispersion(saved):
    points = SAMPLES[::4].rename(columns={"time": "t"}).to_dict("records")
    trials = [
        {"trial_index": 0, "subject": "a"},
        {"trial_index": 1, "subject": "a", "webgazer_data": points},
    ]
    table = read(saved(json.dumps(trials), "s.json"))
    assert places(table) == PLACES
    assert "I-DT" in notes(table)


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("gear", 60),
        ("zstring", 9702),
        ("wynn", 24_239),
        ("gazere", 288),
        ("coutrot", 530),
        ("sbsat", 379),
    ],
)
def test_real_studies_are_read_with_default_settings(shared_data, name, trials):
    table = read(shared_data / "studies" / f"{name}.parquet")
    assert len(trials_of(table)) == trials
    assert 150 < table["duration"].median() < 400


def test_saccades_and_samples_beside_fixations_are_the_same_recording(saved, tmp_path):
    saved("onset,x,y,duration\n0,10,20,200\n", "ann_fixations.csv")
    saved("onset,x,y,duration\n200,15,25,30\n", "ann_saccades.csv")
    saved(SAMPLES.to_csv(index=False), "ann_samples.csv")
    assert places(read(tmp_path)) == [[10, 20]]


@pytest.mark.parametrize("duration", [10, 0.01, 9 + TIME % 20 / 10, 400])
def test_samples_with_a_duration_column_are_still_samples(read_rows, duration):
    assert places(read_rows(SAMPLES.assign(duration=duration))) == PLACES


def test_noisy_gaze_on_a_slow_even_clock_is_not_taken_for_fixations(study, read_rows):
    with pytest.raises(InputError, match="4 Hz is too slow"):
        read_rows(study[["x", "y"]].assign(time=250 * study.index))


def test_one_person_is_one_participant_however_the_id_is_written(read_rows):
    rows = pd.DataFrame({"trial": [1, 2], "x": 10, "y": 20})
    assert read_rows(rows.assign(subject=["007", "7"]))["participant"].nunique() == 1
    sessions = rows.assign(subject=["P1_day1", "P1_day2"])
    with pytest.raises(InputError, match="look like one person's sessions"):
        read_rows(sessions)
    assert read_rows(sessions, columns={"participant": "subject"})["participant"].nunique() == 2


def test_a_run_that_counts_passes_within_trials_does_not_split_them(study, read_rows):
    assert len(trials_of(read_rows(study.assign(run=study.index % 3)))) == len(trials_of(study))
