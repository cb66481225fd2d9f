"""What was taken for what, and what became of each file, in the words that users see."""

from collections import Counter
from pathlib import Path

import pandas as pd

from gaze_kedro.common.errors import listing
from gaze_kedro.readers.ledger import Entry, Ledger
from gaze_kedro.readers.messages import PICTURE, TRIAL
from gaze_kedro.readers.reading import Reading

_ORIGINS = {"top_left": "the top left", "bottom_left": "the bottom left", "centre": "the centre"}
_SHOWN = """
    participant session block trial task score stimulus area eye event time onset order end
    duration x y pupil validity confidence
""".split()


def describe_layout(reading: Reading) -> str:
    roles = []
    for role in filter(reading.headers.__contains__, _SHOWN):
        if role == "task" and "score" in reading.headers:
            continue
        unit = f" (in {reading.units[role]})" if role in reading.units else ""
        header = reading.headers[role]
        source = "the messages or events" if header in (TRIAL, PICTURE) else header
        # The @ marks a field that has no name in the file.
        roles.append(f"{role}{unit}" if source.startswith("@") else f"{role} from {source}{unit}")
    place = f" from {_ORIGINS[reading.origin]}" if reading.origin else ""
    return (
        f"{len(reading.ledger.entries)} file(s) read as {reading.kind} ({reading.format}): "
        f"{', '.join(roles)}; positions in {reading.position_unit or 'unknown'} units{place}."
    )


def account_for(ledger: Ledger, passed_over: dict[Path, str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows of `files.csv`, and notes that sum them up."""
    rows = [_row(entry) for entry in ledger.entries]
    rows += [
        _row(Entry(path, 0, 0, format="passed over")) | {"left_out": reason}
        for path, reason in passed_over.items()
    ]
    notes = [f"Left out: {count:,} {reason}." for reason, count in ledger.left_out.items()]
    if barren := [entry.path.name for entry in ledger.entries if not entry.fixations]:
        notes.append(f"{len(barren)} file(s) gave no fixation: {listing(barren, 5)}.")
    for reason, count in Counter(passed_over.values()).most_common(6):
        names = (path.name for path, why in passed_over.items() if why == reason)
        notes.append(f"Passed over {count} file(s) or sheet(s) ({reason}): {listing(names, 3)}.")
    return pd.DataFrame(rows), notes


def _row(entry: Entry) -> dict[str, object]:
    return {
        "file": str(entry.path),
        "format": entry.format,
        "fixations": entry.fixations,
        "rows_in": entry.rows_in,
        "rows_used": entry.rows_used,
        "rows_left_out": entry.left_out.total(),
        "lost_samples": entry.left_out["lost samples"],
        "left_out": "; ".join(f"{count:,} {reason}" for reason, count in entry.left_out.items()),
    }
