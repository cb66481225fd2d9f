"""20 people read, inspect and search for 70 s each, wearing a HoloLens 2."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.readers.published import PublishedStudy, on_github
from gaze_kedro.readers.reading import Reading

_TASKS = ("Inspection", "Reading", "Search")


def _read(path: Path) -> Reading:
    """Positions are the gaze direction's azimuth and elevation, which runs upward."""
    person, task = path.stem.lower().split("_")
    table = pd.read_csv(path).sort_values("eyeDataRelativeTimestamp", ignore_index=True)
    x, y, z = (table[f"gazeDirection_{axis}"].where(table["gazeHasValue"]) for axis in "xyz")
    rows = pd.DataFrame(
        {
            "time": table["eyeDataRelativeTimestamp"] - table["eyeDataRelativeTimestamp"].min(),
            "x": np.degrees(np.arctan2(x, z)),
            "y": -np.degrees(np.arctan2(y, np.hypot(x, z))),
        }
    )
    rows = rows.assign(participant=f"P{person}", trial=task, task=task)
    return Reading.stated(path, "gear", rows, "samples", "deg", "top_left")


STUDY = PublishedStudy(
    citation="Bektaş, Strecker, Mayer & Garcia (2024), doi:10.1016/j.cag.2024.103909. Apache-2.0.",
    source=on_github("Interactions-HSG/GEAR", "d060d7413ef2c875d613d82a9d0ea39b288c40ae"),
    folder="GEAR2/GazeData/RawGazeData",
    patterns=[f"[0-9][0-9]_{task}.csv" for task in _TASKS],
    read=_read,
    checksums={f"{person:02}_{task}.csv": None for person in range(1, 21) for task in _TASKS},
    digest="e37668865f3696147237de81ee97da12087f5ed719fde6c30c40cc5cdc1cd2b6",
)
