import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_kedro.common.errors import InputError
from gaze_kedro.protocols.design import assignment_of, stimulus_gives_task
from gaze_kedro.protocols.shuffles import shuffled_tasks
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from tests.support import trial_set

HELD_OUT = ["new_participants", "new_participants_and_stimuli", "within_participant"]


def design(participants, trials, task_of):
    return pd.DataFrame(
        {"participant": f"p{p}", "trial": str(t), "stimulus": f"s{t}", "task": f"t{task_of(p, t)}"}
        | {"x": float(p), "y": float(t)}
        for p in range(participants)
        for t in range(trials)
    )


def splits_of(table, protocol, seed=0, **options):
    return list(iter_splits(table, make_folds(table, protocol, SplitOptions(**options), seed)))


@given(st.sampled_from(HELD_OUT), st.integers(5, 9), st.integers(6, 9), st.integers(0, 99))
def test_every_trial_is_tested_once_and_apart_from_training(protocol, participants, trials, seed):
    table = design(participants, trials, lambda p, t: (p + t) % 3)
    splits = splits_of(table, protocol, seed)
    assert sum(len(split.test) for split in splits) == len(table)
    assert set().union(*(trial_set(split.test) for split in splits)) == trial_set(table)
    for split in splits:
        assert not trial_set(split.train) & trial_set(split.test)
        if protocol != "within_participant":
            assert not set(split.train["participant"]) & set(split.test["participant"])
        else:
            assert set(split.test["participant"]) == set(table["participant"])
        if protocol == "new_participants_and_stimuli":
            assert not set(split.train["stimulus"]) & set(split.test["stimulus"])


def test_folds_balance_tasks_that_were_given_to_whole_participants():
    for split in splits_of(design(10, 2, lambda p, t: p < 5), "new_participants"):
        assert split.test["task"].value_counts().tolist() == [2, 2]


def test_the_seed_moves_the_folds():
    table = design(10, 4, lambda p, t: t % 2)
    first, again, other = (make_folds(table, HELD_OUT[0], SplitOptions(), s) for s in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


def test_pooled_always_has_a_shuffled_twin_and_a_held_out_protocol():
    table = design(6, 8, lambda p, t: t % 4)
    *held_out, real, shuffled = splits_of(table, "pooled")
    assert {(split.protocol, split.augmented) for split in held_out} == {(HELD_OUT[0], False)}
    assert (real.labels, shuffled.labels) == ("real", "shuffled")
    assert list(shuffled.train["task"]) != list(real.train["task"]) == list(table["task"])


@pytest.mark.parametrize(
    ("table", "protocol", "message"),
    [
        (design(6, 4, lambda p, t: 0), HELD_OUT[0], "at least two tasks"),
        (design(3, 4, lambda p, t: t % 2), HELD_OUT[0], "has 3. Set splits.folds=3"),
        (design(6, 4, lambda p, t: p == 0), HELD_OUT[0], "no training trial of the task 'tTrue'"),
        (design(6, 4, lambda p, t: t).drop(columns="stimulus"), HELD_OUT[1], "needs a stimulus"),
        (design(6, 4, lambda p, t: t).drop(columns="task"), HELD_OUT[0], "study.columns.task"),
        (design(1, 4, lambda p, t: t % 2), HELD_OUT[2], "5 separate trials"),
    ],
)
def test_a_design_that_cannot_be_split_is_explained(table, protocol, message):
    with pytest.raises(InputError, match=message):
        splits_of(table, protocol)


@pytest.mark.parametrize(
    ("task_of", "assignment", "unit_length"),
    [
        (lambda p, t: p % 3, "participants", 12),
        (lambda p, t: (p + t // 4) % 5, "blocks", 4),
        (lambda p, t: (p + t) % 3, "trials", 1),
    ],
)
def test_shuffles_move_labels_in_the_units_of_the_design(task_of, assignment, unit_length):
    trials = design(9, 12, task_of)
    assert assignment_of(trials) == assignment
    [shuffled] = shuffled_tasks(trials, np.random.default_rng(0))
    assert list(shuffled) != list(trials["task"])
    assert all(len(set(unit)) == 1 for unit in shuffled.reshape(-1, unit_length))
    stratum = len(trials) if assignment == "participants" else 12
    before, after = (np.sort(np.reshape(x, (-1, stratum))) for x in (trials["task"], shuffled))
    assert (before == after).all()


def test_a_stimulus_with_one_task_is_noticed():
    assert stimulus_gives_task(design(5, 6, lambda p, t: t % 2))
    assert not stimulus_gives_task(design(5, 6, lambda p, t: (p + t) % 2))
