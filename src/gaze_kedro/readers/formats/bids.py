"""BIDS eye-tracking: headerless `_physio.tsv.gz` samples, described by JSON sidecars."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.kinds import MILLISECONDS
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.positions import blank_lost_codes
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source, open_sources, open_table
from gaze_kedro.readers.tables import Table, TypedTable
from gaze_kedro.readers.text_tables import Body, TextTable

HEADERS: list[str] = []

_SAMPLES = re.compile(r"_physio\.tsv(\.gz)?$")
_SIDECARS = ("physio.json", "events.json", "events.tsv", "physioevents.json", "physioevents.tsv.gz")
_NUMBERS = {
    "x": ["x_coordinate"],
    "y": ["y_coordinate"],
    "pupil": ["pupil_size"],
    "time": ["timestamp"],
}
_UNITS = {"px": "pix", "deg": "deg", "normalised": "norm"}
_LATEST_START_S, _LONGEST_FIXATION_S = 100, 15


def recognises(source: Source) -> bool:
    return bool(_SAMPLES.search(source.path.name))


def read(source: Source, options: StudyOptions) -> Reading:
    path, sidecar = source.path, _sidecar(source.path, "physio")
    samples = _headerless(source, sidecar)
    found = {names[0]: header for names in _NUMBERS.values() if (header := samples.find(names))}
    frame = samples.read({}, found)
    stamps = frame.get("timestamp", pd.Series(frame.index - 1.0, frame.index))
    tick = _tick_ms(stamps, sidecar, "timestamp" in frame, path)
    frame["timestamp"] = stamps * tick
    frame = _with_trials(frame.assign(**_entities(path)), sidecar, tick, path)

    text = {"participant": ["sub"], "trial": ["@trial"], "stimulus": ["stim_file"]}
    table = TypedTable(path, frame, samples.ledger)
    reading = read_columns(table, options, "BIDS", _NUMBERS, text, {"time": "ms"})
    reading.rows["eye"] = reading.per_file([str(sidecar.get("RecordedEye", ""))])
    described = json.dumps(sidecar.get("pupil_size", {})).casefold()
    reading.pupil_unit = next((kind for kind in ("area", "diameter") if kind in described), None)
    unit = str(sidecar.get("x_coordinate", {}).get("Units", "")).casefold()
    reading.state("samples", next((ours for ours, word in _UNITS.items() if word in unit), None))
    blank_lost_codes(reading, options)
    _move_origin(reading, _sidecar(path, "events").get("StimulusPresentation", {}))
    _mark_tracker_fixations(reading, path, tick)
    return reading


def _tick_ms(stamps: pd.Series, sidecar: dict[str, Any], stamped: bool, path: Path) -> float:
    """The size of the timestamps' unit. Without timestamps, the rows are counted."""
    rate, steps = sidecar.get("SamplingFrequency"), stamps.diff().dropna()
    if stamped and (steps < 0).mean() > 0.05:
        raise InputError(
            f"{path}: the column that its sidecar's Columns call timestamp does not rise, so "
            "that list is in another order than the file. Correct the sidecar."
        )
    if stamped and (unit := sidecar.get("timestamp", {}).get("Units")) in MILLISECONDS:
        return MILLISECONDS[unit]
    if not isinstance(rate, int | float) or rate <= 0:
        raise InputError(f"{path}: its sidecar needs SamplingFrequency, or the timestamp's Units.")
    step = steps[steps <= 3 * steps.quantile(0.75)].mean() if stamped and len(steps) else 1
    tick = 1000 / rate / step
    return next(
        (size for size in MILLISECONDS.values() if stamped and 0.8 < tick / size < 1.25), tick
    )


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """All else in a BIDS dataset, and the other eye's file of a run that has both."""
    samples = [path for path in paths if _SAMPLES.search(path.name)]
    runs: dict[Path, list[Path]] = {}
    for path in samples:
        if "x_coordinate" in _sidecar(path, "physio").get("Columns", ["x_coordinate"]):
            runs.setdefault(path.with_name(re.sub(r"_recording-\w+?_", "_", path.name)), []).append(
                path
            )
    eye = options.eye or "right"
    chosen = {
        min(eyes, key=lambda p: str(_sidecar(p, "physio").get("RecordedEye")).casefold() != eye)
        for eyes in runs.values()
    }
    return set(paths) - chosen if samples else set()


def sidecars(path: Path) -> list[Path]:
    endings = _SIDECARS if _SAMPLES.search(path.name) else ()
    return [file for ending in endings for file in _inherited(path, ending)]


def _entities(path: Path) -> dict[str, str]:
    return dict(part.split("-", 1) for part in path.name.split("_")[:-1] if "-" in part)


def _inherited(path: Path, ending: str) -> list[Path]:
    """The files that apply to `path` under BIDS's inheritance principle, most general first."""
    folders = [path.resolve().parent]
    while any(part.startswith("sub-") for part in folders[-1].parts[-3:]) and len(folders) < 4:
        folders.append(folders[-1].parent)
    own = _entities(path).items()
    return [
        file
        for folder in reversed(folders)
        for file in sorted(folder.glob(f"*{ending}"), key=lambda file: len(file.name))
        if file.name.split("_")[-1] == ending and _entities(file).items() <= own
    ]


def _sidecar(path: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for file in _inherited(path, f"{suffix}.json"):
        try:
            merged |= json.loads(file.read_bytes())
        except (ValueError, TypeError) as error:
            raise InputError(f"{file} is not a JSON object: {error}") from error
    return merged


def _headerless(source: Source, sidecar: dict[str, Any]) -> Table:
    if "Columns" not in sidecar:
        raise InputError(f"{source.path} needs a JSON sidecar that lists its Columns. Restore it.")
    header = "\t".join(sidecar["Columns"]).encode() + b"\n"
    known = set(map(simplify, sidecar["Columns"]))
    return TextTable([Body.of(source.path, header + source.content, known, first_line=0)])


def _with_trials(
    frame: pd.DataFrame, sidecar: dict[str, Any], tick: float, path: Path
) -> pd.DataFrame:
    """Each event that lasts is a trial and lends it its columns; without any, the run is one."""
    entities = (f"{k}-{v}" for k, v in _entities(path).items() if k not in ("sub", "recording"))
    run, events = "_".join(entities) or "1", _lasting_events(path)
    if events is None or events.empty:
        return frame.assign(**{"@trial": run})
    start, first = sidecar.get("StartTime", 0), frame["timestamp"].min()
    if not isinstance(start, int | float):
        raise InputError(f"{path}: StartTime must be one number, for the events to be placed.")
    if tick == 1 and start > _LATEST_START_S and abs(start - first) < 1000:
        start = 0  # eye2bids writes the tracker's own clock here.
    # The timestamps, not the count of rows, since a recording may pause.
    seconds = start + (frame["timestamp"].to_numpy() - first) / 1000
    latest = np.searchsorted(events["onset"], seconds + 1e-9, side="right") - 1
    inside = (latest >= 0) & (
        seconds + 1e-9 < (events.pop("onset") + events.pop("duration")).to_numpy()[latest]
    )
    if not inside.any():
        raise InputError(
            f"{path}: with StartTime {start} s, no sample falls within an event. StartTime and the "
            "events must be in seconds on one clock."
        )
    events["@trial"] = [f"{run}_{number + 1}" for number in events.index]
    labels = events.astype("category").reindex(np.where(inside, latest, -1))
    return frame.assign(**labels.set_axis(frame.index))


def _lasting_events(path: Path) -> pd.DataFrame | None:
    """Events within another are dropped, as a key press is, unless they fill most of it."""
    for file in _inherited(path, "events.tsv")[-1:]:
        table = open_table(file, {"onset", "duration"})
        timing = {name: table.require(name, [name]) for name in ("onset", "duration")}
        events = table.read({h: h for h in table.headers if h and h not in timing.values()}, timing)
        events = events[events["duration"] > 0].sort_values(list(timing), ascending=[True, False])
        ends = events["onset"] + events["duration"]
        inner = ends <= ends.cummax().shift() + 1e-9
        family = (~inner).cumsum()
        filled = (
            events["duration"]
            .where(inner, 0)
            .groupby(family)
            .transform(lambda d: d.sum() * ((d > 0).sum() > 1))
        )
        replaced = filled > events["duration"].groupby(family).transform("first") / 2
        return events[inner == replaced].reset_index(drop=True)
    return None


def _move_origin(reading: Reading, screen: dict[str, Any]) -> None:
    if "ScreenOrigin" not in screen:
        return
    words = {str(word).casefold().replace("centre", "center") for word in screen["ScreenOrigin"]}
    if not words or words - {"top", "bottom", "left", "right", "center"}:
        raise reading.refuse(f"ScreenOrigin is {screen['ScreenOrigin']}, which is no origin.")
    reading.origin = "top_left"
    if words == {"top", "left"}:
        return
    if reading.position_unit == "deg":
        reading.origin = "centre" if words == {"center"} else None
        return
    rows = reading.rows
    small = reading.position_unit != "px" and rows["x"].abs().quantile(0.9) <= 2
    size = [1, 1] if small else screen.get("ScreenResolution")
    if not isinstance(size, list):
        raise reading.refuse("ScreenOrigin is not top left, so ScreenResolution is needed.")
    x, y = rows["x"], rows["y"]
    rows["x"] = x if "left" in words else size[0] - x if "right" in words else x + size[0] / 2
    rows["y"] = y if "top" in words else size[1] - y if "bottom" in words else size[1] / 2 - y


def _mark_tracker_fixations(reading: Reading, path: Path, tick: float) -> None:
    """`_physioevents` gives the times of the tracker's fixations, and the samples their places."""
    for file in _inherited(path, "physioevents.tsv.gz")[-1:]:
        sidecar, time = _sidecar(path, "physioevents"), reading.rows["time"]
        table = _headerless(open_sources(file, ())[0], sidecar)
        if not all(table.has_any([name]) for name in ("trial_type", "onset", "duration")):
            return
        events = table.read({"kind": "trial_type"}, {"onset": "onset", "duration": "duration"})
        events = events[events["kind"] == "fixation"].sort_values("onset")
        if events.empty:
            return
        if sidecar.get("OnsetSource", sidecar.get("ForeignIndexColumn", "n/a")) == "n/a":
            onsets = np.interp(events["onset"], time.index - 1, time)
        else:
            onsets = events["onset"].to_numpy() * tick
        # The specification asks for seconds; its own example, and eye2bids, have milliseconds.
        in_ms = events["duration"].median() > _LONGEST_FIXATION_S
        ends = onsets + events["duration"].to_numpy() * (1 if in_ms else 1000)
        latest = np.searchsorted(onsets, time, side="right") - 1
        reading.rows["fixation"] = np.where(time < ends[latest], latest, -1)
