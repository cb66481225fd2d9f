"""Pupil Labs Neon and Pupil Cloud: fixations or gaze, in the scene camera or mapped."""

from pathlib import Path

from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import Source, open_table
from gaze_kedro.readers.tables import Table

_NUMBERS = {
    "x": ["fixation x"],
    "y": ["fixation y"],
    "onset": ["start timestamp"],
    "duration": ["duration"],
}
_SAMPLES = {
    "x": ["gaze position on surface x", "gaze position in reference image x", "gaze x"],
    "y": ["gaze position on surface y", "gaze position in reference image y", "gaze y"],
    "time": ["timestamp"],
    "fixation": ["fixation id"],
    "blink": ["blink id"],
}
_PLACES = ("on surface", "in reference image")
_TEXT = {
    "session": ["recording id"],
    "trial": ["section id", "recording id"],
    "validity": ["worn"],
    "on_surface": [
        f"{kind} detected {place}" for kind in ("fixation", "gaze") for place in _PLACES
    ],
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
    table = source.table
    samples = table.has_any(_SAMPLES["x"]) and table.has_any(["recording id"])
    return (samples and table.has_any(["timestamp"])) or _has_fixations(table)


def read(source: Source, options: StudyOptions) -> Reading:
    fixations = _has_fixations(source.table)
    numbers = _NUMBERS if fixations else _SAMPLES
    reading = read_columns(source.table, options, "Pupil Cloud", numbers, _TEXT)
    reading.state("fixations" if fixations else "samples", origin="top_left")
    if "on_surface" in reading.rows:
        reading.keep_on_surface()
    rows = reading.rows
    if "blink" in rows:
        reading.blank(rows.pop("blink").notna())
    if "fixation" in rows and (numbered := rows.pop("fixation")).notna().any():
        rows["fixation"] = numbered.fillna(-1)
    if "participant" not in rows and "session" in rows:
        wearers, session = _wearers(source.path), rows["session"].astype(object)
        rows["participant"] = session.map(wearers).fillna(session).astype("category")
        named = session.isin(wearers).all()
        reading.headers["participant"] = "the wearer's name" if named else "recording id"
        if not named:
            reading.notes.append(
                "No sections.csv names the wearers, so each recording counts as one participant."
            )
    return reading


def _has_fixations(table: Table) -> bool:
    return table.has_any(["fixation x"]) and table.has_any(["start timestamp"])


def sidecars(path: Path) -> list[Path]:
    if not path.stem.startswith(("fixations", "gaze")):
        return []
    nearby = (folder / "sections.csv" for folder in path.resolve().parents[:2])
    return [sections for sections in nearby if sections.is_file()]


def _wearers(path: Path) -> dict[str, str]:
    for sections in sidecars(path):
        table = open_table(sections, {"recordingid"})
        if (session := table.find(["recording id"])) and (name := table.find(["wearer name"])):
            rows = table.read({"session": session, "name": name}, {}).dropna()
            return dict(zip(rows["session"], rows["name"], strict=True))
    return {}


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """Of one export, its fixations are read, or else its gaze."""
    chosen = {
        p.parent: p for name in ("gaze.csv", "fixations.csv") for p in paths if p.name == name
    }
    folders = chosen.keys() | {folder.parent for folder in chosen}
    others = {path for path in paths if path.parent in folders and path.stem in _OTHER_EXPORTS}
    return others - set(chosen.values())
