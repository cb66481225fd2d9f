"""Trials that cannot be trusted. A few are left out and named; many stop the study."""

from collections.abc import Callable

import numpy as np

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.readers.identity import trial_codes
from gaze_kedro.readers.reading import Reading

_MOST_DAMAGED = 0.02
_MOST_NAMED = 20


def leave_out_damaged(
    reading: Reading,
    places: np.ndarray,
    fault: str,
    explain: Callable[[int], str],
    most: float = _MOST_DAMAGED,
) -> None:
    """`places` are rows that show the fault, and `explain` gives the whole message for one."""
    if not len(places):
        return
    trial = trial_codes(reading.rows)
    damaged, first = np.unique(trial[places], return_index=True)
    if len(damaged) > most * (trial.max() + 1):
        others = f" {len(damaged)} trials have this fault." if len(damaged) > 1 else ""
        raise InputError(explain(int(places[0])) + others)
    name_trials(reading, places[first], f"were left out because {fault}")
    reading.drop(np.isin(trial, damaged), f"rows of trials in which {fault}")


def name_trials(reading: Reading, places: np.ndarray, fate: str) -> None:
    rows = reading.rows.iloc[places]
    names = rows["participant"].astype(str) + "/" + rows["trial"].astype(str)
    reading.notes.append(f"{len(names)} trial(s) {fate}: {listing(names, _MOST_NAMED)}.")
