"""A trial's overall traits, as a Gaussian around the effects of its task and its stimulus."""

import numpy as np
import pandas as pd

from gaze_kedro.generators.population.crowd import Crowd

_CLIP_SD = 3


class Habits:
    def __init__(self, traits: np.ndarray, crowd: Crowd, doubt: float) -> None:
        """`doubt` is how many people it takes to trust the traits' correlations halfway."""
        table = pd.DataFrame(traits)
        middle, reach = table.mean(), _CLIP_SD * table.std().fillna(0)
        left = (
            table.clip(middle - reach, middle + reach, axis=1).fillna(middle).fillna(0).to_numpy()
        )
        effects = []
        for groups in (crowd.everyone, crowd.tasks, crowd.stimuli, crowd.cells):
            effects.append(groups.trust[:, None] * groups.means(left))
            left = left - effects[-1][groups.of]
        overall, task, stimulus, cell = effects
        self.means = cell + (overall + task + stimulus[:, None]).reshape(cell.shape)

        shared = _covariance(left, crowd.everyone.weights)
        self._roots = []
        for task_number, people in enumerate(crowd.tasks.enough * crowd.tasks.people):
            own = _covariance(left, crowd.tasks.weights * (crowd.tasks.of == task_number))
            covariance = _between(shared, own, people / (people + doubt))
            # The correlations of a few people's habits would point back at those people.
            [everyone] = crowd.everyone.people
            plain = np.diag(covariance.diagonal())
            sizes, axes = np.linalg.eigh(_between(plain, covariance, everyone / (everyone + doubt)))
            self._roots.append(axes * np.sqrt(sizes.clip(0)))

    def deviations(self, tasks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """How each new trial's observer differs from `means`."""
        draws = rng.standard_normal((len(tasks), self.means.shape[1])).clip(-_CLIP_SD, _CLIP_SD)
        for task, root in enumerate(self._roots):
            draws[tasks == task] = draws[tasks == task] @ root.T
        return draws


def _covariance(deviations: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (deviations.T * weights) @ deviations


def _between(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    return start + share * (end - start)
