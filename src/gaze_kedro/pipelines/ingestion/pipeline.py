from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.ingestion import nodes
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(as_means: bool) -> Pipeline:
    cleaned = "whole_scanpaths" if as_means else "fixations"
    return Pipeline(
        [
            step(
                nodes.read_recordings,
                ["downloads", "params:study", *RUN],
                ["recorded_fixations", "recorded_samples", "study_files"],
            ),
            step(
                nodes.detect_fixations,
                [
                    "recorded_samples",
                    "params:study.detection",
                    "params:study.screen",
                    "params:compute",
                ],
                "detected_fixations",
            ),
            step(
                nodes.clean_fixations,
                [
                    "recorded_fixations",
                    "detected_fixations",
                    "study_files",
                    "params:study.clean",
                    "params:study.screen",
                    "params:study.window_seconds",
                ],
                [cleaned, "files_read"],
            ),
            *([step(nodes.reduce_to_means, [cleaned], "fixations")] if as_means else []),
            step(
                nodes.write_quality_report,
                [cleaned, "files_read", "params:compute"],
                "quality_report",
            ),
        ]
    )
