"""Pupil Labs Core: Pupil Player's fixations, in the scene camera or on a surface."""

from pathlib import Path

from gaze_kedro.readers.columns import read_columns
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.recording import Recording
from gaze_kedro.readers.source import Source

_NUMBERS = {
    "x": ["norm_pos_x"],
    "y": ["norm_pos_y"],
    "onset": ["start_timestamp"],
    "duration": ["duration"],
}
HEADERS = ["norm_pos_x", "norm_pos_y", "start_timestamp", "gaze_timestamp"]


def recognises(source: Source) -> bool:
    return source.table.has_any(["norm_pos_x"]) and source.table.has_any(HEADERS[2:])


def read(source: Source, options: StudyOptions) -> Recording:
    numbers = _NUMBERS
    if not source.table.has_any(["start_timestamp"]):
        numbers = {"x": ["norm_pos_x"], "y": ["norm_pos_y"], "time": ["gaze_timestamp"]}
    text = {"on_surface": ["on_surf", "on_srf"]}
    recording = read_columns(
        source.table, options, "Pupil Core", numbers, text, {"onset": "s", "time": "s"}
    )
    recording.position_unit = "normalised"
    if "on_surface" in recording.rows:
        # A fixation on a surface is repeated for every frame of the scene video.
        recording.rows = recording.rows.drop_duplicates(
            ["onset"] if "onset" in recording.rows else None
        )
        recording.drop_unless_true("on_surface", "fixations off the surface")
    recording.rows = recording.rows.assign(y=1 - recording.rows["y"])
    return recording


def companions(paths: list[Path], options: StudyOptions) -> set[Path]:
    """Of one export, only its surface fixations are read, or else its plain ones."""
    passed_over = set()
    for export in (path.parent for path in paths if path.name == "export_info.csv"):
        files = {path for path in paths if path.is_relative_to(export)}
        on_surface = {path for path in files if path.name.startswith("fixations_on_surface")}
        plain, samples = (
            {export / name} & files for name in ("fixations.csv", "gaze_positions.csv")
        )
        passed_over |= files - (on_surface or plain or samples)
    return passed_over
