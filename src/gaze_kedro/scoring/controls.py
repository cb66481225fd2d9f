"""What a study scores without its labels, and without its gaze."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.scanpaths.design import shuffled_tasks
from gaze_kedro.scanpaths.splits import Split
from gaze_kedro.scanpaths.table import TRIAL, trials_of
from gaze_kedro.scoring.intervals import scored

_RIDGE_PENALTY_PER_FEATURE = 1.0
_SHUFFLES_AT_ONCE = 100


def run_controls(
    trials: pd.DataFrame, splits: Sequence[Split], permutations: int, resamples: int, seed: int
) -> pd.DataFrame:
    """A row per control, on the decoders' own folds."""
    controls = {"trial_length": _from_length}
    if "stimulus" in trials:
        controls["stimulus"] = _from_stimulus
    rows: list[dict[str, object]] = []
    for name, guess in controls.items():
        predictions = pd.concat(
            trials_of(split.test).assign(predicted=guess(split, seed)) for split in splits
        )
        rows.append({"control": name, **scored(predictions, resamples, seed)})
    if permutations:
        rows.append(permutation_test(trials, splits, permutations, seed))
    return pd.DataFrame(rows)


def permutation_test(
    trials: pd.DataFrame, splits: Sequence[Split], permutations: int, seed: int
) -> dict[str, object]:
    """Refit a ridge classifier on trial features under the design's own label shuffles."""
    shuffles = shuffled_tasks(trials, rng_for(seed, "permutations"), permutations)
    codes, tasks = pd.factorize(np.vstack([trials["task"], shuffles]).ravel())
    labels = codes.reshape(permutations + 1, -1)
    predicted = np.empty_like(labels)
    index = pd.MultiIndex.from_frame(trials[TRIAL])
    for split in splits:
        train, test = (
            index.get_indexer(pd.MultiIndex.from_frame(trials_of(part)[TRIAL]))
            for part in (split.train, split.test)
        )
        predicted[:, test] = _ridge_predictions(split, labels[:, train], len(tasks))
    recalls = [
        ((predicted == task) & (labels == task)).sum(axis=1) / (labels == task).sum(axis=1)
        for task in range(len(tasks))
    ]
    observed, *null = np.mean(recalls, axis=0)
    return {
        "control": "permutation",
        "balanced_accuracy": observed,
        "shuffled_mean": np.mean(null),
        "shuffled_p95": np.quantile(null, 0.95),
        "p_value": (1 + np.sum(np.array(null) >= observed - 1e-12)) / (1 + permutations),
        "permutations": permutations,
    }


def _ridge_predictions(split: Split, labelings: np.ndarray, tasks: int) -> np.ndarray:
    """Each labelling is a few more target columns, so one solve refits a hundred of them."""
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import StandardScaler

    from gaze_kedro.scanpaths.features import TrialFeatures

    features = TrialFeatures().fit(split.train)
    train, test = features.transform(split.train), features.transform(split.test)
    varying = train.columns[train.nunique() > 1]
    scaler = StandardScaler().fit(train[varying])
    train, test = (
        np.nan_to_num(scaler.transform(part[varying])).clip(-5, 5) for part in (train, test)
    )
    ridge = Ridge(_RIDGE_PENALTY_PER_FEATURE * len(varying), fit_intercept=False)
    answers = []
    for chunk in np.array_split(labelings, len(labelings) // _SHUFFLES_AT_ONCE + 1):
        targets = np.eye(tasks)[chunk.T]
        # Dividing by each task's count keeps the commoner tasks from winning by number.
        targets = (targets - targets.mean(axis=0)) / np.maximum(targets.sum(axis=0), 1)
        scores = ridge.fit(train, targets.reshape(len(train), -1)).predict(test)
        answers.append(scores.reshape(len(test), -1, tasks).argmax(axis=2).T)
    return np.vstack(answers)


def _from_length(split: Split, seed: int) -> np.ndarray:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    def lengths(fixations: pd.DataFrame) -> np.ndarray:
        by_trial = fixations.groupby(TRIAL, sort=False)
        totals = [
            by_trial.size(),
            *([by_trial["duration"].sum()] if "duration" in fixations else []),
        ]
        # The jitter keeps the fit defined when all trials are equally long.
        shape = (by_trial.ngroups, len(totals))
        return np.log1p(np.column_stack(totals)) + rng_for(seed, *shape).normal(0, 1e-3, shape)

    tasks = trials_of(split.train)["task"]
    priors = np.full(tasks.nunique(), 1 / tasks.nunique())
    model = LinearDiscriminantAnalysis("lsqr", priors=priors).fit(lengths(split.train), tasks)
    return model.predict(lengths(split.test))


def _from_stimulus(split: Split, seed: int) -> np.ndarray:
    """The task most often done on that stimulus in training; ties fall at random."""
    train, test = trials_of(split.train), trials_of(split.test)
    counts = pd.crosstab(train["stimulus"], train["task"]).reindex(test["stimulus"], fill_value=0)
    return (counts + rng_for(seed, split.fold).random(counts.shape)).idxmax(axis=1).to_numpy()
