import pandas as pd

from gaze_kedro.readers.study import Study
from gaze_kedro.reports.page import Report
from gaze_kedro.reports.quality import quality_report
from gaze_kedro.scanpaths.table import StudyInfo, trial_means


def prepare_fixations(study: Study, sample: str) -> tuple[pd.DataFrame, pd.DataFrame, Report]:
    """Keep whole scanpaths, or reduce each trial to its means, and account for every file."""
    fixations, files = study.fixations, StudyInfo.of(study.fixations).mark(study.files)
    report = quality_report(fixations, study.files)
    return trial_means(fixations) if sample == "trial_means" else fixations, files, report
