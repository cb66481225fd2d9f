"""The protocols: which trials each fold trains on and tests on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.common.options import Options
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.protocols.design import ordered_trials, whole_recordings
from gaze_kedro.protocols.duplicates import refuse_duplicates
from gaze_kedro.protocols.shuffles import shuffled_tasks
from gaze_kedro.scanpaths.table import (
    TRIAL,
    StudyInfo,
    relabel,
    take_trials,
    target_of,
    trials_of,
    without_setup,
)

Protocol = Literal[
    "new_participants", "new_participants_and_stimuli", "within_participant", "pooled"
]
# Which trials a fold trains on, and which it tests on.
Mask = tuple[np.ndarray, np.ndarray]
Masks = Iterator[Mask]

POOLED = "pooled"
HOLDS_OUT_STIMULI = ("new_participants_and_stimuli", "new_stimuli")
SPLIT = ["protocol", "labels", "fold"]
_USUAL_FOLDS, _SCORE_STRATA = 5, 4


class SplitOptions(Options):
    """With `folds=all`, each participant is left out in turn."""

    folds: Annotated[int, Field(ge=2)] | Literal["all"] = _USUAL_FOLDS
    repeats: PositiveInt = 1
    also_pooled: bool = False
    pooled_repeats: int = Field(default=5, ge=2)

    def count(self, trials: pd.DataFrame, protocol: str) -> int:
        if self.folds != "all":
            return self.folds
        people = max(int(trials["participant"].nunique()), 2)
        return people if protocol == "new_participants" else _USUAL_FOLDS

    def usual_protocol(self, trials: pd.DataFrame) -> Protocol:
        """New people, where there are enough for the folds."""
        enough = trials["participant"].nunique() >= self.count(trials, "new_participants")
        return "new_participants" if enough else "within_participant"


@dataclass(frozen=True)
class Split:
    """One fold. Under `pooled` everything is `train`, and the split comes after synthesis."""

    protocol: str
    labels: str
    fold: int
    augmented: bool
    train: pd.DataFrame
    test: pd.DataFrame

    @property
    def key(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SPLIT}


def make_folds(
    fixations: pd.DataFrame, protocol: Protocol, options: SplitOptions, seed: int
) -> pd.DataFrame:
    """A row per trial and fold that uses it, with its `role`: train or test."""
    trials, info = ordered_trials(fixations), StudyInfo.of(fixations)
    check_labels(trials, info)
    if options.folds == "all" and protocol != "new_participants":
        raise InputError("splits.folds=all leaves out participants. Set protocol=new_participants.")
    if "score" in trials and protocol == POOLED:
        raise InputError("protocol=pooled is for labels, and this study has a score.")
    held_out: str = protocol
    if protocol == POOLED:
        # The headline never comes from `pooled`, so a held-out protocol always runs beside it.
        held_out = options.usual_protocol(trials)
    try:
        folds = held_out_folds(
            trials, held_out, options.count(trials, held_out), seed, options.repeats
        )
    except InputError as error:
        raise InputError(" ".join([f"{info.name}: {error}", *info.notes])) from None
    refuse_duplicates(fixations)

    parts = [folds.assign(augmented=protocol != POOLED)]
    if protocol == POOLED or (options.also_pooled and "score" not in trials):
        key = {"protocol": POOLED, "labels": "real", "augmented": True}
        pool = trials[[*TRIAL, "task"]].assign(**key, repeat=0, fold=0, role="train")
        shuffled = shuffled_tasks(trials, rng_for(seed, "pooled twin"))[0]
        parts += [pool, pool.assign(labels="shuffled", task=shuffled)]
    return info.attach(pd.concat(parts, ignore_index=True))


def held_out_folds(
    trials: pd.DataFrame, protocol: str, count: int, seed: int, repeats: int = 1
) -> pd.DataFrame:
    """Each repeat deals the folds anew, and their numbers run on."""
    rng = rng_for(seed, "folds")
    dealt = [(n, mask) for n in range(repeats) for mask in _PROTOCOLS[protocol](trials, count, rng)]
    _check_every_task_is_trained(trials, [mask for _, mask in dealt], protocol)
    rows = trials[[*TRIAL, "task"]].assign(protocol=protocol, labels="real", augmented=False)
    parts = [
        rows[mask].assign(repeat=repeat, fold=fold, role=role)
        for fold, (repeat, (train, test)) in enumerate(dealt)
        for role, mask in (("train", train), ("test", test))
    ]
    return pd.concat(parts, ignore_index=True)


def masks_of(trials: pd.DataFrame, folds: pd.DataFrame) -> list[Mask]:
    """The folds of one protocol, as masks over `trials`."""
    roles = [
        trials[TRIAL].merge(rows, on=TRIAL, how="left")["role"].to_numpy()
        for _, rows in folds.groupby("fold")
    ]
    return [(role == "train", role == "test") for role in roles]


def iter_splits(fixations: pd.DataFrame, folds: pd.DataFrame) -> Iterator[Split]:
    trials = trials_of(fixations)[TRIAL]
    for (protocol, labels, fold), rows in folds.groupby(SPLIT, sort=False):
        roles = trials.merge(rows, on=TRIAL, how="left")
        labelled = relabel(without_setup(fixations), roles["task"].to_numpy())
        train, test = (take_trials(labelled, roles["role"] == role) for role in ("train", "test"))
        yield Split(protocol, labels, int(fold), bool(rows["augmented"].iloc[0]), train, test)


def held_out_splits(fixations: pd.DataFrame, folds: pd.DataFrame) -> Iterator[Split]:
    return iter_splits(fixations, folds[folds["protocol"] != POOLED])


def group_folds(
    groups: np.ndarray, tasks: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """A fold per trial that keeps groups whole, with sizes and tasks as even as that allows."""
    group, task = pd.factorize(groups)[0], pd.factorize(tasks)[0]
    members = np.zeros((group.max() + 1, task.max() + 1))
    np.add.at(members, (group, task), 1)
    members /= members.sum(axis=0)
    load, size = np.zeros((count, members.shape[1])), np.zeros(count)
    fold_of_group = np.empty(len(members), int)
    for chosen in rng.permutation(len(members)):
        smallest = np.flatnonzero(size == size.min())
        fold = fold_of_group[chosen] = smallest[np.argmin(load[smallest] @ members[chosen])]
        load[fold] += members[chosen]
        size[fold] += 1
    return fold_of_group[group]


def strata_of(targets: np.ndarray) -> np.ndarray:
    """What folds are balanced by: the labels themselves, or bands of a score."""
    if targets.dtype.kind != "f":
        return targets
    return np.digitize(
        targets, np.quantile(targets, np.arange(1, _SCORE_STRATA) / _SCORE_STRATA), right=True
    )


def _folds_of(
    column: str, trials: pd.DataFrame, count: int, rng: np.random.Generator
) -> np.ndarray:
    return group_folds(
        trials[column].to_numpy(), strata_of(trials[target_of(trials)].to_numpy()), count, rng
    )


def _new_participants(trials: pd.DataFrame, count: int, rng: np.random.Generator) -> Masks:
    participants = trials["participant"].nunique()
    if participants < count:
        fewer = f"splits.folds={participants}, or " if participants > 1 else ""
        raise InputError(
            f"testing on new participants in {count} folds needs at least {count} participants, "
            f"and the study has {participants}. Set {fewer}protocol=within_participant."
        )
    folds = _folds_of("participant", trials, count, rng)
    return ((folds != fold, folds == fold) for fold in range(count))


def _new_participants_and_stimuli(
    trials: pd.DataFrame, count: int, rng: np.random.Generator
) -> Masks:
    if (
        "stimulus" not in trials
        or trials["stimulus"].isna().any()
        or trials["stimulus"].nunique() < 2
    ):
        raise InputError(
            "protocol=new_participants_and_stimuli needs a stimulus for every trial, and at least "
            "two stimuli. Set study.columns.stimulus=COLUMN, or protocol=new_participants."
        )
    by_participant = list(_new_participants(trials, count, rng))
    folds = _folds_of("stimulus", trials, count, rng)
    for train, test in by_participant:
        for fold in np.unique(folds[test]):
            yield train & (folds != fold), test & (folds == fold)


def _new_stimuli(trials: pd.DataFrame, count: int, rng: np.random.Generator) -> Masks:
    folds = _folds_of("stimulus", trials, count, rng)
    return ((folds != fold, folds == fold) for fold in np.unique(folds))


def _within_participant(trials: pd.DataFrame, count: int, rng: np.random.Generator) -> Masks:
    recording = whole_recordings(trials)
    units = trials.iloc[np.unique(recording, return_index=True)[1]]
    if len(units) < count:
        raise InputError(
            f"{count} folds need at least {count} separate trials or recordings, and the study has "
            f"{len(units)}. Lower splits.folds, or check study.columns.trial."
        )
    # Dealing a deck sorted by participant and task spreads both over the folds.
    keys = [pd.factorize(units[name])[0] for name in ("task", "participant")]
    folds = np.argsort(np.lexsort((rng.random(len(units)), *keys)))[recording] % count
    return ((folds != fold, folds == fold) for fold in range(count))


_PROTOCOLS: dict[str, Callable[[pd.DataFrame, int, np.random.Generator], Masks]] = {
    "new_participants": _new_participants,
    "new_participants_and_stimuli": _new_participants_and_stimuli,
    "within_participant": _within_participant,
    # Stands in for within_participant where the stimulus gives the task away.
    "new_stimuli": _new_stimuli,
}


def check_labels(trials: pd.DataFrame, info: StudyInfo) -> None:
    columns = listing(info.label_candidates, 40)
    candidates = f" Candidate columns: {columns}." if columns else ""
    if "task" not in trials:
        raise InputError(
            f"{info.name}: there is no 'task' column, so there is nothing to decode. Give the "
            "labels with study.columns.task=COLUMN, study.pattern (file names) or study.design "
            f"(a table).{candidates}"
        )
    unlabelled = trials[trials["task"].isna()]
    if len(unlabelled):
        names = unlabelled["participant"] + "/" + unlabelled["trial"]
        raise InputError(
            f"{info.name}: these trials (participant/trial) have no {info.label}: "
            f"{listing(names, 5)}. Label them, or leave them out with study.clean.unlabelled=true."
        )
    if "score" in trials and trials["score"].nunique() < 2:
        raise InputError(f"{info.name}: every trial has the same {info.label}.")
    if trials["task"].nunique() < 2:
        raise InputError(
            f"{info.name}: every trial has the task {trials['task'].iloc[0]!r}, and decoding needs "
            "at least two tasks. Add the other tasks' trials, or set study.columns.task=COLUMN."
            + candidates
        )


def _check_every_task_is_trained(trials: pd.DataFrame, masks: list[Mask], protocol: str) -> None:
    for train, _ in masks:
        if untrained := sorted(set(trials["task"]) - set(trials["task"][train])):
            rows = trials[trials["task"] == untrained[0]]
            raise InputError(
                f"under protocol={protocol} one fold has no training trial of the task "
                f"{untrained[0]!r}, which has {len(rows)} trial(s) from "
                f"{listing(rows['participant'].unique(), 5)}. Leave it out with "
                "study.exclude.tasks, add recordings, or choose another protocol."
            )
