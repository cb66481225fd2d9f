"""Which column plays which role: the user's choice, then a format's names, then common ones."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gaze_kedro.readers.headers import simplify, unit_of
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.tables import Table
from gaze_kedro.readers.validity import blank_invalid
from gaze_kedro.scanpaths.table import COVARIATE

Names = Mapping[str, Sequence[str]]


def _numbered(*stems: str) -> list[str]:
    endings = ("", "_id", "_index", "_number", "_nr", "_no", "_num", "_name", "_code")
    return [stem + ending for stem in stems for ending in endings]


LABEL_NAMES: Names = {
    "participant": [
        *_numbered("participant", "subject", "subj", "sub", "observer"),
        *("viewer", "pid", "pp", "ppn", "vp", "user_id", "reader_id", "worker_id"),
    ],
    "trial": _numbered("trial"),
    "task": ["task", "task_name", "task_type", "condition", "cond", "instruction"],
    "stimulus": [
        *("stimulus", "stimulus_id", "stimulus_name", "stim", "image", "image_id", "image_name"),
        *("image_file", "img", "picture", "picture_name"),
    ],
}
_OTHER_TEXT: Names = {
    "session": _numbered("session", "run"),
    "block": _numbered("block"),
    "screen": ["screen_resolution", "screen_size", "resolution", "display_resolution"],
    "screen_width": ["screen_width", "screen_width_px", "screen_w", "display_width"],
    "screen_height": ["screen_height", "screen_height_px", "screen_h", "display_height"],
    "sampling_hz": ["sampling_hz", "sampling_rate", "sample_rate", "sampling_frequency"],
}
TIMES = ("time", "onset", "end", "duration")
_NUMBER_ROLES = {*TIMES, "x", "y", "pupil", "confidence", "score"}
_TIME_UNITS = {"sec": "s", "seconds": "s", "msec": "ms", "μs": "us", "mcs": "us"}
_TIME_UNITS |= {unit: unit for unit in ("s", "ms", "us", "ns")}


def read_columns(
    table: Table,
    options: StudyOptions,
    format_name: str,
    numbers: Names,
    text: Names | None = None,
    units: Mapping[str, str] | None = None,
) -> Reading:
    """Read the roles that the table has. `x` and `y` must be there.

    A time's unit comes from its header, else from `units`; otherwise it is left open.
    """
    options = options.fitting(lambda name: table.has_any([name]))
    text = dict(text or {})
    text |= {r: [*text.get(r, ()), *names] for r, names in {**LABEL_NAMES, **_OTHER_TEXT}.items()}
    headers, trial_parts = _match(table, options, {**text, **numbers})
    is_number = {role: role in numbers or role in _NUMBER_ROLES for role in headers}
    rows = table.read_damaged(
        {role: header for role, header in headers.items() if not is_number[role]} | trial_parts,
        {role: header for role, header in headers.items() if is_number[role]},
        options.decimal,
    )
    used = {*headers.values(), *trial_parts.values()}
    reading = Reading(
        table.ledger,
        format_name,
        rows,
        headers=headers,
        position_unit=_position_unit(headers["x"]),
        pupil_unit=_pupil_unit(headers.get("pupil", "")),
        label_candidates=[name for name in table.headers if name and name not in used],
        columns_read=used,
        damage=table.damage,
    )
    if rows.empty:
        raise reading.refuse("it has a header but no rows. Export it again, or remove it.")
    if trial_parts:
        rows["trial"] = joined([rows.pop(part) for part in trial_parts])
        headers["trial"] = " and ".join(trial_parts.values())
    given = options.columns.given()
    for role in headers.keys() & TIMES:
        # A format's unit is that of its own column, not of one that the user names instead.
        own = role not in given or table.find(numbers.get(role, ())) == headers[role]
        fixed = (units or {}).get(role) if own else None
        unit = "ms" if role in table.dated else _TIME_UNITS.get(unit_of(headers[role]) or "", fixed)
        reading.units |= {role: unit} if unit else {}
    _fill_down(reading)
    _describe_setup(rows)
    blank_invalid(reading, options, trusted=format_name != "tidy table")
    return reading


def describes_trials(role: str) -> bool:
    """Whether a design table may give it instead."""
    return role in ("task", "score") or role.startswith(COVARIATE)


def for_both_eyes(
    right: str = "right", left: str = "left", **patterns: str | Sequence[str]
) -> dict[str, list[str]]:
    """Names for each role and its `left_` twin, from patterns with {} for the eye."""
    return {
        prefix + role: [form.format(eye) for form in ([forms] if isinstance(forms, str) else forms)]
        for prefix, eye in (("", right), ("left_", left))
        for role, forms in patterns.items()
    }


def joined(parts: Sequence[pd.Series]) -> pd.Series:
    """One identifier from several; blank where any part is."""
    codes = pd.DataFrame(dict(enumerate(parts))).groupby(list(range(len(parts))), observed=True)
    names = ["-".join(map(str, np.atleast_1d(np.array(key, object)))) for key in codes.size().index]
    number, distinct = pd.factorize(np.array([*names, None], object))
    column = pd.Categorical.from_codes(number[codes.ngroup().fillna(-1).to_numpy(int)], distinct)
    return pd.Series(column, parts[0].index)


def changes(columns: Sequence[pd.Series | np.ndarray]) -> np.ndarray:
    """Whether each row differs from the one above in any of the columns. The first does."""
    differs = np.arange(len(columns[0])) == 0
    for column in columns:
        values = column.array if isinstance(column, pd.Series) else column
        codes = getattr(values, "codes", None)
        codes = pd.factorize(values)[0] if codes is None else codes
        differs[1:] |= codes[1:] != codes[:-1]
    return differs


def as_labels(numbers: np.ndarray | pd.Series, index: pd.Index) -> pd.Series:
    labels = pd.Series(np.asarray(numbers), index).astype("category")
    return labels.cat.rename_categories(lambda number: f"{number:.0f}")


def _match(
    table: Table, options: StudyOptions, names: Names
) -> tuple[dict[str, str], dict[str, str]]:
    """The header for each role, and apart from them those of a trial named by several columns."""
    headers, trial_parts = {}, {}
    missing: dict[str, str] = {}
    for role, chosen in options.columns.given().items():
        found = {name: table.find([name]) for name in chosen}
        if options.design and describes_trials(role) and not all(found.values()):
            continue
        missing |= {repr(name): role for name, header in found.items() if not header}
        if len(found) > 1:
            trial_parts = {f"trial {i}": str(header) for i, header in enumerate(found.values())}
        else:
            headers[role] = str(found[chosen[0]])
    taken = {simplify(header) for header in [*headers.values(), *trial_parts.values()]}
    settled = (
        headers.keys() | options.columns.switched_off() | ({"trial"} if trial_parts else set())
    )
    if "x" in headers:
        settled |= {role for role in names if role.startswith("left_")}
    for role in [role for role in names if role not in settled]:
        if role.removeprefix("left_") in options.columns.switched_off():
            continue
        # One column may name both the trial and the stimulus, but not a label and the task.
        free = [name for name in names[role] if role == "stimulus" or simplify(name) not in taken]
        if header := table.find(free):
            headers[role] = header
    if "x" not in headers and "left_x" in headers:
        headers = {role.removeprefix("left_"): header for role, header in headers.items()}
    elif "left_x" not in headers or "left_y" not in headers:
        headers = {role: name for role, name in headers.items() if not role.startswith("left_")}
    missing |= {repr(axis): axis for axis in "xy" if axis not in headers}
    if missing:
        fixes = ", ".join(
            "study.columns.covariates=[COLUMN]"
            if role.startswith(COVARIATE)
            else f"study.columns.{role}=COLUMN"
            for role in dict.fromkeys(missing.values())
        )
        if "x" in missing.values() and not headers.keys() & TIMES:
            fixes += ", and any clock with study.columns.time=COLUMN"
        raise table.lacks(list(missing), f"Name what is meant with {fixes}.")
    return headers, trial_parts


def _fill_down(reading: Reading) -> None:
    """An identifier written only where it changes, as a marker or a merged cell is, holds on."""
    rows = reading.rows
    for role in rows.columns.intersection(["participant", "session", "block", "trial"]):
        written = rows[role].notna().to_numpy()
        alone = ~(written[1:] & written[:-1] & ~changes([rows[role]])[1:]).any()
        if alone and 0 < written.mean() <= 0.5:
            rows[role] = rows[role].groupby(reading.ledger.file_of(rows.index)).ffill()


def _describe_setup(rows: pd.DataFrame) -> None:
    if sides := [rows.pop(name) for name in ("screen_width", "screen_height") if name in rows]:
        rows["screen"] = joined(sides)
    if "sampling_hz" in rows:
        labels = rows["sampling_hz"].cat
        rates = pd.to_numeric(labels.categories.astype(str).str.extract(r"(\d+)", expand=False))
        rows["sampling_hz"] = np.append(np.where(rates > 0, rates, np.nan), np.nan)[labels.codes]


def _position_unit(header: str) -> str | None:
    unit = unit_of(header) or ""
    if unit in ("deg", "°", "dva"):
        return "deg"
    return "px" if "px" in unit or "pix" in unit else "normalised" if "norm" in unit else None


def _pupil_unit(header: str) -> str | None:
    kind = next((kind for kind in ("area", "diameter") if kind in header.casefold()), None)
    return "diameter in mm" if unit_of(header) == "mm" else kind
