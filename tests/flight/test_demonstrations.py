from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.demonstrations.logs import GAZE, read_logs
from gaze_kedro.flight.demonstrations.pilot import ScriptedPilot
from gaze_kedro.flight.demonstrations.scripted import record_scripted_flights
from gaze_kedro.flight.learning.frames import pack_frames
from gaze_kedro.flight.rules import CONTROLS, YAW
from gaze_kedro.flight.world.physics import Flight
from gaze_kedro.flight.world.scenes import build_scene
from tests.support import INLINE


def test_the_pilot_cannot_tell_where_an_unseen_truck_is():
    scene = build_scene("seen")
    for seed, start in enumerate(scene.starts["demonstration"]):
        flight = Flight(scene, start, False, np.random.default_rng(seed))
        blind = Flight(
            scene,
            replace(start, truck_angle=start.truck_angle + 0.1),
            False,
            np.random.default_rng(0),
        )
        blind.pose = flight.pose
        controls = ScriptedPilot().decide(flight).controls
        assert controls[YAW] > 0
        np.testing.assert_array_equal(controls, ScriptedPilot().decide(blind).controls)


def test_scripted_gaze_is_labelled_and_has_fixations_saccades_and_dropouts(scripted_folder):
    rows = read_logs(scripted_folder)
    assert rows["flight"].nunique() == 4
    assert set(rows["gaze_source"]) == {"scripted"}
    assert 0.01 < rows["gaze_x"].isna().mean() < 0.15
    jumps = rows["gaze_x"].diff().abs().dropna()
    assert jumps.median() < 0.04 < 0.1 < jumps.quantile(0.95)
    assert rows.loc[rows["pitch"] < 0.11].query("yaw > 0.45")["gaze_x"].median() > 0.65


def test_an_interrupted_recording_resumes_with_the_same_flights(tmp_path, scripted_folder):
    folder = record_scripted_flights(2, 0, tmp_path, INLINE)
    (folder / "flight_001").rename(folder / ".unfinished")
    assert read_logs(record_scripted_flights(2, 0, tmp_path, INLINE))["flight"].nunique() == 2
    log = "flight_001/log.csv"
    assert (folder / log).read_text() == (scripted_folder / log).read_text()


def test_other_recorders_quirks_give_the_same_rows(recording):
    clean, log = read_logs(recording), pd.read_csv(recording / "log.csv")
    log["rgb_addr"] = "C:\\Users\\pilot\\" + log["rgb_addr"].str.replace("/", "\\")
    log[log.columns[::-1]].add_prefix(" ").to_csv(recording / "log.csv", index=False)
    pd.testing.assert_frame_equal(read_logs(recording), clean)


def test_frames_are_read_back_by_index_at_any_recorded_size(recording, tmp_path):
    Image.new("RGBA", (704, 480), (9, 8, 7)).save(recording / "rgb" / "rgb_5.png")
    data = pack_frames(read_logs(recording), 224, tmp_path)
    wide, plain = data.frames(np.array([5, 2]))
    assert (wide == (9, 8, 7)).all()
    assert (plain == np.asarray(Image.open(recording / "rgb" / "rgb_2.png"))).all()
    assert list(data.labels) == [*CONTROLS, *GAZE, "flight"]


def set_cell(column, value):
    def damage(folder):
        log = pd.read_csv(folder / "log.csv")
        log.loc[3, column] = value
        log.to_csv(folder / "log.csv", index=False)

    return damage


def cut_log(lines, extra):
    def damage(folder):
        rows = (folder / "log.csv").read_text().splitlines(keepends=True)
        (folder / "log.csv").write_text("".join(rows[:lines]) + rows[lines][:extra])

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "rgb/rgb_3.png").unlink(), "row 5: the frame rgb/rgb_3.png is"),
        (lambda folder: (folder / "rgb/rgb_3.png").write_bytes(b"\x89PNG"), "row 5: .* damaged"),
        (set_cell("act_yaw", 1.5), "row 5: act_yaw is 1.5, outside"),
        (set_cell("act_roll", np.nan), "row 5: the row is cut short"),
        (set_cell("gaze_x", 352), "row 5: the gaze is 352"),
        (cut_log(4, 30), "line 5: the file is cut short"),
        (cut_log(5, 0), "row 5: the log ends here"),
    ],
)
def test_a_broken_recording_is_named_with_its_row(recording, tmp_path, damage, message):
    damage(recording)
    with pytest.raises(InputError, match=f"log.csv, {message}"):
        pack_frames(read_logs(recording.parent), 56, tmp_path / "frames")
    assert not list(tmp_path.glob("frames/*"))
