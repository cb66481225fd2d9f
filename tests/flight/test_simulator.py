from itertools import combinations

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from benchmarks import fairness
from gaze_kedro.flight.rules import SCENES, START_COUNTS, Pose
from gaze_kedro.flight.simulator import ForestSimulator
from gaze_kedro.flight.world.physics import Flight
from gaze_kedro.flight.world.scenes import CEILING, LOWEST_CROWN, Start, build_scene

every_scene = pytest.mark.parametrize("scene", SCENES)


def yellow(frame):
    red, green, blue = frame.astype(int).transpose(2, 0, 1)
    return (red > 70) & (green > 0.7 * red) & (red > green) & (blue < 0.15 * red)


def in_the_open():
    """A flight in still air, far outside the forest, facing north."""
    start = Start(np.array([200.0, 0.0]), 0.0)
    flight = Flight(build_scene("seen"), start, False, np.random.default_rng(0), gusts=0)
    flight.pose = Pose(flight.pose.position, 0.0)
    return flight


def hold(flight, controls, steps):
    for _ in range(steps):
        flight.step(np.array(controls, float))
    return flight.pose


@every_scene
@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_it_is_a_gymnasium_environment(scene):
    simulator = ForestSimulator(scene)
    check_env(simulator)
    assert simulator.reset(seed=0)[0].shape == (224, 224, 3)


def test_one_seed_gives_one_flight_and_another_seed_another():
    def flown(seed):
        simulator = ForestSimulator()
        simulator.reset(seed=seed, options={"start": 3})
        return [simulator.step(np.zeros(4)) for _ in range(5)][-1]

    assert (flown(1)[0] == flown(1)[0]).all()
    assert (flown(1)[4]["pose"] != flown(2)[4]["pose"]).all()


def test_the_sticks_do_what_the_task_says_and_the_drone_has_inertia():
    assert 0 < hold(in_the_open(), [0, 1, 0, 0], 1).position[1] < 0.667 / 2
    for controls, axis in (([1, 0, 0, 0], 0), ([0, 1, 0, 0], 1)):
        flight = in_the_open()
        before = hold(flight, controls, 40).position
        assert (hold(flight, controls, 10).position - before)[axis] == pytest.approx(6.67, abs=0.01)
    assert np.degrees(hold(in_the_open(), [0, 0, 0, 1], 20).heading) == pytest.approx(190, abs=5)
    assert hold(in_the_open(), [0, 0, -1, 0], 40).position[2] == CEILING < LOWEST_CROWN


def test_the_ground_and_the_clock_end_a_flight():
    for controls, steps, outcome in (([0, 0, 1, 0], 15, "collision"), ([0] * 4, 600, "timeout")):
        flight = in_the_open()
        hold(flight, controls, steps)
        assert flight.outcome == outcome


def test_the_camera_shows_the_truck_where_geometry_puts_it():
    simulator = ForestSimulator()
    simulator.reset(seed=0, options={"start": 0})
    flight = simulator.flight
    behind = flight.truck[:2] - 10 * Pose(flight.truck, flight.truck_heading).axes[1]
    flight.pose = Pose(np.append(behind, 3), flight.truck_heading - 0.3)
    rows, columns = np.nonzero(yellow(simulator.render()))
    centre = np.array([columns.mean(), rows.mean()]) / 224
    np.testing.assert_allclose(centre, flight.pose.project(flight.truck), atol=0.05)
    assert centre[0] > 0.6


@every_scene
def test_the_truck_starts_out_of_view(scene):
    simulator = ForestSimulator(scene)
    for seed in range(200):
        frame, _ = simulator.reset(seed=seed, options={"starts": list(START_COUNTS)[seed % 3]})
        assert simulator.flight.truck_share_in_view() == 0
        assert scene == "unseen" or not yellow(frame).any()


@every_scene
def test_no_two_starts_are_near_each_other(scene):
    starts = build_scene(scene).starts
    assert {use: len(group) for use, group in starts.items()} == START_COUNTS
    positions = [start.position for group in starts.values() for start in group]
    assert min(np.hypot(*(a - b)) for a, b in combinations(positions, 2)) > 4


@every_scene
@pytest.mark.parametrize("moving", [False, True])
def test_the_scene_is_flyable_but_not_blindly(scene, moving):
    assert fairness.outcomes(scene, fairness.scripted, moving)["completed"] >= 0.97
    assert fairness.outcomes(scene, fairness.straight_to_truck, moving)["collision"] >= 0.5


@every_scene
def test_the_moving_truck_must_be_followed(scene):
    shares = fairness.outcomes(scene, fairness.to_where_the_truck_began, True, solid=False)
    assert shares.get("completed", 0) <= 0.1


@pytest.mark.parametrize(("scene", "checksum"), [("seen", 863.372), ("unseen", -623.618)])
def test_the_scenes_have_not_changed(scene, checksum):
    """Published figures rest on these layouts. A new layout needs a new name."""
    built = build_scene(scene)
    starts = sum(start.position.sum() for group in built.starts.values() for start in group)
    assert built.centres.sum() + built.radii.sum() + starts == pytest.approx(checksum, abs=1e-3)
