"""The fixation table: a row per fixation, each trial's rows together and in viewing order."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

TRIAL = ["participant", "trial"]
# `recording` ties together the windows cut from one long recording.
LABELS = ["task", "stimulus", "recording"]
MEASURES = ["x", "y", "duration", "pupil"]
# How a trial was recorded, where its file shows that. Only the controls read these.
SETUP = ["screen", "sampling_hz", "lost_share"]
# In a study with a `score`, the `task` says which half of the scores a trial is in.
COLUMNS = [*TRIAL, *LABELS, "score", "onset", *MEASURES, "area", *SETUP]
TEXT = [*TRIAL, *LABELS, "area", "screen"]
# Further text columns, such as covariate_age. Only the controls read these too.
COVARIATE = "covariate_"
# The `area` of a fixation in none. It is blank where the areas are unknown.
OUTSIDE = "(outside)"
# The `generator` of rows that are real.
NO_GENERATOR = "none"
_ROWS_AT_ONCE = 20_000
_FEWEST_TRIALS_OF_A_STIMULUS = 4


@dataclass(frozen=True)
class StudyInfo:
    """What is stored with a fixation table, in its `attrs`."""

    name: str = "study"
    simulated: bool = False
    position_unit: str | None = None
    pupil_unit: str | None = None
    citation: str | None = None
    notes: list[str] = field(default_factory=list)
    label_candidates: list[str] = field(default_factory=list)
    # What the study calls its task or score, and the seconds that its trials were cut to.
    label: str = "task"
    seconds: list[float] | None = None

    @classmethod
    def of(cls, fixations: pd.DataFrame) -> StudyInfo:
        return cls(**fixations.attrs.get("study", {}))

    def attach(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.copy(deep=False)
        table.attrs = {"study": asdict(self)}
        return table

    def mark(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add columns that say where a result came from, for formats without metadata."""
        return table.assign(study=self.name, simulated=self.simulated)


def measures_of(fixations: pd.DataFrame) -> list[str]:
    return [name for name in MEASURES if name in fixations]


def covariates_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table if name.startswith(COVARIATE)]


def target_of(table: pd.DataFrame) -> str:
    return "score" if "score" in table else "task"


def without(fixations: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """Unlike `drop`, this copies nothing."""
    kept = {name: fixations[name] for name in fixations if name not in names}
    table = pd.DataFrame(kept, copy=False)
    table.attrs = fixations.attrs
    return table


def without_setup(fixations: pd.DataFrame) -> pd.DataFrame:
    """The table as generators get it."""
    return without(fixations, [*SETUP, *covariates_of(fixations)])


def unlabelled(fixations: pd.DataFrame) -> pd.DataFrame:
    """The table as decoders get it."""
    return without(without_setup(fixations), ["task", "score"])


def trial_starts(fixations: pd.DataFrame) -> np.ndarray:
    """The position of each trial's first row."""
    first = np.arange(len(fixations)) == 0
    for name in TRIAL:
        labels = fixations[name].array
        keys = np.asarray(getattr(labels, "codes", labels))
        first[1:] |= keys[1:] != keys[:-1]
    return np.flatnonzero(first)


def trial_lengths(fixations: pd.DataFrame) -> np.ndarray:
    return np.diff(trial_starts(fixations), append=len(fixations))


def in_batches(fixations: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Some whole trials at a time, so that temporary arrays stay small and in the CPU's cache."""
    starts = trial_starts(fixations)
    edges = [0, *starts[1:][np.diff(starts // _ROWS_AT_ONCE) > 0], len(fixations)]
    return (fixations.iloc[start:end] for start, end in pairwise(edges))


def trials_of(fixations: pd.DataFrame) -> pd.DataFrame:
    """A row per trial, in table order, with its labels and its number of fixations."""
    starts = trial_starts(fixations)
    first_rows = fixations.iloc[starts].drop(columns=["onset", *MEASURES, "area"], errors="ignore")
    lengths = np.diff(starts, append=len(fixations))
    return with_plain_text(first_rows).assign(length=lengths).reset_index(drop=True)


def recurring_stimuli(trials: pd.DataFrame) -> list[str]:
    """Those with enough trials for a model of their own."""
    counts = trials["stimulus"].value_counts() if "stimulus" in trials else pd.Series()
    return list(counts.index[counts >= _FEWEST_TRIALS_OF_A_STIMULUS])


def stimulus_numbers(trials: pd.DataFrame, stimuli: Sequence[str]) -> np.ndarray:
    """Each trial's place among `stimuli`, or -1."""
    shown = trials.reindex(columns=["stimulus"])["stimulus"].to_numpy(object)
    return pd.Index(stimuli, dtype=object).get_indexer(shown)


def trial_hashes(fixations: pd.DataFrame, columns: list[str], decimals: int) -> np.ndarray:
    rows = pd.util.hash_pandas_object(fixations[columns].round(decimals), index=False)
    return np.add.reduceat(rows.to_numpy(), trial_starts(fixations))


def are_real(trials: pd.DataFrame) -> np.ndarray:
    if "generator" not in trials:
        return np.ones(len(trials), bool)
    return (trials["generator"] == NO_GENERATOR).to_numpy()


def stack_compactly(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """`pd.concat`, with text as categories, which halves the memory of millions of rows."""
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        parts = [t[name] if name in t else pd.Series(np.nan, t.index) for t in tables]
        if all(pd.api.types.is_numeric_dtype(part) for part in parts):
            columns[name] = np.concatenate(parts)
        else:
            labels = [pd.Categorical(part) for part in parts]
            labels = [part.set_categories(part.categories.astype(object)) for part in labels]
            columns[name] = pd.api.types.union_categoricals(labels)
    return pd.DataFrame(columns, copy=False)


def with_plain_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({name: object for name, kind in table.dtypes.items() if kind == "category"})


def take_trials(fixations: pd.DataFrame, keep: np.ndarray) -> pd.DataFrame:
    """The rows of the trials that a mask over `trials_of` selects."""
    return fixations[np.repeat(np.asarray(keep), trial_lengths(fixations))].reset_index(drop=True)


def relabel(fixations: pd.DataFrame, tasks: np.ndarray) -> pd.DataFrame:
    return fixations.assign(task=np.repeat(tasks, trial_lengths(fixations)))


def trial_means(fixations: pd.DataFrame) -> pd.DataFrame:
    """Reduce each trial to one row: its mean x, y, duration and pupil."""
    means = fixations.groupby(TRIAL, sort=False)[measures_of(fixations)].mean()
    reduced = trials_of(fixations).drop(columns="length").join(means, on=TRIAL)
    return StudyInfo.of(fixations).attach(reduced)
