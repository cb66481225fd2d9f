"""Pupil Labs Neon and Pupil Cloud: fixations in the scene camera, on a surface or on an image."""

from pathlib import Path

from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.recording import Recording
from gaze_kedro.readers.source import Source

_NUMBERS = {
    "x": ["fixation x"],
    "y": ["fixation y"],
    "onset": ["start timestamp"],
    "duration": ["duration"],
}
_TEXT = {
    "session": ["recording id"],
    "trial": ["section id"],
    "on_surface": ["fixation detected on surface", "fixation detected in reference image"],
}
HEADERS = ["fixation x", "fixation y", "start timestamp", "fixation id", "section id"]
_OTHER_EXPORTS = {
    *(
        "3d_eye_states",
        "aoi_fixations",
        "aoi_metrics",
        "aoi_positions",
        "blinks",
        "enrichment_info",
    ),
    *("events", "gaze", "imu", "labels", "saccades", "sections", "surface_positions", "template"),
    "world_timestamps",
}


def recognises(source: Source) -> bool:
    return all(source.table.has_any([name]) for name in ("fixation x", "start timestamp"))


def read(source: Source, options: StudyOptions) -> Recording:
    recording = read_columns(source.table, options, "Pupil Cloud", _NUMBERS, _TEXT)
    if "on_surface" in recording.rows:
        recording.drop_unless_true("on_surface", "fixations off the surface")
    rows = recording.rows
    if "participant" not in rows and "session" in rows:
        wearers, session = _wearers(source.path), rows["session"].astype(object)
        rows["participant"] = session.map(wearers).fillna(session)
        if not session.isin(wearers).all():
            recording.notes.append(
                "No sections.csv names the wearers, so each recording counts as one participant."
            )
    return recording


def sidecars(path: Path) -> list[Path]:
    nearby = (folder / "sections.csv" for folder in path.resolve().parents[:2])
    return [sections for sections in nearby if sections.is_file()]


def _wearers(path: Path) -> dict[str, str]:
    for sections in sidecars(path):
        table = Source(sections, {"recordingid"}).table
        if (session := table.find(["recording id"])) and (name := table.find(["wearer name"])):
            rows = table.read({"session": session, "name": name}, {}).dropna()
            return dict(zip(rows["session"], rows["name"], strict=True))
    return {}


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    exports = {path.parent for path in paths if path.name == "fixations.csv"}
    folders = exports | {folder.parent for folder in exports}
    return {path for path in paths if path.parent in folders and path.stem in _OTHER_EXPORTS}
