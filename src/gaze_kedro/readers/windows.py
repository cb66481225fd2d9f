"""Cut long recordings into trials of equal length."""

import numpy as np
import pandas as pd

from gaze_kedro.readers.columns import joined
from gaze_kedro.readers.reading import Reading
from gaze_kedro.scanpaths.segments import Segments


def cut_into_windows(reading: Reading, seconds: float) -> None:
    """The `recording` column remembers the whole, so that splits keep its windows together."""
    rows = reading.rows
    trial = Segments.of(rows).trial
    duration = rows["duration"].fillna(0) if "duration" in rows else pd.Series(0.0, rows.index)
    if "onset" in rows:
        start = rows["onset"].groupby(trial).ffill().groupby(trial).bfill()
        start -= start.groupby(trial).transform("min")
    elif "duration" in rows:
        start = duration.groupby(trial).cumsum() - duration
    else:
        raise reading.refuse("study.window_seconds needs onsets or durations.")
    length = 1000 * seconds
    window = (start.fillna(0) // length).astype(int)
    end = (start + duration).groupby(trial).transform("max")
    reading.rows = rows.assign(recording=rows["trial"], trial=joined([rows["trial"], window + 1]))
    stub = np.logical_and(window > 0, end - window * length < length / 2)
    reading.drop(stub, "fixations in a last window of under half the length")
