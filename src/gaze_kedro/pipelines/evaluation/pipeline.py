from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.evaluation import nodes
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(generators: list[str]) -> Pipeline:
    study = ["fixations", "folds"]
    rows = [f"{name}.fidelity_scores" for name in generators]
    branches = [
        step(
            nodes.judge_synthetic_trials,
            [f"{name}.generator", f"{name}.synthetic_scanpaths", *study, *RUN],
            row,
            name,
        )
        for name, row in zip(generators, rows, strict=True)
    ]
    shown = [
        f"{n}.{part}" for n in generators for part in ("synthetic_scanpaths", "training_summary")
    ]
    return Pipeline(
        [
            step(nodes.require_held_out_trials, ["params:protocol"], None),
            step(nodes.judge_held_out_trials, [*study, *RUN], "held_out_scores"),
            *branches,
            step(nodes.collect_fidelity, [*rows, "held_out_scores"], "fidelity"),
            step(
                nodes.write_fidelity_report,
                ["fidelity", *study, "params:compute", *shown],
                "fidelity_report",
            ),
        ]
    )
