"""Recordings that a study holds twice, and that could stand on both sides of a split."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gaze_kedro.common.errors import InputError
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import StudyInfo, measures_of, trial_hashes, trials_of

# A trial is recognised by runs of saccades, so a copy may be shifted, rounded or cropped.
_SACCADES, _PROBES, _NEIGHBOURS = 4, 7, 4
_PATH_TOLERANCE, _DURATION_TOLERANCE = 0.03, 0.05
_MOST_NAMED = 8


def refuse_duplicates(fixations: pd.DataFrame) -> None:
    pairs = find_duplicates(fixations)
    if not len(pairs):
        return
    trials = trials_of(fixations)
    names = (trials["participant"] + "/" + trials["trial"]).to_numpy()
    named = "; ".join(f"{names[a]!r} and {names[b]!r}" for a, b in pairs[:_MOST_NAMED])
    people = dict.fromkeys(map(tuple, trials["participant"].to_numpy()[pairs]))
    between = "; ".join(f"{a!r} and {b!r}" for a, b in list(people)[:_MOST_NAMED])
    raise InputError(
        f"{StudyInfo.of(fixations).name}: {len(pairs)} pair(s) of trials hold the same recording "
        f"twice, so a decoder could be tested on what it was trained on. The duplicates belong to "
        f"the participants {between}{' and more' if len(people) > _MOST_NAMED else ''}. The first "
        f"are (participant/trial) {named}. Remove the copies, or list them under "
        "study.exclude.participants or study.exclude.trials."
    )


def find_duplicates(fixations: pd.DataFrame) -> np.ndarray:
    """A row per pair of trials that are one recording, as places in `trials_of`."""
    pairs = np.vstack([_sharing_runs(fixations), _short_and_identical(fixations)])
    return np.unique(np.sort(pairs, axis=1), axis=0)


def _sharing_runs(fixations: pd.DataFrame) -> np.ndarray:
    """Pairs in which most of one trial's probed runs recur in the other."""
    trials = Segments.of(fixations)
    steps = np.column_stack([trials.step(fixations[axis].to_numpy(float)) for axis in "xy"])
    ends = np.flatnonzero(trials.rank >= _SACCADES)
    rows = ends[:, None] - np.arange(_SACCADES)
    runs = steps[rows].reshape(len(ends), 2 * _SACCADES)
    size = np.linalg.norm(runs, axis=1)
    rows, runs, size = rows[size > 0], runs[size > 0], size[size > 0]
    if not len(runs):
        return np.empty((0, 2), int)
    owner = trials.trial[rows[:, 0]]
    owners = Segments(np.unique(owner, return_counts=True)[1])
    spread = (np.arange(_PROBES) + 0.5) / _PROBES
    probes = np.unique(owners.starts[:, None] + (owners.lengths[:, None] * spread).astype(int))

    reach = _PATH_TOLERANCE * size[probes, None]
    tree = KDTree(runs, balanced_tree=False, compact_nodes=False)
    distance, found = tree.query(runs[probes], _NEIGHBOURS, distance_upper_bound=reach.max())
    found = found.clip(max=len(runs) - 1)
    same = (distance <= reach) & (owner[found] != owner[probes, None])
    if "duration" in fixations:
        duration = fixations["duration"].to_numpy(float)
        change = np.abs(duration[rows[found]] / duration[rows[probes, None]] - 1)
        same &= np.nan_to_num(change).mean(axis=2) <= _DURATION_TOLERANCE
    else:
        # Positions coded as areas of interest repeat all over a study; a copy has few twins.
        same &= distance[:, -1:] > reach
        same &= np.bincount(owner[probes])[owner[probes], None] == _PROBES
    probe, neighbour = np.nonzero(same)
    hits = np.unique(np.column_stack([probe, owner[found[probe, neighbour]]]), axis=0)
    hits[:, 0] = owner[probes[hits[:, 0]]]
    pairs, counts = np.unique(hits, axis=0, return_counts=True)
    return pairs[counts > np.bincount(owner[probes])[pairs[:, 0]] / 2]


def _short_and_identical(fixations: pd.DataFrame) -> np.ndarray:
    """Short trials can match by luck, so they count where most of two people's do."""
    table, hashes = trials_of(fixations), trial_hashes(fixations, measures_of(fixations), 2)
    table = table.assign(hash=hashes, place=table.index)
    table["total"] = table.groupby("participant")["length"].transform("sum")
    table = table[table.groupby("hash")["place"].transform("size").between(2, _NEIGHBOURS)]
    twins = table.merge(table, on="hash").query("participant_x != participant_y")
    shared = twins.groupby(["participant_x", "participant_y"])["length_x"].transform("sum")
    whole_numbers = (fixations[["x", "y"]] % 1 == 0).all(axis=None)
    convincing = (shared > twins["total_x"] / 2) & (shared >= (_SACCADES if whole_numbers else 1))
    return twins.loc[convincing, ["place_x", "place_y"]].to_numpy(int)
