"""The ensemble for a thousand labellings at once, as the permutation test needs it.

The ridge members are linear in the labels, so they are refitted exactly, and the kernel member
takes the forest's share. Fixed blends replace the learned one: the default shares, then the maps
alone and the kernel alone, toward which the ensemble can move its weights.
"""

from collections.abc import Sequence

import numpy as np

from gaze_kedro.decoders.ensemble.inputs import Inputs
from gaze_kedro.decoders.ensemble.members import FOREST, MEMBERS, Member
from gaze_kedro.decoders.ensemble.ridge import Solver, task_targets


def predict_linearly(
    names: Sequence[str], train: Inputs, labelings: np.ndarray, test: Inputs
) -> np.ndarray:
    """Codes or scores as (blends, labelings, test trials)."""
    regresses, known = labelings.dtype.kind == "f", test.stimulus >= 0
    tasks = 1 if regresses else labelings.max() + 1
    default, maps, kernel = blends = np.zeros((3, len(known), len(labelings), tasks), np.float32)
    for name in names:
        member = MEMBERS[name]
        if name == FOREST or not member.groups(test):
            continue
        scores = _scores(member, train, labelings.T, test, tasks)
        scores /= np.sqrt(np.mean(scores[... if member.scope == "all" else known] ** 2)) + 1e-9
        shares = np.add(member.shares, MEMBERS[FOREST].shares if name == "kernel" else 0)
        in_blend = shares.astype(np.float32)[known.astype(int), None, None] * scores
        default += in_blend
        if member.needs:
            maps += in_blend
        elif name == "kernel":
            kernel += scores
    answers = blends[..., 0] if regresses else blends.argmax(axis=3)
    return answers.swapaxes(1, 2).astype(labelings.dtype)


def _scores(
    member: Member, train: Inputs, codes: np.ndarray, test: Inputs, tasks: int
) -> np.ndarray:
    """The shape is (test trials, labelings, tasks)."""
    scores = np.zeros((len(test.stimulus), codes.shape[1], tasks), np.float32)
    learned = member.groups(train)
    for group, tested in member.groups(test).items():
        trials = learned[group]
        solver = Solver(train.rows(member.views, trials), member.penalty)
        # Each training trial's weight in each answer is the same for every labelling.
        influence = solver.influence(test.rows(member.views, tested))
        targets = task_targets(codes[trials], tasks).reshape(len(trials), -1)
        scores[tested] = np.linalg.multi_dot([*influence, targets]).reshape(-1, *scores.shape[1:])
    return scores
