"""Whether new recordings are measured as a decoder's training study was."""

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.scanpaths.table import StudyInfo, measures_of

# People, screens and trackers differ by less than this factor; units differ by more.
_PLAUSIBLE_FACTOR = {"position": 8, "duration": 10, "pupil": 8}
_MARGIN, _MOST_OUTSIDE = 0.1, 0.5

Ranges = dict[str, list[float]]


def ranges_of(fixations: pd.DataFrame) -> Ranges:
    """Per measure: nearly its lowest value, nearly its highest, and a large magnitude."""
    return {
        name: [*map(float, np.nanquantile(values, [0.002, 0.998])), _magnitude(values)]
        for name in measures_of(fixations)
        for values in [fixations[name].to_numpy(float)]
    }


def check_comparable(fixations: pd.DataFrame, trained: StudyInfo, ranges: Ranges) -> None:
    new = StudyInfo.of(fixations)

    def refuse(
        problem: str, remedy: str = "Convert them, or train on recordings like them."
    ) -> None:
        raise InputError(f"{new.name}: {problem} {remedy}")

    if trained.simulated and not new.simulated:
        refuse(
            "this decoder was trained on the simulated study, and knows nothing about real gaze.",
            "Train one with --pipelines=decoding --params study.path=YOUR_LABELLED_RECORDINGS.",
        )
    needed = ["participant", "trial", *ranges]
    if missing := [
        name for name in needed if name not in fixations or fixations[name].isna().all()
    ]:
        refuse(
            f"the decoder needs the column(s) {listing(missing)}, which these recordings lack.",
            "Name them under study.columns, or train on a study without them.",
        )
    for kind in ("position_unit", "pupil_unit") if "pupil" in ranges else ("position_unit",):
        ours, theirs = getattr(trained, kind), getattr(new, kind)
        if ours and theirs and ours != theirs:
            refuse(f"the {kind.replace('_', ' ')} is {theirs}, and the decoder learned {ours}.")

    columns = {name: fixations[name].to_numpy(float) for name in ranges}
    for participant, rows in fixations.groupby("participant", sort=False).indices.items():
        if problem := _mismatch({name: values[rows] for name, values in columns.items()}, ranges):
            refuse(f"participant {participant!r} {problem}")


def _mismatch(columns: dict[str, np.ndarray], ranges: Ranges) -> str | None:
    for kind, factor in _PLAUSIBLE_FACTOR.items():
        names = [name for name in (["x", "y"] if kind == "position" else [kind]) if name in ranges]
        if not names:
            continue
        found = max(_magnitude(columns[name]) for name in names)
        learned = max(ranges[name][2] for name in names)
        if np.isnan(found):
            return f"has no {kind}, which the decoder needs."
        if not learned / factor <= found <= learned * factor:
            return (
                f"has {kind} values of about {found:.3g}, and the decoder learned about "
                f"{learned:.3g}: the units differ."
            )
    outside = np.zeros(len(columns["x"]), bool)
    for axis in "xy":
        low, high, _ = ranges[axis]
        outside |= np.abs(columns[axis] - (low + high) / 2) > (high - low) * (0.5 + _MARGIN)
    if outside.mean() > _MOST_OUTSIDE:
        return (
            f"has {outside.mean():.0%} of their fixations outside the area that the decoder "
            "learned: the screen or the origin differs."
        )
    return None


def _magnitude(values: np.ndarray) -> float:
    known = np.abs(values[~np.isnan(values)])
    return float(np.quantile(known, 0.9)) if len(known) else np.nan
