"""What a reader returns, and what the steps after it work on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.ledger import Entry, Ledger
from gaze_kedro.readers.options import Kind, Origin
from gaze_kedro.scanpaths.table import stack_compactly

# What the steps after reading need to know.
_STORED = "format kind headers units position_unit webcam simulated label_candidates notes".split()


@dataclass
class Reading:
    """Rows of one or more files, named by role and numbered as in the ledger.

    A reader states what its format fixes (`kind`, `units` of times, `position_unit`, `origin`) and
    leaves the rest to be decided for the whole study. Besides the fixation table's columns, rows
    may have `session`, `block`, `eye`, `left_x` and its like, `time`, `end`, and for samples the
    tracker's `fixation` number, which is -1 between fixations.
    """

    ledger: Ledger
    format: str
    rows: pd.DataFrame
    kind: Kind | None = None
    headers: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    position_unit: str | None = None
    origin: Origin | None = None
    pupil_unit: str | None = None
    label: str | None = None
    webcam: bool = False
    simulated: bool = False
    label_candidates: list[str] = field(default_factory=list)
    columns_read: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    # What is wrong with a row, by its number. It costs the row's whole trial.
    damage: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for entry in self.ledger.entries:
            entry.format = entry.format or self.format

    @classmethod
    def stated(
        cls, path: Path, name: str, rows: pd.DataFrame, kind: Kind, unit: str, origin: Origin
    ) -> Reading:
        """Rows that are named by role already, with their times in milliseconds."""
        rows, times = (
            stack_compactly([rows]),
            rows.columns.intersection(["time", "onset", "duration"]),
        )
        headers = {"time": "the samples' times"} if "time" in times else {}
        units = dict.fromkeys(times, "ms")
        return cls(Ledger.of(path, rows), name, rows, kind, headers, units, unit, origin)

    def as_table(self) -> pd.DataFrame:
        """The rest goes in `attrs` as one text, since pandas copies them at every step."""
        entries = [vars(entry) | {"path": str(entry.path)} for entry in self.ledger.entries]
        stored = {name: getattr(self, name) for name in _STORED} | {"ledger": entries}
        table = self.rows.copy(deep=False)
        table.attrs = {"reading": json.dumps(stored)}
        return table

    @classmethod
    def of(cls, table: pd.DataFrame) -> Reading:
        stored, rows = json.loads(table.attrs["reading"]), table.copy(deep=False)
        entries = [Entry(**entry | {"path": Path(entry["path"])}) for entry in stored.pop("ledger")]
        rows.attrs = {}
        return cls(Ledger(entries), rows=rows, **stored)

    def state(
        self, kind: Kind | None, position_unit: str | None = None, origin: Origin | None = None
    ) -> None:
        """What the format fixes. A unit in the header outranks the format's usual one."""
        self.kind, self.origin = kind, origin
        self.position_unit = self.position_unit or position_unit

    def drop(self, unwanted: pd.Series | np.ndarray, reason: str) -> None:
        """Remove rows, keeping count of why."""
        if (unwanted := np.asarray(unwanted, bool)).any():
            self.ledger.leave_out(self.rows.index[unwanted], reason, self.weights(unwanted))
            self.select(~unwanted)

    def weights(self, which: np.ndarray | slice = slice(None)) -> np.ndarray | None:
        """How many of its file's rows each row stands for, where that is not one."""
        return self.rows["samples"].to_numpy()[which] if "samples" in self.rows else None

    def select(self, which: np.ndarray) -> None:
        """A column at a time, so that a large table is never held twice."""
        index = self.rows.index[which]
        columns = {name: self.rows[name].array for name in self.rows}
        del self.rows
        for name, values in columns.items():
            columns[name] = values[which]
        self.rows = pd.DataFrame(columns, index, copy=False)

    def blank(self, lost: pd.Series | np.ndarray, side: str = "") -> None:
        """Mark gaze as lost. The rows stay until it is known how much of each trial that is."""
        for name in self.rows.columns.intersection([f"{side}{n}" for n in ("x", "y", "pupil")]):
            self.rows[name] = self.rows[name].mask(np.asarray(lost, bool))

    def keep_on_surface(self) -> None:
        """By the true or false `on_surface` column. A sample off the surface is a lost one."""
        off = ~self.rows.pop("on_surface").astype("string").str.casefold().isin(["true", "1"])
        if self.kind == "samples":
            self.blank(off)
        else:
            self.drop(off, "fixations off the surface")

    def per_file(self, labels: Sequence[str | None]) -> pd.Series:
        """A column from one label for each file."""
        codes, names = pd.factorize(np.array(labels, object))
        column = pd.Categorical.from_codes(codes[self.ledger.file_of(self.rows.index)], names)
        return pd.Series(column, self.rows.index)

    def supply(self, role: str, labels: Sequence[str | None], source: str) -> None:
        """Labels from outside the table, unless it has a column for them."""
        if role not in self.rows and any(labels):
            self.rows[role], self.headers[role] = self.per_file(labels), source

    def refuse(self, problem: str) -> InputError:
        return InputError(f"{self.ledger.name}: {problem}")


def stack(readings: list[Reading]) -> Reading:
    """One reading with the first one's settings, and everyone's rows."""
    if len(readings) == 1:
        return readings[0]
    ledger = Ledger([entry for each in readings for entry in each.ledger.entries])
    firsts = np.cumsum([0, *(len(each.ledger.entries) for each in readings[:-1])])
    shifted = [(each, ledger.entries[i].offset) for each, i in zip(readings, firsts, strict=True)]
    rows = stack_compactly([each.rows for each in readings])
    rows.index = np.concatenate([each.rows.index.to_numpy() + shift for each, shift in shifted])
    return replace(
        readings[0],
        ledger=ledger,
        rows=rows,
        headers={role: name for each in readings for role, name in each.headers.items()},
        webcam=any(each.webcam for each in readings),
        simulated=any(each.simulated for each in readings),
        label_candidates=list(dict.fromkeys(n for r in readings for n in r.label_candidates)),
        notes=list(dict.fromkeys(note for each in readings for note in each.notes)),
        damage={row + shift: why for each, shift in shifted for row, why in each.damage.items()},
    )
