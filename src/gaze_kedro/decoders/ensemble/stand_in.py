"""The ensemble for a thousand labellings at once, as the permutation test needs it.

The ridge members are linear in the labels, so they are refitted exactly, and the kernel member
takes the forest's share. Fixed blends replace the learned one: the default shares, then the maps
alone and the kernel alone, toward which the ensemble can move its weights.
"""

from collections.abc import Sequence

import numpy as np

from gaze_kedro.decoders.ensemble.inputs import Inputs
from gaze_kedro.decoders.ensemble.members import FOREST, MEMBERS
from gaze_kedro.decoders.ensemble.ridge import Solver, task_scales


def predict_linearly(
    names: Sequence[str], train: Inputs, labelings: np.ndarray, test: Inputs
) -> np.ndarray:
    """Codes or scores as (blends, labelings, test trials)."""
    regresses, known = labelings.dtype.kind == "f", test.stimulus >= 0
    targets = _targets(labelings)
    shape = len(known), targets.shape[1] + (not regresses), len(labelings)
    default, maps, kernel = blends = np.zeros((3, *shape), np.float32)
    for name in names:
        member = MEMBERS[name]
        if name == FOREST or not member.groups(test):
            continue
        scores = np.zeros(shape, np.float32)
        learned = member.groups(train)
        for group, tested in member.groups(test).items():
            trials = learned[group]
            influence = Solver(train.rows(member.views, trials), member.penalty).influence(
                test.rows(member.views, tested)
            )
            own = targets if len(trials) == len(targets) else targets[trials]
            scores[tested] = _scores(influence, own, regresses)
        # In place from here on: in a large study, these arrays set the run's peak memory.
        del influence, own
        sizes = np.einsum("tkl,tkl->t", scores, scores) / scores[0].size
        scores /= np.sqrt(sizes[... if member.scope == "all" else known].mean()) + 1e-9
        if name == "kernel":
            kernel += scores
        shares = np.add(member.shares, MEMBERS[FOREST].shares if name == "kernel" else 0)
        scores *= shares.astype(np.float32)[known.astype(int), None, None]
        default += scores
        if member.needs:
            maps += scores
        del scores
    answers = (blend[:, 0] if regresses else blend.argmax(axis=1) for blend in blends)
    return np.array([each.T.astype(labelings.dtype) for each in answers])


def _targets(labelings: np.ndarray) -> np.ndarray:
    """(trials, columns, labelings): the score, or an indicator of each task but the last."""
    columns = labelings.T[:, None]
    if labelings.dtype.kind == "f":
        return (columns - columns.mean(axis=0)).astype(np.float32, order="C")
    return (columns == np.arange(labelings.max())[:, None]).astype(np.float32, order="C")


def _scores(influence: list[np.ndarray], targets: np.ndarray, regresses: bool) -> np.ndarray:
    """Each training trial's weight in each answer is the same for every labelling.

    Those weights sum to zero, so the targets need no centring.
    """
    means = targets.mean(axis=0)
    scores = np.linalg.multi_dot([*influence, targets.reshape(len(targets), -1)])
    scores = scores.reshape(len(scores), *means.shape)
    if regresses:
        return scores
    # The indicators sum to one, so the last task's scores follow from the others'.
    scores = np.concatenate([scores, -scores.sum(axis=1, keepdims=True)], axis=1)
    scores /= task_scales(np.vstack([means, 1 - means.sum(axis=0)]), len(targets))
    return scores
