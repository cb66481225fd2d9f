import pandas as pd

from gaze_kedro.decoders.storage import SavedDecoder
from gaze_kedro.scanpaths.table import StudyInfo


def predict_tasks(decoder: SavedDecoder, recordings: pd.DataFrame) -> pd.DataFrame:
    return StudyInfo.of(recordings).mark(decoder.predict(recordings))
