"""Columns that say whether a row is part of a fixation, a saccade or a blink."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from gaze_kedro.readers.columns import changes
from gaze_kedro.readers.reading import Reading

_FIXATION = re.compile(r"e?fix(a|ation|ations|ationend)?[lr]?|visualintake|f")
_SACCADE = re.compile(r"e?sacc?(ade|ades)?[lr]?")
_LOST = re.compile(r"e?blinks?[lr]?|eyesnotfound")


def names_events(cells: Iterable[str], surely: bool) -> bool:
    """Whether these cells name fixations; to be sure, other events must be among them."""
    names = set(map(_word, set(cells)))
    others = any(_SACCADE.fullmatch(name) or _LOST.fullmatch(name) for name in names)
    return any(map(_FIXATION.fullmatch, names)) and (others or not surely)


def is_fixation(events: pd.Series) -> np.ndarray:
    return _matches(events, _FIXATION)


def is_lost(events: pd.Series) -> np.ndarray:
    return _matches(events, _LOST)


def number_fixations(reading: Reading, side: str = "") -> None:
    """For samples: replace one eye's `event` column with the tracker's `fixation` numbers."""
    if f"{side}event" in reading.rows:
        events = reading.rows.pop(f"{side}event")
        reading.blank(is_lost(events), side)
        if (fixating := is_fixation(events)).any():
            numbers = np.where(fixating, np.cumsum(changes([fixating])), -1)
            reading.rows[f"{side}fixation"] = numbers


def _matches(events: pd.Series, pattern: re.Pattern[str]) -> np.ndarray:
    return events.isin([x for x in events.cat.categories if pattern.fullmatch(_word(x))]).to_numpy()


def _word(cell: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())
