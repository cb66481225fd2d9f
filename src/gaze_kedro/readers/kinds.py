"""Whether rows are samples or fixations, and in what unit their times are, from their content."""

import numpy as np
import pandas as pd

from gaze_kedro.readers.columns import TIMES
from gaze_kedro.readers.events import is_fixation, number_fixations
from gaze_kedro.readers.options import Kind, StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.scanpaths.segments import gaze_spread

MILLISECONDS = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}
# Typical sizes in ms. Each range spans a factor of 1000, so that only one unit fits.
_SAMPLE_STEPS, _UNKNOWN_STEPS, _ONSET_STEPS, _DURATIONS = 0.3, 5, 20, 10
_SLOWEST_SAMPLES_MS, _SHORTEST_FIXATION_MS = 160, 50
# From sample to sample the gaze mostly stays put: it moves less than this share of its spread.
_STILL, _FEWEST_SAMPLES = 0.06, 20
_ROWS_OF_EVIDENCE, _ANOTHER_UNIT = 500_000, 150


def settle_kind_and_times(reading: Reading, options: StudyOptions) -> None:
    """Leave samples with a `time`, or fixations with any `onset` and `duration`, in ms."""
    rows, chosen = reading.rows, options.units
    for role in rows.columns.intersection(TIMES):
        if unit := chosen.duration if role == "duration" else chosen.time:
            reading.units[role] = unit
    _discard_rounded_clock(reading)
    steps = _Steps(reading)
    reading.kind = options.rows or reading.kind or steps.kind()
    if reading.kind == "fixations" and "event" in rows:
        reading.drop(~is_fixation(rows.pop("event")), "saccades, blinks and other events")
        steps = _Steps(reading)
    if reading.kind == "samples":
        _settle_samples(reading, steps, options)
    else:
        _settle_fixations(reading, steps)


class _Steps:
    """How the clock and the gaze move from row to row within trials, in the first rows."""

    def __init__(self, reading: Reading) -> None:
        self._reading, rows = reading, reading.rows.iloc[:_ROWS_OF_EVIDENCE]
        self.clock = next((role for role in ("onset", "time") if role in rows), None)
        file = pd.Series(reading.ledger.file_of(rows.index), rows.index)
        keys = [file, *(rows[n] for n in ("participant", "block", "trial", "eye") if n in rows)]
        trial = file.groupby(keys, observed=True, dropna=False).ngroup()
        order = np.lexsort((rows[self.clock] if self.clock else np.arange(len(rows)), trial))
        self.rows, self.file = rows.iloc[order], file.iloc[order]
        self._trial = trial.iloc[order]

    def of(self, role: str) -> pd.Series:
        return self.rows[role].groupby(self._trial).diff()

    def per_trial(self, values: pd.Series) -> pd.Series:
        return values.groupby(self._trial).transform("mean")

    def typical(self) -> float:
        """The clock's mean step without its pauses; a median would mistake bursts for speed."""
        steps = self.of(str(self.clock)).dropna()
        return float(steps[steps <= 3 * steps.quantile(0.95)].mean())

    def kind(self) -> Kind:
        still, rows = self._is_still(), self.rows
        if "duration" in rows or "end" in rows:
            return "samples" if still and self._durations_are_not_the_rows() else "fixations"
        return "samples" if still or (self.clock and self._ticks_like_samples()) else "fixations"

    def _durations_are_not_the_rows(self) -> bool:
        """Samples repeat a fixation's or a trial's duration, or give their own brief one."""
        rows = self.rows
        lasts = rows["duration"] if "duration" in rows else rows["end"] - rows[self.clock or "end"]
        usual = lasts.median()
        if 1 <= usual < _SHORTEST_FIXATION_MS or usual < _SHORTEST_FIXATION_MS / 1000:
            return True
        repeated = (lasts.groupby(self._trial).diff().dropna() == 0).mean() > 0.6
        return repeated and not (self.clock and 0.5 < self.typical() / usual < 10)

    def _ticks_like_samples(self) -> bool:
        """Noisy samples move as much as fixations do, but come faster or more evenly."""
        role, typical = str(self.clock), self.typical()
        unit = self._reading.units.get(role) or _unit_for(typical, _UNKNOWN_STEPS)
        even = (
            role == "time"
            and len(self.rows) > _FEWEST_SAMPLES
            and self.of(role).std() < typical / 10
        )
        return bool(even or typical * MILLISECONDS[unit] <= _SLOWEST_SAMPLES_MS)

    def _is_still(self) -> bool:
        moves, positions = (
            np.hypot(self.of("x"), self.of("y")).dropna(),
            self.rows[["x", "y"]].dropna(),
        )
        if len(moves) < _FEWEST_SAMPLES or not moves.any():
            return False
        # Where the gaze rests in one place most of the time, only its range shows the scale.
        scale = max(
            gaze_spread(positions), (positions.quantile(0.98) - positions.quantile(0.02)).max() / 5
        )
        return bool(moves.median() < _STILL * scale)


def _settle_samples(reading: Reading, steps: _Steps, options: StudyOptions) -> None:
    rows = reading.rows
    if options.sampling_hz:
        clock = np.arange(len(rows)) * 1000 / options.sampling_hz
        reading.headers["time"] = f"study.sampling_hz={options.sampling_hz:g}"
        reading.units["time"] = "ms"
    elif steps.clock:
        role = "time" if "time" in rows else steps.clock
        steps.clock = role
        unit = _settled_unit(reading, role, steps.of(role), steps, steps.typical(), _SAMPLE_STEPS)
        clock = rows[role] if unit == "ms" else rows[role] * MILLISECONDS[unit]
        if role not in reading.units and steps.typical() == 1:
            reading.units["counter"] = reading.headers[role]
        reading.headers["time"], reading.units["time"] = reading.headers[role], unit
    else:
        raise reading.refuse(
            "the gaze barely moves from row to row, so these are samples, and no column is known "
            f"to be their clock. Name it with study.columns.time=COLUMN (not in use: "
            f"{', '.join(reading.label_candidates[:12]) or 'none'}), or give their rate with "
            "study.sampling_hz. If they are fixations after all, set study.rows=fixations."
        )
    for role in rows.columns.intersection(["onset", "end", "duration"]):
        del rows[role], reading.headers[role]
    rows["time"] = clock
    number_fixations(reading)


def _settle_fixations(reading: Reading, steps: _Steps) -> None:
    rows, units = reading.rows, reading.units
    if "time" in rows:
        clock = rows.pop("time")
        if "onset" not in rows:
            rows["onset"], reading.headers["onset"] = clock, reading.headers["time"]
            units |= {"onset": units["time"]} if "time" in units else {}
        del reading.headers["time"]
    if "duration" in rows:
        lasts = steps.rows["duration"]
        units["duration"] = _settled_unit(reading, "duration", lasts, steps, None, _DURATIONS)
        _scale(rows, "duration", MILLISECONDS[units["duration"]])
    if "onset" in rows:
        _settle_onsets(reading, steps)
    for role in rows.columns.intersection(["end", "fixation"]):
        del rows[role]


def _settle_onsets(reading: Reading, steps: _Steps) -> None:
    rows, units, gaps = reading.rows, reading.units, steps.of(str(steps.clock))
    span = rows["end"] - rows["onset"] if "end" in rows else None
    if span is not None and "duration" in rows and "onset" not in units:
        # Ends and durations together give the clock's tick, also where it counts samples.
        tick = float((rows["duration"] / span).median())
        if tick > 0 and not any(0.8 < tick / size < 1.25 for size in MILLISECONDS.values()):
            _scale(rows, "onset", tick)
            units["onset"] = f"steps of {tick:.4g} ms"
            return
    if "onset" not in units and (gaps.dropna() == 1).mean() > 0.9:
        # It numbers the fixations, so it orders them and is no clock.
        rows["rank"] = rows.pop("onset")
        reading.headers["order"] = reading.headers.pop("onset")
        return
    sizes = steps.per_trial(gaps) if span is None or gaps.notna().any() else span
    units["onset"] = _settled_unit(reading, "onset", sizes, steps, None, _ONSET_STEPS)
    if span is not None and "duration" not in rows:
        rows["duration"] = span * MILLISECONDS[units["onset"]]
    _scale(rows, "onset", MILLISECONDS[units["onset"]])


def _settled_unit(
    reading: Reading,
    role: str,
    sizes: pd.Series,
    steps: _Steps,
    typical: float | None,
    least: float,
) -> str:
    """One unit for all the files: the stated one, or that in which the sizes are plausible."""
    if role in reading.units:
        return reading.units[role]
    sizes = sizes[sizes > 0]
    by_file = sizes.groupby(steps.file).median()
    if by_file.max() > _ANOTHER_UNIT * by_file.min():
        small, large = (reading.ledger.paths[int(i)] for i in (by_file.idxmin(), by_file.idxmax()))
        raise reading.refuse(
            f"column {reading.headers[role]!r} seems to be in one unit in {small} and in another "
            f"in {large}. Export them alike, or name the unit in each header, as in 'time [s]'."
        )
    return _unit_for(sizes.median() if typical is None else typical, least)


def unit_of_samples(clock: pd.Series) -> str:
    steps = clock.diff()
    return _unit_for(steps[steps > 0].median(), _SAMPLE_STEPS)


def _unit_for(size: float, least_ms: float) -> str:
    fitting = (u for u, factor in MILLISECONDS.items() if 1 <= size * factor / least_ms < 1000)
    return next(fitting, "ms")


def _scale(rows: pd.DataFrame, role: str, factor: float) -> None:
    if factor != 1:
        rows[role] = rows[role] * factor


def _discard_rounded_clock(reading: Reading) -> None:
    """A spreadsheet saves a long timestamp as 1.70001E+18."""
    rows = reading.rows
    for role in rows.columns.intersection(["time", "onset", "end"]):
        values = rows[role].iloc[:1000].dropna()
        rounded = values.map("{:.5e}".format).astype(float) == values
        if len(values) > 1 and (values > 1e9).all() and rounded.all() and values.duplicated().any():
            header = reading.headers.pop(role)
            if "duration" not in rows:
                raise reading.refuse(
                    f"column {header!r} was rounded, as a spreadsheet does on saving, so it is no "
                    "clock any more. Use the original export."
                )
            del rows[role]
            reading.notes.append(f"Column {header!r} was rounded, so rows keep the file's order.")
