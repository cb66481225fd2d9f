"""The recorder, in a real window on a virtual screen."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

from gaze_kedro.flight.demonstrations.logs import read_logs
from gaze_kedro.flight.recorder.gaze import NoGaze, align
from gaze_kedro.flight.recorder.sticks import gamepad_sticks
from gaze_kedro.flight.recorder.window import Recorder
from gaze_kedro.flight.simulator import ForestSimulator
from tests.support import read

NEAR_THE_TRUCK = """
import numpy as np
from gaze_kedro.flight.simulator import ForestSimulator
from gaze_kedro.flight.rules import Pose

class Near(ForestSimulator):
    def _begin(self, starts, index, moving):
        super()._begin(starts, index, moving)
        truck = Pose(self.flight.truck, self.flight.truck_heading)
        self.flight.pose = Pose(np.append(truck.position[:2] - 8 * truck.axes[1], 3), truck.heading)
"""
LOOPBACK_ONLY = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
[lab]
KnownPeers = {127.0.0.1}
"""
TRACKER = """
import time, pylsl
outlet = pylsl.StreamOutlet(pylsl.StreamInfo("test tracker", "gaze", 3, 100, "float32", "test"))
for _ in range(20000):
    outlet.push_sample([1.0, 0.5, 0.75])
    time.sleep(0.01)
"""


@pytest.fixture
def started():
    processes = []

    def start(*command, **options):
        processes.append(subprocess.Popen(command, text=True, **options))
        return processes[-1]

    yield start
    for process in reversed(processes):
        process.terminate()
        process.communicate(timeout=30)


@pytest.fixture
def screen(started, monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    options = ("-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x800x24")
    display = started("Xvfb", *options, stdout=subprocess.PIPE).stdout.readline().strip()
    monkeypatch.setenv("DISPLAY", f":{display}")
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    monkeypatch.setenv("SDL_VIDEO_X11_WMCLASS", "recorder")


def xdotool(*arguments):
    return subprocess.run(
        ["xdotool", *arguments], capture_output=True, text=True, timeout=60, check=True
    ).stdout


def record(project, started, *options):
    """Fly with the keyboard until one flight is kept, and leave the recorder running."""
    project.write("near.py", NEAR_THE_TRUCK)
    project.write("conf/local/catalog.yml", "simulator: {model: near.Near}")
    recorder = started(
        sys.executable, "-m", "kedro", "record", "mine", *options, stdout=subprocess.PIPE
    )
    # SDL may replace the window that it opened first.
    for _ in range(5):
        window = xdotool("search", "--sync", "--onlyvisible", "--class", "recorder").split()[0]
        with suppress(subprocess.CalledProcessError):
            xdotool("windowfocus", "--sync", window, "mousemove", "--window", window, "168", "504")
            break
    for _ in range(120):
        xdotool("keyup", "Up", "keydown", "Up", "key", "space")
        time.sleep(0.5)
        if list(project.folder.glob("mine/flight_*")):
            return recorder
    pytest.fail("no flight was kept")


def test_a_killed_recording_keeps_its_flights_and_they_train_a_policy(
    screen, started, project, encoder_file, monkeypatch
):
    recorder = record(project, started, "--gaze", "mouse")
    xdotool("key", "space", "sleep", "0.4")
    recorder.kill()
    rows = read_logs(project.folder / "mine")
    assert rows["flight"].nunique() == 1
    assert rows["pitch"].max() > 0.4
    np.testing.assert_allclose(rows[["gaze_x", "gaze_y"]].median(), [0.25, 0.75], atol=0.01)

    gril = {
        "encoder_weights": encoder_file,
        "demonstrations": {"path": "mine"},
        "methods": ["gril"],
    }
    monkeypatch.setattr("gaze_kedro.flight.rules.TIME_LIMIT_SECONDS", 2)
    project.run("gril", gril=gril | {"flights": {"scenes": ["seen"], "tasks": ["stationary"]}})
    assert set(project.table("flights.csv")["gaze"]) == {"mouse"}
    assert "MOUSE POINTER, NOT GAZE" in project.page("flight.html")


def test_gaze_comes_from_an_lsl_stream(screen, started, project, monkeypatch):
    monkeypatch.setenv("LSLAPICFG", os.fspath(project.write("lsl_api.cfg", LOOPBACK_ONLY)))
    started(sys.executable, "-c", TRACKER)
    options = ("--gaze", "lsl", "--channels", "1", "2", "--from-bottom", "--flights", "1")
    assert "1 flight(s) added" in record(project, started, *options).communicate(timeout=60)[0]
    rows = read_logs(project.folder / "mine")
    assert set(rows["gaze_source"]) == {"eye tracker"}
    # The 672 px window is centred, so a quarter down the 800 px screen is 136 px into it.
    np.testing.assert_allclose(rows[["gaze_x", "gaze_y"]].median(), [0.5, 136 / 672], atol=0.01)
    [file] = project.folder.glob("mine/*/gaze_samples.csv")
    assert len(file.read_text().splitlines()) > 3 * len(rows)
    fixations = read(project.folder / "mine", files="gaze_samples.csv")
    np.testing.assert_allclose(fixations[["x", "y"]].mean(), [336, 136], atol=2)


def test_no_flight_starts_while_no_gaze_falls_in_the_window(screen, tmp_path, monkeypatch):
    blind, simulator = NoGaze(), ForestSimulator()
    blind.gives_gaze = True
    presses = [pygame.K_SPACE] * 5 + [pygame.K_ESCAPE]
    keys = ([pygame.event.Event(pygame.KEYDOWN, key=key)] for key in presses)
    monkeypatch.setattr(pygame.event, "get", lambda: next(keys))
    monkeypatch.setattr(simulator, "step", None)
    assert Recorder(simulator, blind, tmp_path / "mine").run(1, 0) == 0
    assert not (tmp_path / "mine").exists()


def test_gaze_is_aligned_by_its_timestamps_not_by_arrival():
    samples = np.array(
        [
            [0.25, 0.9, 0.9],
            [0.01, 0.1, 0.2],
            [0.09, 0.3, 0.4],
            [0.15, 1.5, 0.5],
            [0.16, np.nan, 0],
            [-1, 0, 0],
        ]
    )
    np.testing.assert_allclose(
        align(samples, np.arange(4) / 10), [[0.2, 0.3], [-1, -1], [0.9, 0.9]]
    )


def test_a_gamepad_has_the_usual_drone_layout():
    left_right_and_up, right_forward_and_resting = [32767, -16384], [300, -32768]
    pad = SimpleNamespace(get_axis=[*left_right_and_up, *right_forward_and_resting].__getitem__)
    np.testing.assert_allclose(gamepad_sticks(pad), [0, 1, -0.5, 1], atol=1e-3)
