"""Text that a spreadsheet would run gets a leading apostrophe, which reading removes again."""

import re
from collections.abc import Callable

import pandas as pd

# Text that already begins with apostrophes gets one more, so that it too comes back as it was.
_FORMULA = re.compile(r"'*(?![+-]?\d*\.?\d+$)[=+\-@\t\r]")


def defuse(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    changed = table.copy(deep=False)
    for name in table.select_dtypes([object, "category", "string"]):
        texts = [value for value in table[name].unique() if isinstance(value, str)]
        if new := {text: change(text) for text in texts if change(text) != text}:
            changed[name] = table[name].astype(object).replace(new)
    return changed.rename(columns=lambda name: change(name) if isinstance(name, str) else name)
