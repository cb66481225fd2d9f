import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import check_generator
from gaze_kedro.generators.synthesis import SynthesisOptions, synthesise
from gaze_kedro.protocols.splits import Protocol, SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.table import StudyInfo


def plan_folds(
    fixations: pd.DataFrame, protocol: Protocol, options: SplitOptions, seed: int
) -> pd.DataFrame:
    return make_folds(fixations, protocol, options, seed)


def check_generators(
    folds: pd.DataFrame, compute: ComputeOptions, *generators: GeneratorSpec
) -> pd.DataFrame:
    """Stops a run before anything is fitted. The fits wait for this, so the verdict comes first."""
    checks = [Job(check_generator, {"spec": spec}, (spec.module,)) for spec in generators]
    run_jobs(checks, compute, "Loading generators")
    return folds


def synthesise_trials(
    generator: GeneratorSpec,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    options: SynthesisOptions,
    seed: int,
    compute: ComputeOptions,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    splits = [split for split in iter_splits(fixations, folds) if split.augmented]
    synthetic, fits = synthesise(generator, splits, options, seed, compute)
    info = StudyInfo.of(fixations)
    return info.attach(synthetic), info.attach(fits)
