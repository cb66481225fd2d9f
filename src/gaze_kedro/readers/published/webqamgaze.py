"""350 people read texts at home, or look for an answer in them, in front of a webcam."""

import json
import zlib
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.readers.published import PublishedStudy, on_github
from gaze_kedro.readers.reading import Reading

_REPOSITORY, _COMMIT = "tfnribeiro/WebQAmGaze", "773679c32135c4847bd0f43d3c3dd669b670f864"
_FOLDER = "scripts/pre_processed_data"
_TASKS = {"nr": "normal reading", "is": "information seeking"}


def _read(path: Path) -> Reading | str:
    session = json.loads(path.read_bytes())
    if not _is_sound(session):
        return "a session that fails its authors' filter"
    gaze = json.loads(session["webgazer_raw_data"])
    # A few people did two sets. A number for each keeps the order within it known.
    block = zlib.crc32(session["set_name"].encode()) % 100_000
    # The first text is MECO's, which is read under one task only.
    parts = [
        pd.DataFrame(gaze[text], columns=["x", "y", "time"], dtype=float).assign(
            trial=f"{block}-{number}",
            task=_TASKS[session[f"trial_{number}_condition"]],
            stimulus=f"{session['set_language']} {text}",
        )
        for number, text in enumerate(session["set_trials"])
        if number and gaze.get(text)
    ]
    rows = pd.concat(parts).assign(
        participant=session["worker_id"],
        screen=f"{session['screen_x']:.0f}x{session['screen_y']:.0f}",
    )
    reading = Reading.stated(path, "webqamgaze", rows, "samples", "px", "top_left")
    reading.webcam = True
    return reading


def _is_sound(session: dict[str, Any]) -> bool:
    if not session["approved_flag"] or session["fixation_error"] or session["target_error"]:
        return False
    rate, width, height = (
        session[n] or 0 for n in ("webgazer_sample_rate", "screen_x", "screen_y")
    )
    return bool(rate > 10 and width > 1110 and height > 615)


STUDY = PublishedStudy(
    citation="Ribeiro, Brandl, Søgaard & Hollenstein (2023), arXiv:2303.17876. CC BY 4.0.",
    source=on_github(_REPOSITORY, _COMMIT),
    folder=_FOLDER,
    patterns=["*_mturk_*.json"],
    read=_read,
    listing=f"https://api.github.com/repos/{_REPOSITORY}/git/trees/{_COMMIT}:{_FOLDER}",
    digest="ebf87d8ff86d5d1080daa1552e6765bc838efd518a16533024cdaa9c5004a16f",
)
