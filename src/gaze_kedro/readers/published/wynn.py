"""Over a hundred people look at 120 pictures to remember them, and then at cues to recall them."""

from pathlib import Path

import pandas as pd

from gaze_kedro.readers.published import PublishedStudy, on_github
from gaze_kedro.readers.reading import Reading

_PHASES = {"wynn_study.rda": (1, "encoding"), "wynn_test.rda": (2, "retrieval")}


def _read(path: Path) -> Reading:
    from rdata import read_rda

    [table], (phase, task) = read_rda(path).values(), _PHASES[path.name]
    rows = pd.concat(list(table["fixgroup"]), keys=range(len(table)))
    trial = rows.index.get_level_values(0)
    labels = table.iloc[trial].set_axis(rows.index)
    rows = (
        rows[["x", "y", "onset", "duration"]]
        .astype(float)
        .assign(
            participant="S" + labels["Subject"].astype(int).astype(str).str.zfill(3),
            trial=f"{phase}-" + labels["Trial"].astype(str),
            task=task,
            stimulus=labels["ImageNumber"].astype(str),
        )
    )
    reading = Reading.stated(path, "wynn", rows, "fixations", "px", "top_left")
    # A picture was studied four times, and its clock starts again each time.
    restarts = (rows["onset"].groupby(trial).diff() < 0).groupby(trial).cummax()
    reading.drop(restarts, "fixations of a picture's later showings")
    return reading


STUDY = PublishedStudy(
    citation="Wynn et al., as shipped with the R package eyesim (bbuchsbaum/eyesim). MIT.",
    source=on_github("bbuchsbaum/eyesim", "1580ec9cee08fb9eb68279bbb769b9eb41564169"),
    folder="data",
    patterns=list(_PHASES),
    read=_read,
    checksums={
        "wynn_study.rda": "ef61d37ffabc422d9772fdcc0c4774ba4e063d7ee525b9c3376f9eab0ea3ee76",
        "wynn_test.rda": "c1a1224521722a9294dc545404d2ca31c5fd37847cccbf5fab9588bd945ea3aa",
    },
)
