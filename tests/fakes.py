"""Generators from outside the package, most of them built to fail a fidelity measure."""

import os
import signal
from typing import ClassVar

import numpy as np
import pandas as pd


class Copier:
    """Returns training trials, optionally jittered, shifted or with their rows shuffled."""

    fitted_on: ClassVar[list] = []

    def __init__(self, jitter=0.0, shift=0.0, shuffle_rows=False):
        self.jitter, self.shift, self.shuffle_rows = jitter, shift, shuffle_rows

    def fit(self, fixations, seed):
        Copier.fitted_on.append(fixations)
        self.fixations = fixations

    def sample(self, trials_per_task, seed):
        rng = np.random.default_rng(seed)
        drawn = []
        for task, count in trials_per_task.items():
            rows = self.fixations[self.fixations["task"] == task]
            trials = [trial for _, trial in rows.groupby(["participant", "trial"])]
            for index in np.resize(rng.permutation(len(trials)), count):
                trial = trials[index]
                if self.shuffle_rows:
                    trial = rows.sample(len(trial), random_state=rng)
                drawn.append(trial.assign(participant="copy", trial=len(drawn)))
        rows = pd.concat(drawn)
        rows[["x", "y"]] += self.shift + rng.normal(0, self.jitter, (len(rows), 2))
        return rows


class Leaker(Copier):
    """Random trials, but for the one thing that it takes from the real ones."""

    def __init__(self, leak=None):
        super().__init__()
        self.leak = leak

    def sample(self, trials_per_task, seed):
        rows, rng = super().sample(trials_per_task, seed), np.random.default_rng(seed)
        if self.leak == "places":
            rows[["x", "y"]] = rng.permutation(rows[["x", "y"]].to_numpy())
        elif self.leak == "paths":
            rows[["x", "y"]] += rng.uniform(-300, 300, (len(rows), 2))[rows["trial"]]
        else:
            rows[["x", "y"]] = rng.uniform(0, 1000, (len(rows), 2))
        if self.leak != "pupil":
            rows["pupil"] = rng.uniform(2, 6, len(rows))[rows["trial"]]
        if self.leak != "durations":
            rows["duration"] = rng.uniform(150, 450, len(rows))[rows["trial"]]
        return rows


class ShortChanger(Copier):
    def sample(self, trials_per_task, seed):
        return super().sample(dict.fromkeys(trials_per_task, 1), seed)


class Learner(Copier):
    """Its positions approach the real ones as it gets more steps."""

    def __init__(self, steps):
        super().__init__(shift=800 / steps)


class Killed(Copier):
    def __init__(self, steps):
        os.kill(os.getpid(), signal.SIGKILL)


class NearestDuration:
    """A decoder that reads fixations."""

    def fit(self, fixations, y):
        assert "task" not in fixations
        means = pd.Series(self._means(fixations)).groupby(np.asarray(y)).mean()
        self.labels, self.centres = list(means.index), means.to_numpy()

    def predict(self, fixations):
        return np.array(self.labels)[abs(self._means(fixations)[:, None] - self.centres).argmin(1)]

    def _means(self, fixations):
        return fixations.groupby(["participant", "trial"], sort=False)["duration"].mean().to_numpy()


def longest(trial):
    assert not {"task", "score", "trial"} & set(trial)
    return {"ms": trial["duration"].max()}
