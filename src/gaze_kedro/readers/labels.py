"""Labels from outside the recordings: file names, and a design table."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.readers.columns import LABEL_NAMES, changes, describes_trials
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.options import NewRecordingOptions, StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.source import open_table

_CODE = re.compile(r"[A-Z]{1,4}")
_DESIGN_NAMES = {**LABEL_NAMES, "file": ("file", "file_name", "recording")}


def label_key(label: str) -> str:
    return re.sub(r"\s+", "", unicodedata.normalize("NFKC", label)).casefold()


def unify_spellings(labels: pd.Series, key: Callable[[str], str] = label_key) -> pd.Series:
    """Give labels that differ only in case or spacing their commonest spelling."""
    labels = labels.astype("category")
    if len({key(name) for name in labels.cat.categories}) == len(labels.cat.categories):
        return labels
    counts = labels.value_counts()
    commonest: dict[str, str] = {}
    for spelling in sorted(counts.index, key=lambda text: (-counts[text], text)):
        commonest.setdefault(key(spelling), spelling)
    return labels.map({name: commonest[key(name)] for name in counts.index}).astype("category")


def without_na(labels: pd.Series) -> pd.Series:
    """NA is a label among other short codes, as beside PA, and otherwise a blank."""
    names = labels.cat.categories
    if "NA" not in names or (len(names) > 1 and all(_CODE.fullmatch(str(n)) for n in names)):
        return labels
    return labels.cat.remove_categories("NA")


def without_suffixes(path: Path) -> Path:
    path = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return path.with_suffix("")


def label_from_names(reading: Reading, options: StudyOptions) -> None:
    """New recordings may have no task in their names, or columns in place of the labels."""
    if not (pattern := options.pattern):
        return
    lenient, forms = isinstance(options, NewRecordingOptions), [pattern]
    if lenient and "<" in (taskless := re.sub(r"[^<>*/]*<task>(?!.*<)|<task>[^<>*]*", "", pattern)):
        forms.append(taskless)
    found = []
    for path in reading.ledger.paths:
        found.append(next(filter(None, (_labels_in_name(path, form) for form in forms)), {}))
        if not (found[-1] or lenient):
            raise InputError(f"{path}: the name does not fit study.pattern={pattern}.")
    for role in LABEL_NAMES:
        labels = [each.get(role) for each in found]
        if any(labels) and not lenient and role in reading.rows:
            del reading.rows[role]
        reading.supply(role, labels, "study.pattern")


def _labels_in_name(path: Path, pattern: str) -> dict[str, str] | None:
    """<participant>, <trial>, <task> and <stimulus> capture, and * matches anything."""
    pieces = re.split(r"(<\w+>|\*)", pattern)
    fields = [piece[1:-1] for piece in pieces[1::2] if piece != "*"]
    if not fields or set(fields) - LABEL_NAMES.keys() or len(set(fields)) < len(fields):
        raise InputError(
            f"study.pattern is {pattern!r}. Use each of <participant>, <trial>, <task> and "
            "<stimulus> at most once, as in <participant>_<task>."
        )
    wildcards = {"*": "[^/]*?"} | {f"<{name}>": f"(?P<{name}>[^/]+?)" for name in fields}
    expression = (
        "(?:^|/)" + "".join(wildcards.get(piece, re.escape(piece)) for piece in pieces) + "$"
    )
    for name in (without_suffixes(path.absolute()), path.absolute()):
        if match := re.search(expression, name.as_posix(), re.IGNORECASE):
            return match.groupdict()
    return None


class Design:
    """A table that gives labels by file, participant, trial or stimulus, or several of them."""

    def __init__(self, options: StudyOptions) -> None:
        self.path = Path(str(options.design))
        given = options.columns.given()
        names = {
            role: [*given.get(role, ())[:1], *common] for role, common in _DESIGN_NAMES.items()
        }
        table = open_table(self.path, {simplify(n) for group in names.values() for n in group})
        headers = {role: header for role, group in names.items() if (header := table.find(group))}
        wanted = {role: chosen for role, chosen in given.items() if describes_trials(role)}
        if "task" in wanted:
            headers.pop("task", None)
        headers |= {role: header for role in wanted if (header := table.find(wanted[role]))}
        if not any(map(describes_trials, headers)):
            table.require("task", given.get("task", names["task"]), "study.columns.task")
        numbers = {"score": headers.pop("score")} if "score" in headers else {}
        self.rows = table.read(headers, numbers, options.decimal)
        if "task" in headers:
            self.rows["task"] = unify_spellings(without_na(self.rows["task"]))
        self.rows = self.rows.astype(object)
        keys = ["file", "trial"] if "file" in headers else ["participant", "trial"]
        if "trial" not in headers and "file" not in headers:
            keys.append("stimulus")
        self.keys = [key for key in keys if key in headers]
        if not self.keys:
            raise InputError(f"{self.path} needs a file, participant, trial or stimulus column.")
        if "file" in headers:
            self.rows["file"] = self.rows["file"].map(file_key, na_action="ignore")
        self.rows[self.keys] = self.rows[self.keys].map(match_key, na_action="ignore")
        self.rows = self.rows.dropna(subset=self.keys).drop_duplicates()
        if (clash := self.rows.duplicated(self.keys)).any():
            raise InputError(
                f"{self.path}, line {clash.idxmax()}: an earlier row has the same "
                f"{listing(self.keys)} and other labels. Keep one."
            )

    def name_participants(self, reading: Reading) -> None:
        """A table by file may say whose each file is."""
        if "file" in self.keys and "participant" in self.rows:
            owners = dict(self.rows[["file", "participant"]].dropna().to_numpy())
            named = [owners.get(match_key(file_key(p.name))) for p in reading.ledger.paths]
            own = reading.rows.get("participant", reading.per_file(named)).astype(object)
            named_rows = reading.per_file(named).astype(object)
            if any(named):
                reading.rows["participant"] = named_rows.fillna(own).astype("category")
                reading.headers["participant"] = "study.design"

    def label(self, reading: Reading) -> None:
        """Trials that the table does not list are left without a task."""
        rows = reading.rows
        if missing := [key for key in self.keys if key != "file" and key not in rows]:
            raise reading.refuse(f"there is no {missing[0]}, by which {self.path} lists tasks.")
        files = reading.per_file([file_key(path.name) for path in reading.ledger.paths])
        columns = {key: files if key == "file" else rows[key] for key in self.keys}
        starts = np.flatnonzero(changes(list(columns.values())))
        keys = pd.DataFrame({key: own.iloc[starts].astype(object) for key, own in columns.items()})
        labels = keys.map(match_key, na_action="ignore").astype(object).merge(self.rows, how="left")
        lengths = np.diff(starts, append=len(rows))
        for role in labels.columns.difference([*self.keys, "participant"]):
            rows[role] = pd.Categorical(labels[role]).repeat(lengths)
            reading.headers[role] = "study.design"


def file_key(name: str) -> str:
    return re.sub(r"\.(?:[a-z]{3,4}|parquet)(?:\.gz)?$", "", Path(name).name, flags=re.IGNORECASE)


def match_key(label: str) -> str:
    """Spreadsheets drop the zeros of 007, so numbers match by value."""
    key = label_key(label)
    return str(int(key)) if key.isdecimal() else key
