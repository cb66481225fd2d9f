from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.decoding import nodes
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(generators: list[str]) -> Pipeline:
    study, options = ["fixations", "folds"], ["params:decoding", "params:seed"]
    grid = [*study, "params:splits", "params:decoding", *RUN]
    branches = [
        step(
            nodes.decode_with_synthetic_trials,
            [f"{name}.synthetic_scanpaths", "params:synthesis", *grid],
            f"{name}.augmented_predictions",
            branch=name,
        )
        for name in generators
    ]
    augmented = [f"{name}.augmented_predictions" for name in generators]
    summaries = [f"{name}.training_summary" for name in generators]
    explanations = ["feature_importance", "accuracy_by_viewing"]
    return Pipeline(
        [
            step(nodes.decode_real_trials, grid, "real_only_predictions"),
            *branches,
            step(
                nodes.score_decoders,
                ["fixations", *options, "real_only_predictions", *augmented],
                ["out_of_fold_predictions", "scores"],
            ),
            step(nodes.score_controls, [*study, "params:decoding", *RUN], "controls"),
            step(nodes.explain_decoding, [*study, "params:decoding", *RUN], explanations),
            step(nodes.fit_final_decoder, [*study, "params:decoding", *RUN], "decoder"),
            step(
                nodes.write_decoding_report,
                [
                    "stimulus_pictures",
                    "fixations",
                    "scores",
                    "controls",
                    "real_only_predictions",
                    *explanations,
                    *options,
                    "params:compute",
                    *summaries,
                ],
                "decoding_report",
            ),
        ]
    )
