"""A study's samples turned into fixations, with every sample accounted for."""

import numpy as np
import pandas as pd

from gaze_kedro.readers import clocks
from gaze_kedro.readers.damage import name_trials
from gaze_kedro.readers.options import Screen
from gaze_kedro.readers.reading import Reading
from gaze_kedro.scanpaths.detection import DetectionOptions, Detector, detect_fixations
from gaze_kedro.scanpaths.table import TRIAL, trial_starts

# A clock that steps by 1 is in ms only if the fixations come out as long as fixations are.
_SHORTEST_TYPICAL_MS = 120
_BETWEEN = "samples between fixations"


def find_fixations(reading: Reading, detection: DetectionOptions, screen: Screen | None) -> None:
    clocks.spread_bursts(reading)
    clocks.leave_out_wrong_rates(reading)
    if detection.method != "auto" and "fixation" in reading.rows:
        del reading.rows["fixation"]
    samples, ledger = reading.rows, reading.ledger
    per_degree = screen.pixels_per_degree if screen else None
    scale = {"px": per_degree, "deg": 1.0}.get(reading.position_unit or "")
    detector = Detector.for_study(samples, detection, scale, reading.webcam)
    fixations = detect_fixations(samples, detector)
    _check_clock_is_no_counter(reading, fixations)
    reading.notes.append(detector.describe(samples))

    lost = (samples["x"].isna() | samples["y"].isna()).to_numpy()
    ledger.leave_out(samples.index[lost], "lost samples")
    ledger.leave_out(samples.index[~lost], _BETWEEN)
    ledger.leave_out(fixations.index, _BETWEEN, -fixations["samples"].to_numpy())
    starts = trial_starts(samples)
    found = pd.MultiIndex.from_frame(fixations[TRIAL].iloc[trial_starts(fixations)])
    if (empty := ~pd.MultiIndex.from_frame(samples[TRIAL].iloc[starts]).isin(found)).any():
        name_trials(reading, starts[np.flatnonzero(empty)], "have no valid fixation")
    reading.rows = fixations


def _check_clock_is_no_counter(reading: Reading, fixations: pd.DataFrame) -> None:
    header = reading.units.get("counter")
    if header and not fixations["duration"].median() >= _SHORTEST_TYPICAL_MS:
        raise reading.refuse(
            f"column {header!r} steps by 1, and read as milliseconds it gives fixations that are "
            "too short. If it counts samples, give their rate with study.sampling_hz. If it is a "
            "clock, set study.units.time=ms."
        )
