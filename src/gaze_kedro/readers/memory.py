"""Tables that are in memory already: pandas, polars, and pymovements' gaze and events."""

from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import LABEL_NAMES, joined
from gaze_kedro.readers.headers import simplify

_COMPONENTS = {2: ["{}"], 4: ["{}_left", "{}_right"], 6: ["{}_left", "{}_right"]}
_ORIGINS = {"upper left": "top_left", "center": "centre"}


def as_frame(data: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The rows, and the `study` parameters that the object itself states."""
    if isinstance(data, pd.DataFrame):
        return data, {}
    if hasattr(data, "to_pandas"):
        return data.to_pandas(), {}
    import pymovements

    if isinstance(data, pymovements.Events):
        return _of_events(data)
    if isinstance(data, pymovements.Gaze):
        return _of_gaze(data)
    if isinstance(data, pymovements.Dataset) or (isinstance(data, list | tuple) and data):
        frames, stated = zip(*map(as_frame, getattr(data, "gaze", data)), strict=True)
        if any(each != stated[0] for each in stated):
            raise InputError("These recordings differ in their screens.")
        return pd.concat(frames, ignore_index=True), stated[0]
    raise InputError(
        f"A {type(data).__name__} cannot be read. Give a path, a pandas or polars DataFrame, or "
        "pymovements' Gaze or Events."
    )


def _of_events(events: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    frame = events.frame
    rows = frame.filter(frame["name"].str.contains("fixation")).to_pandas()
    if rows["name"].nunique() > 1:
        raise InputError("These events hold the fixations of several detectors. Keep one's.")
    rows = _unpacked(rows, "location", "").rename(columns={"location_x": "x", "location_y": "y"})
    if not {"x", "x_right"} & set(rows):
        raise InputError(
            "These events have no fixations with a place. Add it with "
            "gaze.compute_event_properties(('location', {'position_column': 'pixel'}))."
        )
    stated = {"rows": "fixations", "units": {"time": "ms", "duration": "ms"}}
    return _with_trials(rows.drop(columns="name"), events.trial_columns), stated


def _of_gaze(gaze: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Its samples. Fixations that pymovements detected are in its `events`."""
    rows = gaze.samples.drop("velocity", "acceleration", strict=False).to_pandas()
    rows = rows.assign(
        **{
            k: v
            for k, v in (gaze.metadata or {}).items()
            if k not in rows and pd.api.types.is_scalar(v)
        }
    )
    rows = _with_trials(rows, gaze.trial_columns)
    stated: dict[str, Any] = {"rows": "samples", "units": {"time": "ms"}}
    if "pixel" not in rows:
        return _unpacked(rows, "position", "_deg"), stated
    screen = gaze.experiment and gaze.experiment.screen
    if screen and screen.width_px and screen.height_px:
        sizes = ("width_px", "height_px", "width_cm", "distance_cm")
        stated |= {
            "screen": {n: getattr(screen, n) for n in sizes},
            "origin": _ORIGINS.get(screen.origin),
        }
    rows = _unpacked(rows.drop(columns="position", errors="ignore"), "pixel", "_px")
    return rows, stated


def _unpacked(rows: pd.DataFrame, column: str, unit: str) -> pd.DataFrame:
    """pymovements keeps x and y as one list: the left eye's first, where there are two."""
    if column not in rows or rows[column].isna().all():
        return rows
    parts = pd.DataFrame((lists := rows[column].dropna()).tolist(), lists.index)
    names = [eye.format(axis + unit) for eye in _COMPONENTS[parts.shape[1]] for axis in "xy"]
    return rows.drop(columns=column).join(parts.iloc[:, : len(names)].set_axis(names, axis=1))


def _with_trials(rows: pd.DataFrame, trial_columns: list[str] | None) -> pd.DataFrame:
    """pymovements counts the person and the task among the columns that name a trial."""
    names = list(trial_columns or ())
    people, tasks = (
        [n for n in names if simplify(n) in map(simplify, LABEL_NAMES[role])]
        for role in ("participant", "task")
    )
    parts = [name for name in names if name not in people + tasks]
    if names and not (
        parts and rows.groupby(people + parts).ngroups == rows.groupby(names).ngroups
    ):
        parts = tasks + parts
    return rows.assign(trial=joined([rows[name] for name in parts])) if parts else rows
