"""PsychoPy's ioHub: its HDF5 file, or its eye samples saved as a table."""

import io
from pathlib import Path

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import for_both_eyes, read_columns
from gaze_kedro.readers.files import HDF5, check_size
from gaze_kedro.readers.messages import TRIAL, Message, Script, with_trials
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table, TypedTable

# No HEADERS, so that it is asked first: no other format can open HDF5.
HEADERS: list[str] = []
_NUMBERS = {"time": ["time"], "status": ["status"]} | for_both_eyes(
    x=["{}_gaze_x", "gaze_x"],
    y=["{}_gaze_y", "gaze_y"],
    pupil=["{}_pupil_measure1", "pupil_measure1"],
)
_EVENTS = "data_collection/events"
# Beyond this, positions cannot be in the window's height or norm units, or in degrees.
_SURELY_PIXELS = 100


def recognises(source: Source) -> bool:
    if source.content.startswith(HDF5):
        return True
    if source.is_delimited and "status" not in source.head.casefold():
        return False
    table = source.table
    both_eyes = table.has_any(["left_gaze_x"]) and table.has_any(["time"])
    return table.has_any(["status"]) and (both_eyes or table.has_any(["logged_time"]))


def read(source: Source, options: StudyOptions) -> Reading:
    table = (
        _open_hdf5(source.path, source.content) if source.content.startswith(HDF5) else source.table
    )
    text = {"trial": [TRIAL]}
    reading = read_columns(table, options, "PsychoPy ioHub", _NUMBERS, text, {"time": "s"})
    rows = reading.rows
    if "status" in rows:
        # The tens are about the left eye, and the units about the right or only one.
        status, one_eye = rows.pop("status"), not table.has_any(["right_gaze_x"])
        reading.blank((status if one_eye else status % 10) > 0)
        reading.blank((status if one_eye else status // 10) > 0, "left_")
    pixels = rows["x"].abs().quantile(0.99) > _SURELY_PIXELS
    reading.state("samples", "px" if pixels else None, "centre")
    return reading


def _open_hdf5(path: Path, content: bytes) -> Table:
    import h5py

    try:
        with h5py.File(io.BytesIO(content)) as file:
            kinds = [t for name, t in file[f"{_EVENTS}/eyetracker"].items() if "Sample" in name]
            longest, sent = max(kinds, key=len), file[f"{_EVENTS}/experiment/MessageEvent"]
            check_size(path, longest.nbytes + sent.nbytes)
            samples, sent = pd.DataFrame(longest[:]), pd.DataFrame(sent[:]).sort_values("time")
    except (OSError, KeyError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or not an ioHub file ({error}). If Titta wrote it, save its gaze "
            "and msg tables as NAME.tsv and NAME_msg.tsv."
        ) from error
    messages = [Message(row.time, row.time, row.text.decode()) for row in sent.itertuples()]
    return with_trials(
        TypedTable(path, samples.set_axis(samples.index + 1)), Script(messages), "time"
    )
