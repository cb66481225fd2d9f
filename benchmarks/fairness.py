"""Reference pilots, which show that a scene is flyable and that it needs looking."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from gaze_kedro.flight.demonstrations.pilot import ScriptedPilot
from gaze_kedro.flight.rules import Pose
from gaze_kedro.flight.world.physics import Flight
from gaze_kedro.flight.world.recipes import Recipe
from gaze_kedro.flight.world.scenes import build_scene

Controller = Callable[[Flight], np.ndarray]


def scripted() -> Controller:
    pilot = ScriptedPilot()
    return lambda flight: pilot.decide(flight).controls


def straight_to_truck() -> Controller:
    return lambda flight: _head_for(flight.truck, flight.pose)


def to_where_the_truck_began() -> Controller:
    """Passes through obstacles unharmed (see `outcomes`), so only the truck's motion counts."""
    began: list[np.ndarray] = []

    def control(flight: Flight) -> np.ndarray:
        began.append(flight.truck)
        return _head_for(began[0], flight.pose)

    return control


def _head_for(target: np.ndarray, pose: Pose) -> np.ndarray:
    bearing, distance = float(pose.bearing(target)), np.hypot(*pose.relative(target))
    pitch = min(0.54, distance / 10) * (abs(bearing) < 0.2)
    return np.array([0, pitch, 0, np.clip(bearing, -0.5, 0.5)])


def outcomes(
    recipe: str | Recipe,
    controller: Callable[[], Controller],
    moving: bool,
    flights: int = 200,
    solid: bool = True,
) -> dict[str, float]:
    """The share of each outcome in still air, over all of the scene's starts."""
    scene = build_scene(recipe)
    starts = [start for group in scene.starts.values() for start in group]
    ended: Counter[str] = Counter()
    for index in range(flights):
        flight = Flight(scene, starts[index % len(starts)], moving, np.random.default_rng(index), 0)
        control = controller()
        while flight.outcome is None or (flight.outcome == "collision" and not solid):
            flight.outcome = None
            flight.step(control(flight))
        ended[flight.outcome] += 1
    return {outcome: count / flights for outcome, count in ended.items()}
