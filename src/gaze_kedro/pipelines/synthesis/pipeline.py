from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.synthesis.nodes import check_generators, plan_folds, synthesise_trials
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(generators: list[str], checked: list[str]) -> Pipeline:
    """`checked` is the same for every pipeline, so that they can be run together."""
    entries = [f"{name}.generator" for name in checked]
    folds = step(
        plan_folds, ["fixations", "params:protocol", "params:splits", "params:seed"], "folds"
    )
    check = step(check_generators, ["folds", "params:compute", *entries], "generator_folds")
    branches = [
        step(
            synthesise_trials,
            [f"{name}.generator", "fixations", "generator_folds", "params:synthesis", *RUN],
            [f"{name}.synthetic_scanpaths", f"{name}.training_summary"],
            branch=name,
        )
        for name in generators
    ]
    return Pipeline([folds, check, *branches] if generators else [folds])
