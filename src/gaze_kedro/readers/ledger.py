"""What became of every row of every file."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass
class Entry:
    """One file or sheet. Line `n` of it has the row number `offset + n`."""

    path: Path
    rows_in: int
    lines: int
    offset: int = 0
    format: str = ""
    left_out: Counter[str] = field(default_factory=Counter)
    rows_used: int = 0
    fixations: int = 0


class Ledger:
    """The files behind one table, whose rows are numbered on from file to file."""

    def __init__(self, entries: list[Entry]) -> None:
        ends = np.cumsum([entry.lines + 1 for entry in entries])
        self._offsets = np.r_[0, ends[:-1]]
        self.entries = [
            replace(entry, offset=int(offset), left_out=Counter(entry.left_out))
            for entry, offset in zip(entries, self._offsets, strict=True)
        ]

    @classmethod
    def of(cls, path: Path, rows: pd.DataFrame) -> Ledger:
        return cls([Entry(path, len(rows), int(rows.index.max()) if len(rows) else 0)])

    @property
    def paths(self) -> list[Path]:
        return [entry.path for entry in self.entries]

    @property
    def name(self) -> str:
        """For a message about all the files."""
        others = len(self.entries) - 1
        return f"{self.entries[0].path}{f' (and {others} more like it)' if others else ''}"

    @property
    def left_out(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for entry in self.entries:
            total.update(entry.left_out)
        return total

    def file_of(self, numbers: pd.Index | np.ndarray) -> np.ndarray:
        if len(self.entries) == 1:
            return np.zeros(len(numbers), np.int8)
        return (np.searchsorted(self._offsets, numbers, side="right") - 1).astype(np.int32)

    def where(self, number: int) -> str:
        entry = self.entries[self.file_of(np.array([number]))[0]]
        return f"{entry.path}, line {number - entry.offset}"

    def leave_out(
        self, numbers: pd.Index | np.ndarray, reason: str, weights: np.ndarray | None = None
    ) -> None:
        """`weights` are for fixations that were each made of several rows."""
        for entry, count in self._tally(numbers, weights):
            entry.left_out[reason] += count
            entry.left_out = +entry.left_out

    def rename(self, reason: str, better: str) -> None:
        for entry in self.entries:
            entry.left_out += Counter({better: entry.left_out.pop(reason, 0)})

    def use(self, numbers: pd.Index | np.ndarray, weights: np.ndarray | None = None) -> None:
        """These rows are fixations, each made of `weights` rows of its file."""
        for entry, count in self._tally(numbers):
            entry.fixations += count
        for entry, count in self._tally(numbers, weights):
            entry.rows_used += count

    def check_balance(self) -> None:
        for entry in self.entries:
            if entry.rows_in != (accounted := entry.rows_used + entry.left_out.total()):
                raise RuntimeError(
                    f"{entry.path} has {entry.rows_in} rows, and the {entry.format} reader "
                    f"accounted for {accounted}. This is a fault of gaze-kedro, not of the file."
                )

    def _tally(
        self, numbers: pd.Index | np.ndarray, weights: np.ndarray | None = None
    ) -> list[tuple[Entry, int]]:
        counts = np.bincount(self.file_of(numbers), weights)
        return [(self.entries[index], int(counts[index])) for index in np.flatnonzero(counts)]
