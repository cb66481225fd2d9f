"""Both real clients, against the loopback server."""

import json
import socket

import numpy as np
import pytest
import yaml

from gaze_kedro.common.errors import InputError, SimulatorLost
from gaze_kedro.datasets import AirSimDataset
from gaze_kedro.flight.demonstrations.pilot import ScriptedPilot
from gaze_kedro.flight.demonstrations.scripted import record_scripted_flights
from gaze_kedro.flight.rules import FRAME_SIZE
from gaze_kedro.flight.simulator import ForestSimulator
from tests.airsim.server import Server, starts_of
from tests.support import INLINE, ROOT

pytestmark = [pytest.mark.airsim, pytest.mark.filterwarnings("ignore")]
STARTS = {"validation": starts_of("seen", "validation")}


@pytest.fixture(params=["airsim", "cosysairsim"])
def server(request):
    with Server(request.param) as running:
        yield running


def entry(server, **keys):
    return {
        "client": server.world.flavour,
        "port": server.port,
        "starts": STARTS,
        "timeout_seconds": 2,
    } | keys


def connect(server, **keys):
    return AirSimDataset(**entry(server, **keys)).load().build("seen")


def begin(simulator, start=0, task="stationary"):
    return simulator.reset(
        seed=start, options={"starts": "validation", "start": start, "task": task}
    )


@pytest.mark.parametrize("task", ["stationary", "moving"])
def test_the_same_sticks_give_the_same_flight_and_pictures(server, task):
    embedded, pilot = ForestSimulator(gusts=0), ScriptedPilot()
    with connect(server) as remote:
        ours, theirs = begin(embedded, task=task), begin(remote, task=task)
        while ours[-1]["outcome"] == "flying":
            assert np.abs(ours[0].astype(int) - theirs[0]).mean() < 0.5
            controls = pilot.decide(embedded.flight).controls
            ours, theirs = embedded.step(controls), remote.step(controls)
            np.testing.assert_allclose(ours[-1]["pose"][:3], theirs[-1]["pose"][:3], atol=1e-6)
            assert ours[-1]["outcome"] == theirs[-1]["outcome"]
    assert theirs[-1]["outcome"] == "completed"


def test_a_collision_counts_even_if_another_reader_cleared_it(server):
    with connect(server) as remote:
        info = begin(remote)[1]
        advance = server.world.simContinueForTime
        server.world.simContinueForTime = lambda s: (
            advance(s),
            server.world.simGetCollisionInfo(""),
        )[0]
        for _ in range(30):
            if info["outcome"] == "flying":
                info = remote.step(np.array([0, 0, 1, 0]))[-1]
        assert info["collision"]
        assert 0 < info["pose"][2] < 0.5
        assert begin(remote)[1]["outcome"] == remote.step(np.zeros(4))[-1]["outcome"] == "flying"


@pytest.mark.parametrize("clock_speed", [0.25, 3])
def test_a_step_is_a_tenth_of_a_second_at_any_clock_speed(server, clock_speed):
    server.world.clock_speed = clock_speed
    with connect(server) as remote:
        begin(remote)
        remote.step(np.zeros(4))
        start = server.world.seconds
        for _ in range(10):
            remote.step(np.zeros(4))
    assert server.world.seconds - start == pytest.approx(1, abs=0.01)


def test_a_truck_that_stops_obeying_stops_the_flight(server):
    with connect(server) as remote:
        begin(remote, task="moving")
        server.world.movable = False
        with pytest.raises(InputError, match="ID name"):
            remote.step(np.zeros(4))


def test_four_channels_give_the_same_picture(server):
    with connect(server) as remote:
        three = begin(remote)[0]
        server.world.alpha = True
        np.testing.assert_array_equal(begin(remote)[0], three)


def test_a_wrong_client_name_or_mobility_is_explained(server):
    other = ({"airsim", "cosysairsim"} - {server.world.flavour}).pop()
    for keys, message in [
        ({"client": other}, "this simulator's own"),
        ({"truck": "Van"}, "no object named 'Van'"),
    ]:
        with connect(server, **keys) as remote, pytest.raises(InputError, match=message):
            begin(remote)
    server.world.movable = False
    with connect(server) as remote, pytest.raises(InputError, match="Movable"):
        begin(remote)


def test_a_refused_connection_stops_the_command_before_any_training(server, project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        keys = entry(server, port=unused.getsockname()[1], type="gaze_kedro.datasets.AirSimDataset")
        project.write(
            "conf/local/catalog.yml", yaml.safe_dump({"simulator": keys | {"starts": {}}})
        )
        run = project.command("run", "--pipelines=gril", "--env=test")
    assert run.returncode == 1
    assert len(run.stderr.splitlines()) == 1
    assert "does not answer" in run.stderr


def test_a_policy_flies_alike_and_a_dropped_connection_keeps_finished_flights(
    server, project, encoder_file, monkeypatch
):
    recordings = record_scripted_flights(1, 0, project.folder / "recordings", INLINE)
    monkeypatch.setattr("gaze_kedro.flight.rules.TIME_LIMIT_SECONDS", 3)
    monkeypatch.setattr("gaze_kedro.flight.learning.export.export_policy", lambda policy: b"")
    gril = {
        "encoder_weights": encoder_file,
        "methods": ["bc"],
        "demonstrations": {"path": str(recordings)},
        "flights": {"scenes": ["seen"], "tasks": ["stationary"]},
    }
    project.write("conf/local/catalog.yml", "simulator: {settings: {gusts: 0}}")
    project.run("gril", gril=gril)
    embedded = project.table("flights.csv")

    starts = {"validation": [start | {"route": []} for start in STARTS["validation"]]}
    keys = entry(server, starts=starts, type="gaze_kedro.datasets.AirSimDataset")
    project.write("conf/local/catalog.yml", yaml.safe_dump({"simulator": keys}))
    server.world.calls_left = 300
    with pytest.raises(SimulatorLost, match="does not answer"):
        project.run("gril", gril=gril)
    assert (
        project.table("flights_so_far.csv")["outcome"].tolist() == embedded["outcome"].tolist()[:1]
    )

    server.world.calls_left = np.inf
    for flights_flown in (1, 2):  # The run resumes; once it is complete, the next flies afresh.
        before = server.world.resets
        project.run("gril", gril=gril)
        assert server.world.resets - before == 1 + flights_flown
    remote = project.table("flights.csv")
    assert set(remote["simulator"]) == {"AirSimSimulator"}
    assert remote["outcome"].equals(embedded["outcome"])
    np.testing.assert_allclose(remote["path_m"], embedded["path_m"], atol=0.02)


def test_the_shipped_examples_agree_with_the_code():
    keys = yaml.safe_load((ROOT / "examples/airsim/catalog.yml").read_text())["simulator"]
    del keys["type"]
    settings = json.loads((ROOT / "examples/airsim/settings.json").read_text())
    assert AirSimDataset(**keys).load().settings["vehicle"] in settings["Vehicles"]
    assert settings["CameraDefaults"]["CaptureSettings"][0]["Width"] == FRAME_SIZE
