"""Temperatures that make a decoder as sure as it is right on held-out trials."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.decoders.fitting import PROBABILITY, fit_and_predict
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.protocols.splits import group_folds
from gaze_kedro.scanpaths.table import take_trials, trials_of, unlabelled

_TEMPERATURES = np.geomspace(0.4, 50, 60)
_LEAST_PROBABILITY, _CELLS = 1e-4, 3


def tempered(probabilities: np.ndarray, temperature: np.ndarray | float) -> np.ndarray:
    return special.softmax(np.log(probabilities + _LEAST_PROBABILITY) / temperature, axis=1)


def best_temperature(predictions: pd.DataFrame, tasks: np.ndarray) -> float:
    """By log loss, with every task counting equally."""
    probabilities = predictions[[PROBABILITY + task for task in tasks]].to_numpy(float)
    truth = predictions["task"].to_numpy()[:, None] == tasks
    weights = truth / np.maximum(truth.sum(axis=0), 1)
    fits = [(weights * np.log(tempered(probabilities, t))).sum() for t in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmax(fits)])


def on_new_stimuli(spec: DecoderSpec, fixations: pd.DataFrame, seed: int) -> Iterator[pd.DataFrame]:
    """Predictions for a few sets of trials whose stimuli, and people if possible, are held out."""
    trials, rng = trials_of(fixations), rng_for(seed, "calibration")
    held_out = ["stimulus", *(["participant"] if trials["participant"].nunique() >= _CELLS else [])]
    tasks = trials["task"].to_numpy()
    folds = np.array(
        [group_folds(trials[n].fillna("").to_numpy(), tasks, _CELLS, rng) for n in held_out]
    )
    for cell in range(_CELLS):
        train, test = (folds != cell).all(axis=0), (folds == cell).all(axis=0)
        if test.any() and set(tasks[train]) == set(tasks):
            known, new = take_trials(fixations, train), unlabelled(take_trials(fixations, test))
            yield fit_and_predict(spec, [known], new, seed).assign(task=tasks[test])
