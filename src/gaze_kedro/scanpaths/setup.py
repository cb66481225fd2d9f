"""How each trial was recorded, as far as a fixation table shows it."""

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.segments import Segments, divide
from gaze_kedro.scanpaths.table import in_batches, measures_of, trial_starts, trials_of
from gaze_kedro.scanpaths.timing import viewing_times

_USUAL_HZ = (20, 25, 30, 40, 50, 60, 75, 90, 100, 120, 150, 200, 250, 300, 500)
_ON_THE_TICK, _OFF_THE_TICK, _FEWEST_DURATIONS = 0.8, 0.4, 25
_TICK_SAMPLE, _GAP_BATCHES = 500, 50
# Rates within about a fifth of each other count as one.
_RATE_STEP = 0.2
# A pause this much longer than the usual one between fixations holds more than a saccade.
_LONGEST_SACCADE_MS = 75
_SCREEN_RATIOS = np.log([1.03, 1.15])
_SCORE_BANDS = 4


def sampling_rates(fixations: pd.DataFrame) -> np.ndarray:
    """A code per trial for its rate: as recorded, or else from the ticks in its durations."""
    trials = trials_of(fixations)
    if "sampling_hz" in trials:
        rates = trials["sampling_hz"].to_numpy(float)
        return pd.factorize(np.round(np.log(rates / 60) / _RATE_STEP), use_na_sentinel=False)[0]
    if "duration" not in fixations or _ticks_are_alike(fixations):
        return np.zeros(len(trials), int)
    if "score" in trials:
        # Halves are too coarse: one may mix two rates, and then shows no tick.
        trials["task"] = pd.qcut(trials["score"], _SCORE_BANDS, labels=False, duplicates="drop")
    sessions = trials.groupby(["participant", "task"], sort=False)
    session, person = sessions.ngroup().to_numpy(), sessions.size().index.codes[0]
    owner, duration = np.repeat(session, trials["length"]), fixations["duration"].to_numpy(float)
    summary = pd.Series(duration).groupby(owner).agg(["count", "std"])
    owner, duration = owner[~np.isnan(duration)], duration[~np.isnan(duration)]
    rates = np.zeros(len(summary), int)
    for hertz in reversed(_USUAL_HZ):
        phase = 2 * np.pi * duration * hertz / 1000
        sums = (np.bincount(owner, part(phase), len(rates)) for part in (np.cos, np.sin))
        judged = (summary["count"] >= _FEWEST_DURATIONS) & (summary["std"] > 1000 / hertz)
        fit = (np.hypot(*sums) / summary["count"]).where(judged)
        # One person's tasks get two rates only where they plainly differ, or noise would mark them.
        usual = fit.groupby(person).transform("mean").fillna(fit.median())
        differ = fit.groupby(person).transform("min") < _OFF_THE_TICK
        rates[fit.where(differ & judged, usual) > _ON_THE_TICK] = hertz
    return pd.factorize(rates[session])[0]


def _ticks_are_alike(fixations: pd.DataFrame) -> bool:
    """Whether every task's durations have a tick, of any size, and none is twice another."""
    hertz, rates = np.arange(_USUAL_HZ[0], _USUAL_HZ[-1], 0.25), []
    for _, durations in fixations["duration"].dropna().groupby(fixations["task"], observed=True):
        sample = durations.to_numpy()[:: len(durations) // _TICK_SAMPLE + 1]
        fit = np.abs(np.exp(2j * np.pi * hertz[:, None] * sample / 1000).mean(axis=1))
        rates.append(hertz[fit > _ON_THE_TICK].min(initial=np.inf))
    return max(rates, default=0) < 1.9 * min(rates, default=1)


def shows_losses(fixations: pd.DataFrame) -> bool:
    return "lost_share" in fixations or {"onset", "duration"} <= set(fixations)


def lost_shares(fixations: pd.DataFrame) -> np.ndarray:
    """The share of each trial that was lost: of its samples, or else of its time, in long gaps."""
    starts = trial_starts(fixations)
    if not shows_losses(fixations):
        return np.zeros(len(starts))
    if "lost_share" in fixations:
        return np.nan_to_num(fixations["lost_share"].to_numpy(float)[starts])
    parts = list(in_batches(fixations))
    sample = np.concatenate([_gaps(part) for part in parts[:: len(parts) // _GAP_BATCHES + 1]])
    # The lower quartile is an ordinary saccade even where much was lost.
    longest = pd.Series(sample).quantile(0.25) + _LONGEST_SACCADE_MS
    lost = [Segments.of(p).sum(np.where((gaps := _gaps(p)) > longest, gaps, 0)) for p in parts]
    return np.nan_to_num(divide(np.concatenate(lost) / 1000, viewing_times(fixations)))


def _gaps(fixations: pd.DataFrame) -> np.ndarray:
    onset, duration = (fixations[name].to_numpy(float) for name in ("onset", "duration"))
    return onset - Segments.of(fixations).previous(onset + duration)


def missing_shares(fixations: pd.DataFrame) -> np.ndarray:
    """The share of each trial's fixations that lack their duration or pupil size."""
    missing = fixations[measures_of(fixations)].isna().any(axis=1).to_numpy(float)
    return Segments.of(fixations).mean(missing)


def screen_scales(fixations: pd.DataFrame) -> np.ndarray:
    """Per trial, how far gaze reaches from the origin, if tasks differ in that as screens do.

    On a larger screen the centre and the spread of gaze grow by one factor, on both axes.
    A way of looking seldom does that. Without this sign, every trial gets 0.
    """
    trials = trials_of(fixations)
    by_task = fixations.groupby("task", observed=True)[["x", "y"]]
    low, high = by_task.quantile(0.05).to_numpy(), by_task.quantile(0.95).to_numpy()
    if not ((low + high > 0) & (high > low)).all():
        return np.zeros(len(trials))
    centre, spread = np.log(low + high), np.log(high - low)
    small, large = centre.sum(axis=1).argmin(), centre.sum(axis=1).argmax()
    moved, grown = centre[large] - centre[small], spread[large] - spread[small]
    in_step = np.abs(grown - moved) <= 0.45 * moved + 0.02
    if not (in_step.all() and (np.sort(moved) >= _SCREEN_RATIOS).all()):
        return np.zeros(len(trials))
    reach = Segments.of(fixations).mean(np.hypot(fixations["x"], fixations["y"]).to_numpy())
    return (
        pd.Series(reach).groupby([trials["participant"], trials["task"]]).transform("mean").values
    )
