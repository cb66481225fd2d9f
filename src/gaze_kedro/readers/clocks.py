"""Rows in viewing order, on clocks that may restart, come in bursts or overlap."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from gaze_kedro.readers.damage import leave_out_damaged
from gaze_kedro.readers.identity import describe_trial, trial_codes
from gaze_kedro.readers.reading import Reading
from gaze_kedro.scanpaths.detection import HIGHEST_HZ, LOWEST_HZ, RATE_TOLERANCE, sampling_intervals
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import in_batches

# Samples of two eyes, or from a busy computer, arrive out of order by less than this.
_JITTER_MS = 150
# Above this share of overlapping fixations, a trial holds two recordings.
_MOST_OVERLAP = 0.2
# Webcams slow down now and then, so more trials may be lost to that than to other faults.
_MOST_TOO_SLOW = 0.1
_SEPARATE = "Set study.columns.trial to a column, or a list of them, that tells the trials apart."


def put_in_order(reading: Reading) -> None:
    """Each trial's rows together and by their clock."""
    if reading.kind == "samples":
        reading.drop(reading.rows["time"].isna(), "samples without a time")
    trial = trial_codes(reading.rows)
    if (trial[1:] < trial[:-1]).any():
        reading.select(np.argsort(trial, kind="stable"))
    del trial
    role = next((name for name in ("time", "onset", "rank") if name in reading.rows), None)
    if not role or not len(_places(reading, lambda rows: _steps(rows, role) < 0)):
        return
    if role == "time":
        _leave_out_restarts(reading)
    trial = trial_codes(reading.rows)
    # A fixation without an onset stays behind the one above it.
    clock = reading.rows[role].groupby(trial).ffill().fillna(-np.inf).to_numpy()
    reading.select(np.lexsort((clock, trial)))


def spread_bursts(reading: Reading) -> None:
    """Samples stamped as they were delivered, several at once, are spaced evenly again."""
    steps = _steps(next(in_batches(reading.rows)), "time")
    steps = steps[np.isfinite(steps)]
    if not len(steps):
        return
    interval = steps[steps <= 3 * np.quantile(steps, 0.95)].mean()
    if not (interval > 1 and np.mean(steps < interval / 5) > 0.45):
        return
    evenly = []
    for rows in in_batches(reading.rows):
        new = ~(_steps(rows, "time") < interval / 5)
        bursts = Segments(np.diff(np.flatnonzero(new), append=len(rows)))
        delivered = rows["time"].to_numpy()[bursts.starts][bursts.trial]
        evenly.append(delivered - (bursts.lengths[bursts.trial] - 1 - bursts.rank) * interval)
    time = pd.Series(np.concatenate(evenly)).groupby(trial_codes(reading.rows)).cummax()
    reading.rows["time"] = time.to_numpy()
    reading.notes.append(f"Timestamps came in bursts, and were spaced {interval:.3g} ms apart.")


def leave_out_wrong_rates(reading: Reading) -> None:
    def rates(rows: pd.DataFrame) -> np.ndarray:
        return 1000 / np.maximum(sampling_intervals(rows), 1e-6)[Segments.of(rows).trial]

    def wrong(rows: pd.DataFrame) -> np.ndarray:
        rate = rates(rows)
        outside = (rate < LOWEST_HZ / RATE_TOLERANCE) | (rate > HIGHEST_HZ * RATE_TOLERANCE)
        return outside & (Segments.of(rows).rank == 0)

    def explain(place: int) -> str:
        trial = trial_codes(reading.rows)
        rows = reading.rows[trial == trial[place]]
        rate = rates(rows)[0]
        fault = "slow" if rate < LOWEST_HZ else "fast"
        return (
            f"{reading.ledger.where(rows.index[0])}: {describe_trial(reading, place)} has "
            f"{len(rows)} samples, and {rate:.4g} Hz is too {fault} "
            f"to find fixations ({LOWEST_HZ} to {HIGHEST_HZ} Hz works). Check study.columns.time "
            "and study.units.time. If the rows are fixations, set study.rows=fixations."
        )

    fault = f"the rate is outside {LOWEST_HZ} to {HIGHEST_HZ} Hz"
    leave_out_damaged(reading, _places(reading, wrong), fault, explain, _MOST_TOO_SLOW)


def leave_out_overlaps(reading: Reading) -> None:
    if "onset" not in reading.rows:
        return
    repeats = np.zeros(len(reading.rows), bool)
    repeats[_places(reading, lambda r: (_steps(r, "onset") == 0) & (_steps(r, "x") == 0))] = True
    reading.drop(repeats, "repeated rows")

    def overlapping(rows: pd.DataFrame) -> np.ndarray:
        trials, steps = Segments.of(rows), _steps(rows, "onset")
        overlaps = steps == 0
        if "duration" in rows and np.nanmax(steps, initial=0) > 1:
            overlaps |= steps < trials.previous(rows["duration"].to_numpy()) / 2
        mixed = (trials.mean(overlaps) > _MOST_OVERLAP) & (trials.sum(overlaps) > 2)
        return overlaps & mixed[trials.trial]

    def explain(place: int) -> str:
        return (
            f"{reading.ledger.where(reading.rows.index[place])}: the fixations of "
            f"{describe_trial(reading, place)} overlap in time, so it holds several trials or "
            f"both eyes. {_SEPARATE} Name a column of eyes with study.columns.eye."
        )

    leave_out_damaged(reading, _places(reading, overlapping), "fixations overlap", explain)


def _leave_out_restarts(reading: Reading) -> None:
    def restarting(rows: pd.DataFrame) -> np.ndarray:
        trials, steps = Segments.of(rows), _steps(rows, "time")
        # Rows that were shuffled or reversed go back all the time, and only need sorting.
        return (steps < -_JITTER_MS) & (trials.mean(steps < 0) < 0.25)[trials.trial]

    def explain(place: int) -> str:
        return (
            f"{reading.ledger.where(reading.rows.index[place])}: the clock jumps back within "
            f"{describe_trial(reading, place)}, so it restarted or these are several trials. "
            f"{_SEPARATE} Otherwise split the file there."
        )

    leave_out_damaged(reading, _places(reading, restarting), "the clock jumps back", explain)


def _steps(rows: pd.DataFrame, role: str) -> np.ndarray:
    return Segments.of(rows).step(rows[role].to_numpy())


def _places(reading: Reading, test: Callable[[pd.DataFrame], np.ndarray]) -> np.ndarray:
    if reading.rows.empty:
        return np.empty(0, int)
    return np.flatnonzero(np.concatenate([test(rows) for rows in in_batches(reading.rows)]))
