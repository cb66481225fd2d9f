"""One eye per trial: the one asked for, or else the right where a trial has it."""

import numpy as np
import pandas as pd

from gaze_kedro.readers.columns import changes
from gaze_kedro.readers.reading import Reading

_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_MEASURES = ("x", "y", "pupil", "fixation")
_BOTH_USED = "Trials without the right eye use the left (study.eye)."


def choose_eye_columns(reading: Reading, wanted: str | None) -> None:
    """For tables with both eyes on each row: the right's as `x`, and the left's as `left_x`."""
    rows = reading.rows
    if "left_x" not in rows:
        return
    use_left = np.full(len(rows), wanted == "left")
    if not wanted:
        file = reading.ledger.file_of(rows.index)
        trial = np.cumsum(
            changes([file, *(rows[n] for n in ("participant", "trial") if n in rows)])
        )
        found = [np.bincount(trial, rows[name].notna()) for name in ("x", "left_x")]
        use_left = (found[0] < found[1] / 2)[trial]
    for name in _MEASURES:
        left = rows.pop(f"left_{name}") if f"left_{name}" in rows else None
        header = reading.headers.pop(f"left_{name}", None)
        if left is not None and name in rows:
            rows[name] = rows[name].mask(use_left, left)
            reading.headers |= {name: header} if header and use_left.all() else {}
    if use_left.any() and not use_left.all():
        reading.notes.append(_BOTH_USED)


def choose_eye_rows(reading: Reading, wanted: str | None, trial: np.ndarray) -> None:
    """For tables with a row per eye. `trial` numbers each row's trial."""
    spellings = reading.rows.pop("eye").astype("category").cat
    names = [str(name).strip().casefold() for name in spellings.categories]
    sides = [_SIDES.get(name, "") for name in names]
    if len(set(names)) > 1 and not any(sides):
        raise reading.refuse(
            f"the eyes are called {', '.join(names[:4])}, and it is unknown which is which. Write "
            "left and right, or if the column is not about the eye, set study.columns.eye=null."
        )
    rank = np.array([{"right": 0, "left": 2}.get(side, 1) for side in [*sides, ""]], np.int8)
    rank = rank[spellings.codes]
    if wanted:
        other = "left" if wanted == "right" else "right"
        reading.drop(rank == (2 if other == "left" else 0), f"rows of the {other} eye")
        return
    # An eye that a trial never saw loses to one that it did.
    seen = pd.Series(np.where(reading.rows["x"].isna(), rank + 3, rank))
    best = seen.groupby(trial).transform("min").to_numpy() % 3
    if (best == 0).any() and (best == 2).any():
        reading.notes.append(_BOTH_USED)
    reading.drop(rank != best, "rows of the other eye")
