"""Areas of interest from a table: a row per rectangle or polygon, or per corner of a polygon."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.readers.columns import LABEL_NAMES
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.labels import file_key, match_key
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import open_table
from gaze_kedro.scanpaths.table import OUTSIDE

_NAMES = ["area", "area_name", "aoi", "aoi_name", "roi", "ia_label", "name", "label"]
_POLYGON = ["polygon", "points", "vertices"]
_NUMBERS = {
    "left": ["left", "x_min", "x1", "ia_left", "x"],
    "top": ["top", "y_min", "y1", "ia_top", "y"],
    "right": ["right", "x_max", "x2", "ia_right"],
    "bottom": ["bottom", "y_max", "y2", "ia_bottom"],
    "width": ["width", "w"],
    "height": ["height", "h"],
}
_LEAST_INSIDE = 0.01

# `stimulus` (None for all), `name` and `corners`.
Area = dict[str, Any]


def read_areas(path: Path, decimal: str | None) -> list[Area]:
    text_names = {"name": _NAMES, "stimulus": LABEL_NAMES["stimulus"], "polygon": _POLYGON}
    known = {simplify(name) for names in (text_names | _NUMBERS).values() for name in names}
    table = open_table(path, known)
    table.require("area", _NAMES)
    text, numbers = (
        {role: header for role, names in group.items() if (header := table.find(names))}
        for group in (text_names, _NUMBERS)
    )
    rows = table.read(text, numbers, decimal).astype(dict.fromkeys(text, object))
    rows = rows.reindex(columns=[*text_names, *_NUMBERS])
    rows["right"] = rows["right"].fillna(rows["left"] + rows["width"])
    rows["bottom"] = rows["bottom"].fillna(rows["top"] + rows["height"])
    areas = []
    for (stimulus, name), parts in rows.groupby(["stimulus", "name"], dropna=False, sort=False):
        for corners in _outlines(parts):
            if pd.isna(name) or corners.size < 6 or corners.size % 2 or np.isnan(corners).any():
                raise InputError(
                    f"{path}, line {parts.index[0]}: an area needs a name, and left, top, right "
                    "and bottom; or x, y, width and height; or a polygon of three or more corners."
                )
            key = None if pd.isna(stimulus) else _stimulus_key(stimulus)
            areas.append(
                {"stimulus": key, "name": name, "corners": corners.reshape(-1, 2).tolist()}
            )
    if not areas:
        raise InputError(f"{path} has a header but no areas.")
    return areas


def _outlines(parts: pd.DataFrame) -> list[np.ndarray]:
    if parts[["right", "bottom", "polygon"]].isna().all(axis=None):
        return [parts[["left", "top"]].to_numpy(float)]
    return [
        np.array(re.findall(r"-?\d*\.?\d+", row.polygon), float)
        if isinstance(row.polygon, str)
        else np.array(
            [row.left, row.top, row.right, row.top, row.right, row.bottom, row.left, row.bottom]
        )
        for row in parts.itertuples()
    ]


def assign_areas(reading: Reading, areas: list[Area]) -> None:
    """Where areas overlap, the smallest wins."""
    from matplotlib.path import Path as Outline

    rows, by_stimulus = reading.rows, {}
    if "stimulus" in rows:
        keys = rows["stimulus"].map(_stimulus_key, na_action="ignore")
        by_stimulus = rows.groupby(keys, observed=True).indices
    positions, names = rows[["x", "y"]].to_numpy(float), np.full(len(rows), None, object)
    everything = np.arange(len(rows))
    shown = [
        everything if a["stimulus"] is None else by_stimulus.get(a["stimulus"], []) for a in areas
    ]
    for places in shown:
        names[places] = OUTSIDE
    if not (known := pd.notna(names)).any():
        listed = listing({area["stimulus"]: None for area in areas}, 4)
        raise reading.refuse(f"none of its stimuli is among those of study.areas, {listed}.")
    for area, places in sorted(zip(areas, shown, strict=True), key=lambda pair: -_size(pair[0])):
        if len(places):
            names[places[Outline(area["corners"]).contains_points(positions[places])]] = area[
                "name"
            ]
    if (inside := (names[known] != OUTSIDE).mean()) < _LEAST_INSIDE:
        raise reading.refuse(
            "hardly any fixation falls in an area of study.areas. Give them in the positions' "
            f"units ({reading.position_unit or 'unknown'}), from the top left."
        )
    rows["area"] = pd.Categorical(names)
    reading.notes.append(f"{inside:.0%} of the fixations fall in an area of study.areas.")
    if not known.all():
        bare = rows["stimulus"][~known].unique()
        reading.notes.append(f"study.areas has none for {len(bare)} stimuli: {listing(bare, 5)}.")


def _stimulus_key(name: str) -> str:
    return match_key(file_key(name))


def _size(area: Area) -> float:
    x, y = np.transpose(area["corners"])
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
