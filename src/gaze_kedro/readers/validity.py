"""Gaze that the tracker itself marks as lost or doubtful."""

import numpy as np
import pandas as pd

from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading

_GOOD, _BAD = {"true", "valid", "yes", "1"}, {"false", "invalid", "no", "0"}


def blank_invalid(reading: Reading, options: StudyOptions, trusted: bool) -> None:
    """In a plain table such a column may describe the trial, as a cue's validity does.

    Unless the format is `trusted` or the user named it, it counts only if it changes within trials.
    """
    rows, named = reading.rows, options.columns.given()
    for role in rows.columns.intersection(["validity", "left_validity", "confidence"]):
        values = rows.pop(role)
        side, header = "left_" if role.startswith("left_") else "", reading.headers[role]
        lost = _doubtful(values, options) if role == "confidence" else _invalid(values, header)
        if lost is None or not (trusted or role in named or varies_within_trials(values, rows)):
            reading.label_candidates.append(reading.headers.pop(role))
        elif lost.all() and not side and "left_x" not in rows:
            raise reading.refuse(
                f"column {header!r} marks no row as valid. Check the recording, or if the column "
                f"means something else, set study.columns.{role}=null."
            )
        else:
            reading.blank(lost, side)


def varies_within_trials(values: pd.Series, rows: pd.DataFrame) -> bool:
    keys = [rows[name] for name in ("participant", "block", "trial", "stimulus") if name in rows]
    distinct = values.groupby(keys, observed=True).nunique() if keys else np.array(values.nunique())
    return bool((distinct > 1).any())


def _doubtful(confidence: pd.Series, options: StudyOptions) -> np.ndarray | None:
    in_range = confidence.max() <= 1
    return (confidence < options.min_confidence).to_numpy() if in_range else None


def _invalid(validity: pd.Series, header: str) -> np.ndarray | None:
    spellings = {name: name.casefold() for name in validity.dropna().unique()}
    codes = set(spellings.values())
    # Tobii's older scale runs from 0, certain, to 4, lost; -1 is no sample at all.
    graded = codes <= {"-1", "0", "1", "2", "3", "4"} and "validity" in header.casefold()
    if graded and (codes - {"0", "1"} or codes == {"0"}):
        bad = codes - {"0", "1"}
    elif codes <= _GOOD | _BAD:
        bad = _BAD
    else:
        return None
    return validity.isin([name for name, code in spellings.items() if code in bad]).to_numpy()
