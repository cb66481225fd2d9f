from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.export.nodes import synthesise_study
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(generator: str) -> Pipeline:
    inputs = [f"{generator}.generator", "fixations", "params:export", *RUN]
    return Pipeline([step(synthesise_study, inputs, "synthetic_study")])
