import pandas as pd

from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.pipelines.reuse import reused_report
from gaze_kedro.readers.study import Study
from gaze_kedro.reports.page import Report
from gaze_kedro.reports.quality import quality_report
from gaze_kedro.scanpaths.table import StudyInfo, trial_means


def prepare_fixations(
    study: Study, sample: str, compute: ComputeOptions
) -> tuple[pd.DataFrame, pd.DataFrame, Report]:
    """Keep whole scanpaths, or reduce each trial to its means, and account for every file."""
    fixations, info = study.fixations, StudyInfo.of(study.fixations)
    report = reused_report(
        quality_report, {"fixations": fixations, "files": study.files}, info, compute
    )
    return (
        trial_means(fixations) if sample == "trial_means" else fixations,
        info.mark(study.files),
        report,
    )
