"""From what a study's files hold to labelled trials, with their rows in order."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import listing
from gaze_kedro.readers import clocks, identity
from gaze_kedro.readers.columns import changes, joined
from gaze_kedro.readers.damage import leave_out_damaged
from gaze_kedro.readers.eyes import choose_eye_columns, choose_eye_rows
from gaze_kedro.readers.kinds import settle_kind_and_times
from gaze_kedro.readers.labels import Design, label_from_names, label_key, unify_spellings
from gaze_kedro.readers.options import AUTO, StudyOptions
from gaze_kedro.readers.positions import blank_lost_codes, settle_positions
from gaze_kedro.readers.reading import Reading
from gaze_kedro.readers.targets import check_named_columns
from gaze_kedro.scanpaths.table import OUTSIDE, covariates_of, target_of

_PUPIL_CODE = 32767


def interpret(reading: Reading, options: StudyOptions, design: Design | None) -> None:
    """What the columns of one layout mean: lost gaze, the eye, the kind of rows, units, labels."""
    identity.settle_na(reading)
    blank_lost_codes(reading, options)
    choose_eye_columns(reading, options.eye)
    settle_kind_and_times(reading, options)
    settle_positions(reading, options)
    label_from_names(reading, options)
    if design:
        design.name_participants(reading)


def identify(
    reading: Reading, options: StudyOptions, names: Mapping[Path, str], design: Design | None
) -> None:
    found = reading.headers.get("participant") in reading.columns_read
    identity.supply_identifiers(reading, names)
    if found and options.columns.participant == AUTO:
        identity.check_names_are_no_sessions(reading)
    identity.shorten_picture_paths(reading)
    if design:
        design.label(reading)
    check_named_columns(reading, options)
    if "area" in reading.rows and reading.label is None:
        reading.rows["area"] = (
            reading.rows["area"].astype(object).fillna(OUTSIDE).astype("category")
        )
    if options.trials_per_file:
        files = reading.per_file([names[path] for path in reading.ledger.paths])
        reading.rows["trial"] = joined([files, reading.rows["trial"]])
    identity.separate_repeated_trials(reading)


def arrange(reading: Reading, options: StudyOptions) -> None:
    """Leave the trials that are wanted and whole, each one's rows together and in viewing order."""
    identity.unify_participants(reading)
    _exclude(reading, options)
    for step in (_leave_out_bad_cells, _check_trials, _settle_labels, _put_in_order):
        if len(reading.rows):
            step(reading, options)


def _leave_out_bad_cells(reading: Reading, options: StudyOptions) -> None:
    if damage := reading.damage:
        numbers = reading.rows.index
        bad = np.flatnonzero(numbers.isin(damage))
        leave_out_damaged(reading, bad, "a cell is not a number", lambda at: damage[numbers[at]])


def _check_trials(reading: Reading, options: StudyOptions) -> None:
    if "eye" in reading.rows:
        choose_eye_rows(reading, options.eye, identity.trial_codes(reading.rows))
    if len(reading.rows):
        identity.check_trials_are_whole(reading, identity.trial_codes(reading.rows))


def _settle_labels(reading: Reading, options: StudyOptions) -> None:
    target = target_of(reading.rows)
    for name in reading.rows.columns.intersection(
        [target, "stimulus", *covariates_of(reading.rows)]
    ):
        _settle_label(reading, name)
    if options.clean.unlabelled and target in reading.rows:
        reading.drop(reading.rows[target].isna(), f"rows of trials without a {target}")


def _settle_label(reading: Reading, name: str) -> None:
    """Each trial has one label, which may be written on only some of its rows."""
    trial = identity.trial_codes(reading.rows)
    labels = reading.rows[name] = unify_spellings(reading.rows[name])
    starts = np.flatnonzero(changes([trial, labels]))
    written = labels.iloc[starts]
    first = written.groupby(trial[starts]).first()
    clashes = written.notna().to_numpy() & (written.array != first.array[trial[starts]])

    def explain(place: int) -> str:
        header = reading.headers.get(name, name)
        return (
            f"{reading.ledger.where(labels.index[place])}: "
            f"{identity.describe_trial(reading, place)} has two {name} labels, "
            f"{listing([first[trial[place]], labels.iloc[place]])}. If they are two trials, list "
            f"the columns that tell them apart under study.columns.trial. If {header!r} is not the "
            f"{name}, set study.columns.{name} to the column that is, or to null."
        )

    reading.rows[name] = first.array[trial]
    leave_out_damaged(reading, starts[clashes], f"there are two {name} labels", explain)


def _put_in_order(reading: Reading, options: StudyOptions) -> None:
    clocks.put_in_order(reading)
    _blank_lost_values(reading.rows)


def _blank_lost_values(rows: pd.DataFrame) -> None:
    """Trackers write 0 or -1 for a value they lost. A baseline-corrected pupil goes below that."""
    for name in rows.columns.intersection(["pupil", "duration"]):
        values = rows[name]
        lost = values <= 0
        if name == "pupil" and values[values < 0].nunique() > 2 and (values < 0).mean() > 0.05:
            lost = (values <= -_PUPIL_CODE) | values.isin([-999, -9999])
        if (lost | values.isna()).all():
            del rows[name]
        elif lost.any():
            rows[name] = values.mask(lost)


def _exclude(reading: Reading, options: StudyOptions) -> None:
    for column, names in (
        ("participant", options.exclude.participants),
        ("task", options.exclude.tasks),
        ("trial", options.exclude.trials),
    ):
        for name in names if column in reading.rows else ():
            rows = reading.rows
            matches = _equals(rows[column], name)
            if column == "trial" and "/" in name:
                participant, _, trial = name.partition("/")
                matches |= _equals(rows["participant"], participant) & _equals(rows["trial"], trial)
            reading.drop(matches, exclusion_reason(column, name))


def exclusion_reason(column: str, name: str) -> str:
    return f"rows of the excluded {column} {name!r}"


def _equals(labels: pd.Series, name: str) -> pd.Series:
    return labels.isin([x for x in labels.dropna().unique() if label_key(x) == label_key(name)])
