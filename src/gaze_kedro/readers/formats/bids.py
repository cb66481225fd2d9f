"""BIDS eye-tracking: headerless `_physio.tsv.gz` samples, described by JSON sidecars."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.errors import InputError
from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.recording import Recording
from gaze_kedro.readers.source import Source
from gaze_kedro.readers.tables import Table, simplify

HEADERS: list[str] = []

_SAMPLES = re.compile(r"_physio\.tsv(\.gz)?$")
_SIDECARS = ("physio.json", "events.json", "events.tsv", "physioevents.json", "physioevents.tsv.gz")
_NUMBERS = {
    "x": ["x_coordinate"],
    "y": ["y_coordinate"],
    "pupil": ["pupil_size"],
    "time": ["timestamp"],
}


def recognises(source: Source) -> bool:
    return bool(_SAMPLES.search(source.path.name))


def read(source: Source, options: StudyOptions) -> Recording:
    path, sidecar = source.path, _sidecar(source.path, "physio")
    samples = _headerless(source, sidecar)
    found = {names[0]: header for names in _NUMBERS.values() if (header := samples.find(names))}
    frame = samples.read({}, found)
    # `seconds` is the run's clock, on which events are given; `timestamp` is the tracker's own.
    seconds = sidecar.get("StartTime", 0) + np.arange(len(frame)) / sidecar.get(
        "SamplingFrequency", np.nan
    )
    frame = frame.assign(**_entities(path))
    if "timestamp" not in frame:
        frame["timestamp"] = seconds
    frame = _with_trials(frame, seconds, path)

    units = {"time": sidecar.get("timestamp", {}).get("Units", "")}
    text = {"participant": ["sub"], "trial": ["@trial"], "stimulus": ["stim_file"]}
    recording = read_columns(Table.of(path, frame), options, "BIDS", _NUMBERS, text, units)
    recording.drop(recording.rows["trial"].isna(), "samples between events")
    recording.rows["eye"] = str(sidecar.get("RecordedEye", ""))
    described = json.dumps(sidecar.get("pupil_size", {})).casefold()
    recording.pupil_unit = next((kind for kind in ("area", "diameter") if kind in described), None)
    _move_origin(recording, _sidecar(path, "events").get("StimulusPresentation", {}))
    _mark_tracker_fixations(recording, frame["timestamp"])
    return recording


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
        min(eyes, key=lambda p: _sidecar(p, "physio").get("RecordedEye") != eye)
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
    return Table(
        source.path, header + source.content, set(map(simplify, sidecar["Columns"])), first_line=0
    )


def _with_trials(frame: pd.DataFrame, seconds: np.ndarray, path: Path) -> pd.DataFrame:
    """Each event that lasts is a trial and lends it its columns; without any, the run is one."""
    run = (
        "_".join(f"{k}-{v}" for k, v in _entities(path).items() if k not in ("sub", "recording"))
        or "1"
    )
    for file in _inherited(path, "events.tsv")[-1:]:
        table = Source(file, {"onset", "duration"}).table
        timing = {name: table.require(name, [name]) for name in ("onset", "duration")}
        events = table.read(
            {name: name for name in table.headers if name not in timing.values()}, timing
        )
        events = events[events["duration"] > 0].sort_values("onset").reset_index(drop=True)
        if len(events) and np.isfinite(seconds).all():
            events["@trial"] = [f"{run}_{number + 1}" for number in events.index]
            latest = np.searchsorted(events["onset"], seconds, side="right") - 1
            inside = seconds < (events["onset"] + events["duration"]).to_numpy()[latest]
            labels = (
                events.drop(columns=list(timing))
                .astype("category")
                .reindex(np.where(inside, latest, -1))
            )
            return frame.assign(**labels.set_axis(frame.index))
    return frame.assign(**{"@trial": run})


def _move_origin(recording: Recording, screen: dict[str, Any]) -> None:
    vertical, horizontal = screen.get("ScreenOrigin", ["top", "left"])
    if (vertical, horizontal) == ("top", "left"):
        return
    size = [1, 1] if recording.position_unit == "normalised" else screen.get("ScreenResolution")
    if not isinstance(size, list):
        raise InputError(
            f"{recording.path}: ScreenOrigin is not top left, so ScreenResolution is needed."
        )
    x, y = recording.rows["x"], recording.rows["y"]
    recording.rows["x"] = {"left": x, "center": x + size[0] / 2, "right": size[0] - x}[horizontal]
    recording.rows["y"] = {"top": y, "center": size[1] / 2 - y, "bottom": size[1] - y}[vertical]


def _mark_tracker_fixations(recording: Recording, timestamps: pd.Series) -> None:
    """`_physioevents` gives the times of the tracker's fixations, and the samples their places."""
    for file in _inherited(recording.path, "physioevents.tsv.gz")[-1:]:
        sidecar = _sidecar(recording.path, "physioevents")
        if "timestamp" not in (sidecar.get("OnsetSource"), sidecar.get("ForeignIndexColumn")):
            return
        table = _headerless(Source(file, ()), sidecar)
        if not all(table.has_any([name]) for name in ("trial_type", "onset", "duration")):
            return
        events = table.read({"kind": "trial_type"}, {"onset": "onset", "duration": "duration"})
        events = events[events["kind"] == "fixation"].sort_values("onset")
        if len(events):
            rows = recording.rows
            latest = np.searchsorted(events["onset"], timestamps[rows.index], side="right") - 1
            onset_ms = np.interp(events["onset"], timestamps[rows.index], rows["time"])
            inside = rows["time"] < (onset_ms + 1000 * events["duration"].to_numpy())[latest]
            rows["fixation"] = np.where(inside, latest, -1)
