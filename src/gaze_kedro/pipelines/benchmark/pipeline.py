from functools import partial

from kedro.pipeline import Pipeline

from gaze_kedro.pipelines.benchmark import nodes
from gaze_kedro.pipelines.wiring import RUN, step
from gaze_kedro.readers.options import StudyOptions


def create_pipeline(studies: dict[str, StudyOptions], decoders: list[str]) -> Pipeline:
    """The first decoder is the headline."""
    settings = ["params:splits", "params:decoding", *RUN, *(f"{name}.decoder" for name in decoders)]
    branches, results = [], ["benchmark_scores", "benchmark_standings"]
    for name, study in studies.items():
        read = partial(nodes.read_benchmark_study, study)
        branches += [
            step(
                read,
                ["downloads", "params:benchmark.most_trials", *RUN],
                [f"{name}.benchmark_fixations", f"{name}.benchmark_files"],
                name,
            ),
            step(
                nodes.score_benchmark_study,
                [f"{name}.benchmark_fixations", *settings],
                f"{name}.benchmark_rows",
                name,
            ),
        ]
    return Pipeline(
        [
            *branches,
            step(
                nodes.rank_decoders, {name: f"{name}.benchmark_rows" for name in studies}, results
            ),
            step(nodes.write_benchmark_report, results, "benchmark_report"),
        ]
    )
