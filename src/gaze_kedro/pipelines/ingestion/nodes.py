from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.pipelines.reuse import reused_report
from gaze_kedro.readers.cleaning import clean_study
from gaze_kedro.readers.options import Cleaning, Screen, StudyOptions
from gaze_kedro.readers.study import Recorded, detect, read_files
from gaze_kedro.reports.page import Report
from gaze_kedro.reports.quality import quality_report
from gaze_kedro.scanpaths.detection import DetectionOptions
from gaze_kedro.scanpaths.table import StudyInfo, trial_means


def read_recordings(
    downloads: Path, study: StudyOptions, seed: int, compute: ComputeOptions
) -> Recorded:
    return read_files(study, downloads, seed, compute)


def detect_fixations(
    samples: pd.DataFrame,
    detection: DetectionOptions,
    screen: Screen | None,
    compute: ComputeOptions,
) -> pd.DataFrame:
    return detect(samples, detection, screen, compute)


def clean_fixations(
    recorded: pd.DataFrame,
    detected: pd.DataFrame,
    sources: dict[str, Any],
    limits: Cleaning,
    screen: Screen | None,
    window_seconds: float | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    study = clean_study([recorded, detected], sources, limits, screen, window_seconds)
    return study.fixations, StudyInfo.of(study.fixations).mark(study.files)


def reduce_to_means(scanpaths: pd.DataFrame) -> pd.DataFrame:
    return trial_means(scanpaths)


def write_quality_report(
    fixations: pd.DataFrame, files: pd.DataFrame, compute: ComputeOptions
) -> Report:
    given = {"fixations": fixations, "files": files.drop(columns=["study", "simulated"]).fillna("")}
    return reused_report(quality_report, given, StudyInfo.of(fixations), compute)
