"""Read recordings in GRIL's layout: folders with `log.csv` and `rgb/rgb_N.png`."""

import re
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.actions import CHOICE, CONTINUOUS, Actions
from gaze_kedro.flight.demonstrations import atari_head
from gaze_kedro.flight.rules import CONTROLS
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.source import open_table
from gaze_kedro.readers.tables import Table

GAZE = ["gaze_x", "gaze_y"]
_STICKS = {name: f"{CONTINUOUS}{name}" for name in CONTROLS}
_ACTION = re.compile(r"\s*act[\W_]", re.IGNORECASE)
_KNOWN = {simplify(name) for name in [*_STICKS.values(), CHOICE, *GAZE, "rgb_addr"]}
# Gaze is 0 to 1. Trackers report a little beyond the frame's edge; pixels would be far beyond.
_FARTHEST_GAZE = 3


def read_logs(folder: Path) -> pd.DataFrame:
    """A row per frame: its file, actions and gaze (NaN if missing), and its place in its log."""
    readers = {"log.csv": _read_log, atari_head.LOG: atari_head.read_trial}
    logs = [
        path
        for path in sorted(folder.rglob("*.[cC][sS][vV]*"))
        if path.name.lower() in readers
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not logs:
        raise InputError(
            f"There is no log.csv under {folder}. Set gril.demonstrations.path to a folder of "
            "recordings, each with log.csv and rgb/."
        )
    tables = [readers[path.name.lower()](path) for path in logs]
    for path, table in zip(logs, tables, strict=True):
        first, own = Actions.of(tables[0]), Actions.of(table)
        if set(first.columns) != set(own.columns):
            raise InputError(f"{path} has {own}, and {logs[0]} has {first}. Keep them apart.")
    return pd.concat(tables, ignore_index=True)


def _continuous_actions(table: Table) -> dict[str, str]:
    """The header of each, by its name. A log with only a column `action` has none."""
    found = {f"{CONTINUOUS}{simplify(h)[3:]}": h for h in table.headers if _ACTION.match(h)}
    if not found and table.find([CHOICE]):
        return {}
    if found.keys() <= set(_STICKS.values()) or found.keys() >= set(_STICKS.values()):
        return {name: table.require(header, [header]) for name, header in _STICKS.items()}
    return found


def _read_log(path: Path) -> pd.DataFrame:
    table = open_table(path, _KNOWN)
    text = {"frame": table.require("rgb_addr", ["rgb_addr"])}
    numbers = dict(controls := _continuous_actions(table))
    actions = list(controls) or [CHOICE]
    optional = ["epi_num", "gaze_source", *([] if controls else [CHOICE])]
    text |= {name: found for name in optional if (found := table.find([name]))}
    if table.find(GAZE):
        numbers |= {name: table.require(name, [name]) for name in GAZE}
    rows = table.read(text, numbers).astype(dict.fromkeys(text, object))
    rows = rows.reindex(columns=["frame", *actions, *GAZE, "epi_num", "gaze_source"])

    if rows.empty:
        raise InputError(f"{path} has a header and no rows. Restore it, or remove its folder.")

    def refuse(wrong: pd.Series, problem: str) -> None:
        if wrong.any():
            line = wrong.idxmax()
            raise InputError(f"{path}, row {line}: {problem.format(**rows.loc[line])}")

    refuse(rows[["frame", *actions]].isna().any(axis=1), "the row is cut short. Delete it.")
    for name, header in controls.items():
        refuse(
            rows[name].abs() > 1, f"{header.strip()} is {{{name}:g}}, outside the sticks' -1 to 1."
        )
    refuse(
        (rows[GAZE].abs() > _FARTHEST_GAZE).any(axis=1),
        "the gaze is {gaze_x:g}, {gaze_y:g}. It must run from 0 to 1, with -1 for missing.",
    )
    rows.loc[~((rows[GAZE] >= 0) & (rows[GAZE] <= 1)).all(axis=1), GAZE] = np.nan

    if CHOICE in rows:
        rows[CHOICE] = rows[CHOICE].str.upper()
    rows["frame"] = [PureWindowsPath(address).name for address in rows["frame"]]
    on_disk = {file.name for file in path.parent.glob("rgb/*")}
    refuse(
        ~rows["frame"].isin(on_disk),
        "the frame rgb/{frame} is missing. Restore it, or delete the row.",
    )
    # A recorder that is stopped may have saved one more frame than it logged.
    unlogged = max(map(_frame_number, on_disk)) - max(map(_frame_number, rows["frame"]))
    if unlogged > 1:
        raise InputError(
            f"{path}, row {rows.index[-1]}: the log ends here, but rgb/ runs {unlogged} frames "
            "further, so the log was cut short. Restore it, or delete those frames."
        )
    return rows.drop(columns="epi_num").assign(
        frame=[str(path.parent / "rgb" / name) for name in rows["frame"]],
        flight=[f"{path.parent} {episode}" for episode in rows["epi_num"]],
        gaze_source=rows["gaze_source"].fillna("recorded"),
        log=str(path),
        row=rows.index,
    )


def _frame_number(name: str) -> int:
    match = re.fullmatch(r"rgb_(\d+)\.\w+", name)
    return int(match[1]) if match else 0
