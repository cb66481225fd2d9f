"""Who is behind each task, stimulus and pair of the two, and how far each may speak for itself."""

import numpy as np
import pandas as pd
from scipy import sparse, special

UNNAMED = "(other)"
_SIGNIFICANCE = 0.02


class Groups:
    """Trials sorted into groups, within which every person counts alike."""

    def __init__(
        self, group: np.ndarray, count: int, person: np.ndarray, fewest: int, doubt: float
    ) -> None:
        """`doubt` is how many people a group needs to be trusted halfway."""
        self.of, self.count = group, count
        pairs = pd.DataFrame({"group": group, "person": person})
        self.people = np.bincount(pairs.drop_duplicates()["group"], minlength=count)
        own_trials = pairs.groupby(["group", "person"]).transform("size").to_numpy()
        self.weights = 1 / (own_trials * self.people[group])
        self.half = (pairs.groupby("group")["person"].rank(method="dense") % 2).to_numpy()
        self.enough = self.people >= fewest
        self.trust = self.enough * self.people / (self.people + doubt + 1e-9)

    def means(self, rows: np.ndarray) -> np.ndarray:
        entries = self.weights, (self.of, np.arange(len(rows)))
        return sparse.csr_array(entries, (self.count, len(rows))) @ rows


class Crowd:
    """A cell is a task on a stimulus. Cells are numbered stimulus by stimulus."""

    def __init__(self, trials: pd.DataFrame, fewest: int, doubt: float) -> None:
        person = pd.factorize(trials["participant"])[0]
        shown = trials.reindex(columns=["stimulus"])["stimulus"].astype(object)
        # The name of a stimulus that one person saw would show that they took part.
        shared = trials["participant"].groupby(shown).transform("nunique") > 1
        stimulus, self.stimulus_names = pd.factorize(shown.where(shared, UNNAMED), sort=True)
        task, self.task_names = pd.factorize(trials["task"], sort=True)
        stimuli, tasks = self.shape = len(self.stimulus_names), len(self.task_names)
        self.everyone = Groups(0 * task, 1, person, 0, 0)
        self.tasks = Groups(task, tasks, person, fewest, 0)
        self.stimuli = Groups(stimulus, stimuli, person, fewest, doubt)
        self.cells = Groups(stimulus * tasks + task, stimuli * tasks, person, fewest, doubt)

    def design(self) -> np.ndarray:
        """Each stimulus's share of each task's trials.

        Exact counts would show who took part, so a stimulus is spread over the tasks as the whole
        study is, unless it clearly belongs to some.
        """
        people = self.cells.people.reshape(self.shape)
        expected = np.outer(people.sum(axis=1), people.sum(axis=0)) / people.sum()
        surprise = ((people - expected) ** 2 / expected).sum(axis=1)
        belongs = surprise > special.chdtri(max(self.tasks.count - 1, 1), _SIGNIFICANCE)
        counts = np.where((belongs & self.stimuli.enough)[:, None], people, expected) + 1e-9
        return counts / counts.sum(axis=0)
