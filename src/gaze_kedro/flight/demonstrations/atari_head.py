"""Trials of Atari-HEAD (Zhang et al. 2019), each a folder with `frames.zip` and `gaze.csv.zip`."""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.actions import CHOICE

LOG, _FRAMES = "gaze.csv.zip", "frames.zip"
_SCREEN = (160, 210)
_MOVES = ["UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT"]
# The Arcade Learning Environment's actions, by their numbers.
_ACTIONS = dict(enumerate(["NOOP", "FIRE", *_MOVES, *(f"{move}FIRE" for move in _MOVES)]))


def read_trial(log: Path) -> pd.DataFrame:
    """A row per frame that has an action, in time order, with its median gaze on the screen."""
    archive = log.with_name(_FRAMES)
    try:
        samples = pd.read_csv(log).rename(columns={"gaze_position_x": "x", "gaze_position_y": "y"})
        gaze = samples[["x", "y"]] / _SCREEN
        samples[["gaze_x", "gaze_y"]] = gaze[((gaze >= 0) & (gaze <= 1)).all(axis=1)]
        rows = samples.groupby("frame_id")[["action", "gaze_x", "gaze_y"]].median().reset_index()
        rows["row"] = rows["frame_id"].str.rpartition("_")[2].astype(int)
        with zipfile.ZipFile(archive) as frames:
            stored = set(frames.namelist())
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{log.parent} is no whole trial of Atari-HEAD: {error!r}") from error
    rows = rows.dropna(subset="action").sort_values("row", ignore_index=True)
    names = rows.pop("frame_id") + ".png"
    if missing := sorted(set(names) - stored):
        raise InputError(f"{archive} lacks {missing[0]}, which {LOG} lists.")
    if unknown := set(rows["action"]) - set(_ACTIONS):
        raise InputError(f"{log} has the action {unknown.pop():g}, which no Atari game has.")
    rows[CHOICE] = rows["action"].map(_ACTIONS)
    return rows.assign(
        frame=f"{archive}/" + names, flight=str(log.parent), gaze_source="human", log=str(log)
    )


def contents(frames: Iterable[str]) -> Iterator[bytes]:
    """Each frame's file, from its folder or its trial's archive."""
    with ExitStack() as stack:
        archives: dict[Path, zipfile.ZipFile] = {}
        for path in map(Path, frames):
            if path.parent.name != _FRAMES:
                yield path.read_bytes()
                continue
            if path.parent not in archives:
                archives[path.parent] = stack.enter_context(zipfile.ZipFile(path.parent))
            yield archives[path.parent].read(path.name)
