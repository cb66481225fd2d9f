"""The MATLAB files that Borji & Itti share for their own study and for Greene's."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.published import on_github
from gaze_kedro.readers.reading import Reading

_REPOSITORY = on_github("neurophysicole/deepeye", "cfcbe25ea5b0b0c17ee4d954e91c5fac6ac1aee5")
SOURCE = f"{_REPOSITORY}/rnr/ref_code-replicate_and_compare/Borji_Itti"
_TRIALS_PER_BLOCK = 5
_FILE_NAME = re.compile(r"Ya2(?P<group>\d)-[A-Za-z0-9]+")


def read_observer(
    path: Path, study: str, variable: str, columns: list[str], tasks: list[str]
) -> Reading:
    from pymatreader import read_mat

    observer = _FILE_NAME.match(path.name)
    contents = read_mat(path)
    trials, stimuli = contents[variable], contents["stimuliFilename"]
    if observer is None:
        raise InputError(f"{path}: restore the file's original name, which gives its tasks.")
    # The files hold no labels: each group began the same cycle of tasks one step later.
    first_task = int(observer["group"]) - 1
    parts = [
        _samples(samples, columns).assign(
            trial=str(index + 1),
            task=tasks[(first_task + index // _TRIALS_PER_BLOCK) % len(tasks)],
            stimulus=stimulus,
            participant=observer[0],
        )
        for index, (samples, stimulus) in enumerate(zip(trials, stimuli, strict=True))
    ]
    return Reading.stated(path, study, pd.concat(parts), "samples", "px", "top_left")


def _samples(values: np.ndarray, columns: list[str]) -> pd.DataFrame:
    samples = pd.DataFrame(values, columns=columns)
    # Files without a time column were recorded at 1000 Hz.
    time = samples["time"] if "time" in samples else samples.index.to_series().astype(float)
    return samples.assign(time=time - time.min())
