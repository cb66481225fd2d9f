"""Who each row belongs to, and which trial it is part of."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.columns import changes, joined
from gaze_kedro.readers.labels import match_key, unify_spellings, without_na
from gaze_kedro.readers.reading import Reading
from gaze_kedro.scanpaths.table import TRIAL

_PERSON_IN_NAME = re.compile(
    r"(?<![a-z0-9])(?:p|s|pp|vp|id|sub|subj|subject|part|participant|user)[ _-]?\d+", re.IGNORECASE
)
_SESSION = re.compile(r"(.+?)[ _-]+(?:ses|sess|session|day|visit)[ _-]?\d+", re.IGNORECASE)
_LONGEST_PAUSE_MS = 5000


def trial_codes(rows: pd.DataFrame) -> np.ndarray:
    """A number per row for its trial, in order of first appearance."""
    starts = np.flatnonzero(changes([rows[name] for name in TRIAL]))
    runs = rows[TRIAL].iloc[starts].groupby(TRIAL, observed=True, sort=False, dropna=False)
    return np.repeat(runs.ngroup().to_numpy(np.int32), np.diff(starts, append=len(rows)))


def describe_trial(reading: Reading, place: int) -> str:
    row = reading.rows.iloc[place]
    return f"trial {row['trial']!r} of participant {row['participant']!r}"


def settle_na(reading: Reading) -> None:
    """A participant called NA who has gaze is somebody."""
    rows = reading.rows
    for role in [role for role, kind in rows.dtypes.items() if kind == "category"]:
        if role != "participant" or not rows["x"][rows[role] == "NA"].count():
            rows[role] = without_na(rows[role])


def supply_identifiers(reading: Reading, names: Mapping[Path, str]) -> None:
    """`names` has a short name for each of the study's files."""
    identifying = [name for name in (*TRIAL, "x", "y") if name in reading.rows]
    empty = np.logical_and.reduce([reading.rows[name].isna() for name in identifying])
    if reading.kind == "fixations" or len(identifying) > 2:
        reading.drop(empty & ~reading.rows.index.isin(reading.damage), "rows without data")
    own = [names[path] for path in reading.ledger.paths]
    if "participant" not in reading.rows:
        reading.supply("participant", own, "the file's name")
        reading.notes.append(
            "No participant is named, so each file counts as one (study.columns.participant or "
            "study.pattern)."
        )
    if "trial" not in reading.rows:
        _supply_trials(reading, own)
    rows = reading.rows
    for name in TRIAL:
        rows[name] = rows[name].astype("category")
    _fill_participant(reading)
    if reading.kind == "samples":
        reading.drop(rows["trial"].isna(), "samples outside any trial")
    for name in TRIAL:
        if (blank := reading.rows[name].isna()).any():
            raise InputError(
                f"{reading.ledger.where(blank.idxmax())}: the {name} is blank. Fill it in on "
                "every row, or delete the row."
            )


def unify_participants(reading: Reading) -> None:
    """Case and spacing aside, and zeros too, since a spreadsheet turns 007 into 7."""
    reading.rows["participant"] = unify_spellings(reading.rows["participant"], match_key)


def _supply_trials(reading: Reading, file_names: list[str]) -> None:
    rows = reading.rows
    stimulus = rows.get("stimulus")
    by_stimulus = stimulus is not None and (
        stimulus.notna().all() or (reading.kind == "samples" and stimulus.notna().any())
    )
    rows["trial"] = stimulus if by_stimulus else reading.per_file(file_names)
    reading.notes.append(
        f"No trial column was found, so each {'stimulus' if by_stimulus else 'file'} is one "
        "trial (study.columns.trial)."
    )


def _fill_participant(reading: Reading) -> None:
    """A file or session that names one person, on only some of its rows, is all theirs."""
    rows = reading.rows
    if rows["participant"].isna().any():
        keys = [
            reading.ledger.file_of(rows.index),
            *([rows["session"]] if "session" in rows else []),
        ]
        named = rows["participant"].groupby(keys, observed=True, dropna=False)
        only = named.transform("first").where(named.transform("nunique") == 1)
        rows["participant"] = rows["participant"].fillna(only)


def check_one_file_per_person(names: list[str]) -> None:
    """Where names stand for people, P01_read and P01_search would put one on both sides."""
    people = {name: _person_in(name) for name in names}
    repeats = Counter(filter(None, people.values()))
    if len(repeats) and (person := repeats.most_common(1)[0])[1] > 1:
        first, second, *_ = (name for name in names if people[name] == person[0])
        raise InputError(
            f"No participant is named inside the recordings, and {first!r} and {second!r} may be "
            "one person. Say where the participant is in the name with study.pattern, as in "
            "<participant>_* or <participant>/*, or give a column or a study.design table. If each "
            "file is another person, set study.pattern=<participant>."
        )


def check_names_are_no_sessions(reading: Reading) -> None:
    names = reading.rows["participant"].cat.categories
    people = pd.Series({name: found[1] for name in names if (found := _SESSION.fullmatch(name))})
    for _, same in people[people.duplicated(keep=False)].groupby(people):
        raise reading.refuse(
            f"the participants {same.index[0]!r} and {same.index[1]!r} look like one person's "
            "sessions. Add a participant column that names the person. If they are two people, "
            f"set study.columns.participant={reading.headers['participant']}."
        )


def _person_in(name: str) -> str | None:
    if found := _PERSON_IN_NAME.search(name):
        return found[0].casefold()
    sitting = re.search(r"(.+?)[ _/-]*(?:ses|session|block|run|part|day|visit)[ _-]?\d", name, re.I)
    numbered = re.match(r"(\d{1,4})[ _/-]+[a-z]", name, re.IGNORECASE)
    return (sitting or numbered or [None, None])[1]


def separate_repeated_trials(reading: Reading) -> None:
    """Trial numbers that start again in each block or session are prefixed with it."""
    rows = reading.rows
    for role in [role for role in ("block", "session") if role in rows]:
        part = rows.pop(role)
        starts = changes([part, *(rows[name] for name in TRIAL)])
        runs = rows[TRIAL][starts].assign(part=part[starts]).dropna().drop_duplicates()
        # One that keeps changing back and forth within trials counts something else.
        if runs.duplicated(TRIAL).any() and starts.sum() <= 2 * len(runs):
            filled = part.astype("category").cat.add_categories("?").fillna("?")
            rows["trial"] = joined([filled, rows["trial"]])
            reading.notes.append(
                f"Trials recur in each {role}, so it begins their name (study.columns.{role})."
            )
        elif role in reading.headers:
            reading.label_candidates.append(reading.headers.pop(role))


def check_trials_are_whole(reading: Reading, trial: np.ndarray) -> None:
    """A trial must not be in two files, and its number must not come round again."""
    rows, file = reading.rows, reading.ledger.file_of(reading.rows.index)
    starts = np.flatnonzero(changes([trial, file]))
    runs = pd.DataFrame({"trial": trial[starts], "file": file[starts], "place": starts})
    files = runs.drop_duplicates(["trial", "file"])
    for _, copies in files[files.duplicated("trial", keep=False)].groupby("trial"):
        paths = " and ".join(str(reading.ledger.paths[index]) for index in copies["file"][:2])
        raise InputError(
            f"{describe_trial(reading, copies['place'].iloc[0]).replace('t', 'T', 1)} is in both "
            f"{paths}. Remove the copy, or if each file counts its own trials, set "
            "study.trials_per_file=true."
        )
    again = runs[runs.duplicated("trial")]
    if (clock := rows.get("onset", rows.get("time"))) is not None and len(again):
        # Rows that were only sorted otherwise fit together in time.
        spans = clock.groupby(np.cumsum(changes([trial, file]))).agg(["min", "max"])
        spans = spans.set_axis(runs.index).assign(trial=runs["trial"]).sort_values("min")
        pause = spans["min"] - spans.groupby("trial")["max"].shift()
        again = runs[pause.sort_index() > _LONGEST_PAUSE_MS]
    if again["trial"].nunique() > (trial.max() + 1) / 4 and len(rows) >= 3 * len(runs):
        place = again["place"].iloc[0]
        raise InputError(
            f"{reading.ledger.where(rows.index[place])}: {describe_trial(reading, place)} "
            "comes round again after other trials, as when trials restart in each block. Name the "
            "column that tells them apart with study.columns.block, or give each its own number."
        )


def shorten_picture_paths(reading: Reading) -> None:
    """A picture is known by its file's name, and by its folder too if someone saw two of a name."""
    rows = reading.rows
    if reading.headers.get("stimulus") != "@image":
        return
    pairs = rows[["participant", "stimulus"]].dropna().drop_duplicates().astype(object)
    paths = rows["stimulus"].cat.categories
    for depth in range(1, 6):
        short = {
            path: "+".join("/".join(PurePosixPath(p).parts[-depth:]) for p in path.split("+"))
            for path in paths
        }
        if not pairs.assign(stimulus=pairs["stimulus"].map(short)).duplicated().any():
            break
    rows["stimulus"] = rows["stimulus"].map(short).astype("category")
