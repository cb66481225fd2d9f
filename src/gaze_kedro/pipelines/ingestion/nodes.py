import pandas as pd

from gaze_kedro.scanpaths.table import trial_means


def prepare_fixations(recordings: pd.DataFrame, sample: str) -> pd.DataFrame:
    """Keep whole scanpaths, or reduce each trial to its means."""
    return trial_means(recordings) if sample == "trial_means" else recordings
