"""The embedded simulator's speed on one core, and the checks that make its scenes a fair test."""

from benchmarks import fairness
from benchmarks.common import seconds
from gaze_kedro.flight.rules import SCENES
from gaze_kedro.flight.simulator import ForestSimulator

FRAMES = 3000


def fly_frames(simulator: ForestSimulator) -> None:
    pilot = fairness.scripted()
    for _ in range(FRAMES):
        if simulator.step(pilot(simulator.flight))[4]["outcome"] != "flying":
            simulator.reset()


def main() -> None:
    for scene in SCENES:
        simulator = ForestSimulator(scene)
        simulator.reset(seed=0)
        print(f"{scene}: {FRAMES / seconds(fly_frames, simulator):.0f} frames/s")
        for moving in (False, True):
            for pilot in (fairness.scripted, fairness.straight_to_truck):
                print(f"  {pilot.__name__}, {moving=}:", fairness.outcomes(scene, pilot, moving))
        late = fairness.outcomes(scene, fairness.to_where_the_truck_began, True, solid=False)
        print("  to_where_the_truck_began:", late)


if __name__ == "__main__":
    main()
