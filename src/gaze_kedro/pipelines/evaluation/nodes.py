import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.fidelity.membership import membership_risk
from gaze_kedro.fidelity.summary import comparable_trials, fidelity_row
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.pipelines.reuse import reused_report
from gaze_kedro.protocols.splits import POOLED, held_out_splits
from gaze_kedro.reports.fidelity import fidelity_report
from gaze_kedro.reports.page import Report
from gaze_kedro.scanpaths.table import StudyInfo


def require_held_out_trials(protocol: str) -> None:
    if protocol == POOLED:
        raise InputError(
            "Generators are judged against held-out trials, and protocol=pooled holds none out. "
            "Choose another protocol, or run --pipelines=decoding alone."
        )


def judge_held_out_trials(
    fixations: pd.DataFrame, folds: pd.DataFrame, seed: int, compute: ComputeOptions
) -> pd.DataFrame:
    row = fidelity_row(list(held_out_splits(fixations, folds)), None, seed, compute)
    return StudyInfo.of(fixations).mark(row)


def judge_synthetic_trials(
    generator: GeneratorSpec,
    synthetic: pd.DataFrame,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    row = fidelity_row(list(held_out_splits(fixations, folds)), synthetic, seed, compute)
    return StudyInfo.of(fixations).mark(
        row.assign(**membership_risk(generator, fixations, seed, compute))
    )


def collect_fidelity(*rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(rows, ignore_index=True)


def write_fidelity_report(
    fidelity: pd.DataFrame,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    compute: ComputeOptions,
    *branches: pd.DataFrame,
) -> Report:
    """`branches` holds each generator's synthetic scanpaths, then its training summary."""
    split = next(held_out_splits(fixations, folds))
    samples = {rows["generator"].iloc[0]: comparable_trials(split, rows) for rows in branches[::2]}
    info, fits = StudyInfo.of(fixations), list(branches[1::2])
    given = {"fidelity": fidelity, "info": info, "split": split, "samples": samples, "fits": fits}
    return reused_report(fidelity_report, given, info, compute)
