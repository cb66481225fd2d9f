from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.ingestion.nodes import prepare_fixations
from gaze_kedro.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    outputs = ["fixations", "files_read", "quality_report"]
    return Pipeline(
        [step(prepare_fixations, ["recordings", "params:study.sample", "params:compute"], outputs)]
    )
