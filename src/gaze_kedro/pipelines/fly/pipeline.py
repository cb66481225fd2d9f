from kedro.pipeline import Pipeline

from gaze_kedro.flight.options import GrilOptions
from gaze_kedro.pipelines.fly.nodes import check_policy, write_fly_report
from gaze_kedro.pipelines.gril.pipeline import closed_loop
from gaze_kedro.pipelines.wiring import step


def create_pipeline(options: GrilOptions, game: bool, methods: list[str]) -> Pipeline:
    entries = [f"{name}.method" for name in methods]
    flying, summary = closed_loop({"fly": "checked_policy"}, options, game, "fly")
    return Pipeline(
        [
            step(check_policy, ["chosen_policy", "simulator", *entries], "checked_policy"),
            *flying,
            step(write_fly_report, ["checked_policy", "fly.rollouts", summary], "fly_report"),
        ]
    )
