from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.predict import nodes
from gaze_kedro.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.read_new_recordings,
                ["chosen_decoder", "params:study", "params:predict"],
                ["new_fixations", "prediction_files"],
            ),
            step(
                nodes.predict_tasks,
                ["chosen_decoder", "new_fixations", "params:predict.abstain"],
                ["predictions", "prediction_scores"],
            ),
        ]
    )
