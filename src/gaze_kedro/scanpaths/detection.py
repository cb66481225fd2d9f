"""Fixations from raw gaze samples, with pymovements' detectors."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from gaze_kedro.common.options import Options
from gaze_kedro.scanpaths.detectors import DETECTORS, Gaze
from gaze_kedro.scanpaths.segments import Segments, divide
from gaze_kedro.scanpaths.table import in_batches, trial_starts

LOWEST_HZ, HIGHEST_HZ, RATE_TOLERANCE = 10, 2000, 1.15
# Below this rate, or with steps this uneven, a saccade's speed cannot be measured.
_SLOWEST_FOR_SPEED_HZ, _MOST_UNEVEN = 26, 0.3
_SAMPLES_AT_ONCE = 2_000_000


class DetectionOptions(Options):
    """`threshold` is in degrees where the geometry is known, and otherwise in position units."""

    method: Literal["auto", "ivt", "idt", "microsaccades", "ihmm"] = "auto"
    threshold: PositiveFloat | None = None
    min_duration: PositiveFloat = 60
    max_gap: PositiveFloat = 75


@dataclass(frozen=True)
class Detector:
    """The one method for a whole study. Its thresholds adapt to each participant's noise."""

    method: str
    options: DetectionOptions
    units_per_degree: float | None = None

    @classmethod
    def for_study(
        cls,
        samples: pd.DataFrame,
        options: DetectionOptions,
        units_per_degree: float | None = None,
        webcam: bool = False,
    ) -> Detector:
        method: str = options.method
        if method == "auto":
            coarse = np.concatenate([_is_coarse(rows) for rows in in_batches(samples)])
            method = "idt" if webcam or coarse.mean() > 0.1 else "ivt"
        return cls(method, options, units_per_degree)

    def describe(self, samples: pd.DataFrame) -> str:
        if "fixation" in samples and samples["fixation"].notna().all():
            return "The tracker's own fixations were used (study.detection)."
        threshold = "set for each participant"
        if self.options.threshold and self.method in ("ivt", "idt"):
            unit = "degrees" if self.units_per_degree else "position units"
            threshold = (
                f"of {self.options.threshold:g} {unit}{' a second' * (self.method == 'ivt')}"
            )
        return (
            f"Fixations of at least {self.options.min_duration:g} ms were found by "
            f"{DETECTORS[self.method][0]}, with a threshold {threshold} (study.detection)."
        )


def detect_fixations(samples: pd.DataFrame, detector: Detector) -> pd.DataFrame:
    """Turn `time` (ms), `x`, `y` and `pupil`, sorted by trial and time, into fixations.

    Each keeps the index of its first sample, and counts its `samples`. Where a `fixation` column
    numbers the tracker's own (-1 between them), those are used.
    """
    found = []
    starts = trial_starts(samples)
    ends = np.r_[starts[1:], len(samples)]
    people = pd.factorize(samples["participant"].iloc[starts])[0]
    for trials in pd.Series(people).groupby(people).indices.values():
        # A very long session is taken in parts, which keeps the memory in bounds.
        part = np.cumsum(ends[trials] - starts[trials]) // _SAMPLES_AT_ONCE
        for some in np.split(trials, np.flatnonzero(np.diff(part)) + 1):
            places = np.concatenate([np.arange(starts[i], ends[i]) for i in some])
            for chunk in np.array_split(places, len(places) // (2 * _SAMPLES_AT_ONCE) + 1):
                found.append(_detect(samples.iloc[chunk], detector))
    return pd.concat(found)


def sampling_intervals(samples: pd.DataFrame) -> np.ndarray:
    """Per trial, the mean of ordinary steps: whole-millisecond stamps at 2 kHz step by 0, 1, 0."""
    trials = Segments.of(samples)
    return trials.mean(_ordinary_steps(samples, trials))


def _ordinary_steps(samples: pd.DataFrame, trials: Segments) -> np.ndarray:
    steps = trials.step(samples["time"].to_numpy(float))
    return np.where(steps <= 3 * trials.quantiles(steps, [0.75])[trials.trial, 0], steps, np.nan)


def _is_coarse(samples: pd.DataFrame) -> np.ndarray:
    trials = Segments.of(samples)
    steps = _ordinary_steps(samples, trials)
    interval = trials.mean(steps)
    uneven = (trials.std(steps) > _MOST_UNEVEN * interval) & (interval > 1000 / 50)
    return uneven | (interval > 1000 / _SLOWEST_FOR_SPEED_HZ)


def _detect(samples: pd.DataFrame, detector: Detector) -> pd.DataFrame:
    trials, valid = Segments.of(samples), (samples["x"].notna() & samples["y"].notna()).to_numpy()
    steps = _ordinary_steps(samples, trials)
    interval, own = (
        float(np.nanmean(steps)) if np.isfinite(steps).any() else 1.0,
        trials.mean(steps),
    )
    span = trials.sum(trials.step(samples["time"].to_numpy(float)))
    lost = (1 - divide(trials.sum(valid), divide(span, own) + 1)).clip(0, 1)
    setup = {"sampling_hz": divide(np.array(1000.0), own), "lost_share": lost}
    samples = samples.assign(**{name: v.round(3)[trials.trial] for name, v in setup.items()})[valid]

    if "fixation" in samples and samples["fixation"].notna().all():
        samples = samples[samples["fixation"] >= 0]
        changes = np.flatnonzero(np.diff(samples["fixation"])) + 1
        first = np.union1d(trial_starts(samples), changes).astype(int)
        last = first + np.diff(first, append=len(samples)) - 1
    elif len(samples):
        options, time = detector.options, samples["time"].to_numpy(float)
        breaks = np.flatnonzero(np.diff(time) > max(options.max_gap, interval) + interval) + 1
        runs = Segments(np.diff(np.union1d(trial_starts(samples), breaks), append=len(time)))
        gaze = Gaze(samples[["x", "y"]].to_numpy(float), runs, interval, detector.units_per_degree)
        first, last = DETECTORS[detector.method][1](gaze, options.threshold, options.min_duration)
    else:
        first = last = np.empty(0, int)
    return _summarise(samples, first, last, interval)


def _summarise(
    samples: pd.DataFrame, first: np.ndarray, last: np.ndarray, interval: float
) -> pd.DataFrame:
    fixations = Segments(last - first + 1)
    rows = first[fixations.trial] + fixations.rank
    time = samples["time"].to_numpy(float)
    centres = {
        name: fixations.quantiles(samples[name].to_numpy(float)[rows], [0.5])[:, 0]
        for name in ("x", "y", "pupil")
        if name in samples
    }
    timing = {"onset": time[first], "duration": time[last] - time[first] + interval}
    summary = samples.iloc[first].drop(columns=["time", "fixation"], errors="ignore")
    return summary.assign(**centres, **timing, samples=fixations.lengths)
