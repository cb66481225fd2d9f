from collections.abc import Iterator

import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.export import ExportOptions, sample_study
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.protocols.splits import check_labels
from gaze_kedro.scanpaths.table import StudyInfo, trials_of, without_setup


def synthesise_study(
    generator: GeneratorSpec,
    fixations: pd.DataFrame,
    options: ExportOptions,
    seed: int,
    compute: ComputeOptions,
) -> Iterator[pd.DataFrame]:
    """Fitted on every real trial, so the result must never train a decoder tested on them."""
    info = StudyInfo.of(fixations)
    check_labels(trials_of(fixations), info)
    job = Job(
        fit_generator,
        {"spec": generator, "fixations": without_setup(fixations), "seed": seed},
        (generator.module,),
    )
    [fitted] = run_jobs([job], compute, f"Fitting {generator.name} on all trials")
    return sample_study(fitted, options.trials, info, seed)
