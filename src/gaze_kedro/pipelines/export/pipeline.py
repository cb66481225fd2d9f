from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.export.nodes import synthesise_study, weigh_risk_against_worth
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(generator: str) -> Pipeline:
    inputs = [f"{generator}.generator", "fixations", "params:export", *RUN]
    return Pipeline(
        [
            step(weigh_risk_against_worth, inputs, "trade_off"),
            step(synthesise_study, ["trade_off", *inputs], ["synthetic_study", "export_report"]),
        ]
    )
