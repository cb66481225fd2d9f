from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.decoding import nodes
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(generators: list[str], decoders: list[str]) -> Pipeline:
    """The first decoder is the headline."""
    entries = [f"{name}.decoder" for name in decoders]
    headline, study = ["headline_predictions", entries[0]], ["fixations", "folds"]
    grid = [*study, "params:splits", "params:decoding", *RUN]
    augmented = [f"{name}.augmented_predictions" for name in generators]
    branches = [
        step(
            nodes.decode_with_synthetic_trials,
            [
                f"{name}.generator",
                f"{name}.synthetic_scanpaths",
                "params:synthesis",
                *grid,
                *entries,
            ],
            [predictions, f"{name}.gain_by_people"],
            branch=name,
        )
        for name, predictions in zip(generators, augmented, strict=True)
    ]
    explanations = {
        "importance": "feature_importance",
        "cues": "cues",
        "viewing": "accuracy_by_viewing",
        "by_people": "accuracy_by_people",
    }
    summaries = [
        f"{n}.{part}" for n in generators for part in ("training_summary", "gain_by_people")
    ]
    reported = {
        **{
            name: name
            for name in (
                "fixations",
                "features",
                "verdict",
                "scores",
                "controls",
                *entries,
                *summaries,
            )
        },
        **explanations,
        "real_predictions": "real_only_predictions",
        "differences": "decoder_differences",
        "stimuli": "stimulus_pictures",
        "options": "params:decoding",
        "synthesis": "params:synthesis",
        "seed": "params:seed",
        "compute": "params:compute",
    }
    return Pipeline(
        [
            step(
                nodes.reach_verdict,
                [entries[0], *grid],
                ["verdict", "controls", "verdict_predictions", "participants", headline[0]],
            ),
            step(nodes.decode_real_trials, [headline[0], *grid, *entries], "real_only_predictions"),
            *branches,
            step(
                nodes.score_decoders,
                [
                    "fixations",
                    "verdict_predictions",
                    "params:decoding",
                    "params:seed",
                    "real_only_predictions",
                    *augmented,
                ],
                ["out_of_fold_predictions", "scores", "decoder_differences"],
            ),
            step(
                nodes.explain_decoding,
                ["features", *headline, *study, "params:decoding", *RUN],
                list(explanations.values()),
            ),
            step(
                nodes.tabulate_features,
                ["fixations", "params:decoding", "params:compute"],
                "features",
            ),
            step(
                nodes.fit_final_decoder,
                [*headline, "fixations", "verdict", "params:study", "params:decoding", *RUN],
                "decoder",
            ),
            step(nodes.write_decoding_report, reported, "decoding_report"),
        ]
    )
