"""Read recordings in GRIL's layout: folders with `log.csv` and `rgb/rgb_N.png`."""

import re
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.rules import CONTROLS
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.source import open_table

GAZE = ["gaze_x", "gaze_y"]
_COLUMNS = {name: f"act_{name}" for name in CONTROLS}
_KNOWN = {simplify(name) for name in [*_COLUMNS.values(), *GAZE, "rgb_addr"]}
# Gaze is 0 to 1. Trackers report a little beyond the frame's edge; pixels would be far beyond.
_FARTHEST_GAZE = 3


def read_logs(folder: Path) -> pd.DataFrame:
    """A row per frame: its file, controls and gaze (NaN if missing), and its place in its log."""
    logs = [
        path
        for path in sorted(folder.rglob("*.[cC][sS][vV]"))
        if path.name.lower() == "log.csv"
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not logs:
        raise InputError(
            f"There is no log.csv under {folder}. Set gril.demonstrations.path to a folder of "
            "recordings, each with log.csv and rgb/."
        )
    return pd.concat(map(_read_log, logs), ignore_index=True)


def _read_log(path: Path) -> pd.DataFrame:
    table = open_table(path, _KNOWN)
    text = {"frame": table.require("rgb_addr", ["rgb_addr"])}
    numbers = {name: table.require(header, [header]) for name, header in _COLUMNS.items()}
    text |= {name: found for name in ("epi_num", "gaze_source") if (found := table.find([name]))}
    if table.find(GAZE):
        numbers |= {name: table.require(name, [name]) for name in GAZE}
    rows = table.read(text, numbers).astype(dict.fromkeys(text, object))
    rows = rows.reindex(columns=["frame", *CONTROLS, *GAZE, "epi_num", "gaze_source"])

    def refuse(wrong: pd.Series, problem: str) -> None:
        if wrong.any():
            line = wrong.idxmax()
            raise InputError(f"{path}, row {line}: {problem.format(**rows.loc[line])}")

    refuse(rows[["frame", *CONTROLS]].isna().any(axis=1), "the row is cut short. Delete it.")
    for name, header in _COLUMNS.items():
        refuse(rows[name].abs() > 1, f"{header} is {{{name}:g}}, outside the sticks' -1 to 1.")
    refuse(
        (rows[GAZE].abs() > _FARTHEST_GAZE).any(axis=1),
        "the gaze is {gaze_x:g}, {gaze_y:g}. It must run from 0 to 1, with -1 for missing.",
    )
    rows.loc[~((rows[GAZE] >= 0) & (rows[GAZE] <= 1)).all(axis=1), GAZE] = np.nan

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
