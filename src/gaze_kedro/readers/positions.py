"""Codes for lost gaze, and the unit and origin of the positions that are left."""

import numpy as np
import pandas as pd

from gaze_kedro.readers.options import Screen, StudyOptions
from gaze_kedro.readers.reading import Reading

_USUAL_CODES = [9999, 32767, 32768, 65535, 99999, -999, -9999, -32767, -32768, -99999]
_NO_POSITION = 1e5
_ROWS_OF_EVIDENCE = 200_000
_LARGEST_NORMALISED, _SURELY_NOT_NORMALISED = 2, 30
# With more than this share of positions below zero, the origin is not a corner.
_MOST_NEGATIVE = 0.2


def blank_lost_codes(reading: Reading, options: StudyOptions) -> None:
    rows, codes = reading.rows, options.lost_values
    for side in ("", "left_"):
        if not codes or f"{side}x" not in rows:
            continue
        x, y = (rows[side + axis].to_numpy() for axis in "xy")
        lost = _coded(x, y) if codes == "auto" else np.isin(x, codes) | np.isin(y, codes)
        if lost.any():
            first = int(np.argmax(lost))
            reading.notes.append(
                f"Positions such as {x[first]:g}, {y[first]:g} were taken for lost gaze "
                "(study.lost_values)."
            )
            reading.blank(lost, side)


def _coded(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The usual codes, 0 or -1 on both axes, and any far negative point that keeps recurring."""
    lost = (x == y) & ((x == 0) | (x == -1))
    for values in (x, y):
        lost |= (values >= _NO_POSITION) | (values <= -_NO_POSITION) | np.isin(values, _USUAL_CODES)
    step = len(x) // _ROWS_OF_EVIDENCE + 1
    found = [pd.Series(values[::step][~lost[::step]]).value_counts() for values in (x, y)]
    if min(map(len, found)) > 1:
        # Over distinct values, so that a code cannot pass for typical by being common.
        bulk = np.array([np.quantile(counts.index, [0.1, 0.9]) for counts in found])
        far = np.minimum(bulk[:, 0] - np.ptp(bulk, axis=1).max(), 0)
        outside = pd.Series((x + 1j * y)[((x < far[0]) | (y < far[1])) & ~lost]).value_counts()
        for code in outside.index[outside >= max(3, len(x) / 1000)]:
            lost |= (x == code.real) & (y == code.imag)
        if (bulk[:, 0] < 0).all() and ((x == 0) & (y == 0)).mean() < 0.001:
            # Around a centred origin, a rare 0, 0 is a place like any other.
            lost &= (x != 0) | (y != 0)
    return lost


def settle_positions(reading: Reading, options: StudyOptions) -> None:
    """Leave positions with the origin top left, and in pixels if the screen allows that."""
    rows = reading.rows
    sample = rows[["x", "y"]].iloc[:: len(rows) // _ROWS_OF_EVIDENCE + 1].dropna()
    origin, screen = options.origin or reading.origin, options.screen
    centred = origin == "centre" or (not origin and ((sample < 0).mean() > _MOST_NEGATIVE).any())
    unit = options.units.position or reading.position_unit
    unit = unit or (None if centred else _unit_by_size(reading, sample))
    if screen and unit != "deg" and centred and not (origin and unit):
        raise reading.refuse(
            "many positions are negative, so their origin and unit must be known to place them on "
            "study.screen. Set study.origin=centre and study.units.position (px, deg, or "
            "normalised to the screen's width and height), or leave study.screen out."
        )
    if screen and unit == "normalised":
        rows["x"], rows["y"], unit = rows["x"] * screen.width_px, rows["y"] * screen.height_px, "px"
    if origin in ("bottom_left", "centre"):
        _move_origin(reading, origin == "centre", _size(unit, screen))
    elif centred and not origin:
        reading.notes.append(
            "Many positions are negative, so the origin is unknown; they are kept as they are "
            "(study.origin)."
        )
    reading.position_unit, reading.origin = unit, origin or (None if centred else "top_left")


def _size(unit: str | None, screen: Screen | None) -> tuple[float, float] | None:
    if unit == "px" and screen:
        return screen.width_px, screen.height_px
    return (1, 1) if unit == "normalised" else None


def _move_origin(reading: Reading, centred: bool, size: tuple[float, float] | None) -> None:
    """Both kinds count upward. Without the screen's size, y is only turned downward."""
    rows, (width, height) = reading.rows, size or (0, 0)
    rows["x"] = rows["x"] + width / 2 * centred
    rows["y"] = (height / 2 if centred else height) - rows["y"]


def _unit_by_size(reading: Reading, sample: pd.DataFrame) -> str | None:
    reach = sample.abs().max(axis=1)
    by_file = reach.groupby(reading.ledger.file_of(sample.index)).quantile(0.9)
    if by_file.min() <= _LARGEST_NORMALISED and by_file.max() > _SURELY_NOT_NORMALISED:
        small, large = (reading.ledger.paths[int(i)] for i in (by_file.idxmin(), by_file.idxmax()))
        raise reading.refuse(
            f"the files disagree on the position unit: px in {large} and normalised in {small}. "
            "Export them alike."
        )
    return "normalised" if reach.quantile(0.9) <= _LARGEST_NORMALISED else "px"
