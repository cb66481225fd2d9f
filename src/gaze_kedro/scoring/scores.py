"""The rows of `scores.csv`."""

from typing import Any

import pandas as pd

from gaze_kedro.protocols.splits import POOLED
from gaze_kedro.scanpaths.table import NO_GENERATOR
from gaze_kedro.scoring.intervals import balanced_accuracy, paired_gain, scored

KEY = ["protocol", "labels", "generator", "synthetic_ratio", "decoder"]
# The `trials` of rows for which no trial was cut short.
WHOLE = "whole"
_COLUMNS = [
    *KEY,
    "accuracy",
    "balanced_accuracy",
    "ci_low",
    "ci_high",
    "chance",
    "n_test_real",
    "n_test_synthetic",
    "gain",
    "gain_low",
    "gain_high",
    "accuracy_sd",
    "accuracy_real",
    "accuracy_synthetic",
]


def headline_predictions(predictions: pd.DataFrame, decoder: str) -> pd.DataFrame:
    return predictions[(predictions["protocol"] != POOLED) & (predictions["decoder"] == decoder)]


def score_predictions(predictions: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    groups = dict(list(predictions.groupby(KEY, sort=False)))
    rows = []
    for key, group in groups.items():
        protocol, labels, generator, _, decoder = key
        row = dict(zip(KEY, key, strict=True)) | {"chance": 1 / group["task"].nunique()}
        if protocol == POOLED:
            row |= _pooled(group)
        else:
            row |= _held_out(group, resamples, seed)
            if generator != NO_GENERATOR:
                baseline = groups[protocol, labels, NO_GENERATOR, 0.0, decoder]
                row |= paired_gain(group, baseline, resamples, seed)
        rows.append(row)
    scores = pd.DataFrame(rows, columns=_COLUMNS)
    order = scores.assign(
        protocol=scores["protocol"] == POOLED,
        generator=scores["generator"].replace(NO_GENERATOR, ""),
        decoder=pd.factorize(scores["decoder"])[0],
    )
    return scores.loc[order.sort_values(KEY).index].reset_index(drop=True)


def _held_out(predictions: pd.DataFrame, resamples: int, seed: int) -> dict[str, Any]:
    return {
        "accuracy": (predictions["task"] == predictions["predicted"]).mean(),
        **scored(predictions, resamples, seed),
        "n_test_real": int((~predictions["synthetic"]).sum()),
        "n_test_synthetic": int(predictions["synthetic"].sum()),
    }


def _pooled(predictions: pd.DataFrame) -> dict[str, Any]:
    """Means over the repeats. They share their trials, so they give no interval."""
    correct, synthetic = predictions["task"] == predictions["predicted"], predictions["synthetic"]
    by_repeat = correct.groupby(predictions["fold"]).mean()
    return {
        "accuracy": by_repeat.mean(),
        "accuracy_sd": by_repeat.std(),
        "balanced_accuracy": balanced_accuracy(predictions),
        "accuracy_real": correct[~synthetic].mean(),
        "accuracy_synthetic": correct[synthetic].mean(),
        "n_test_real": round((~synthetic).sum() / len(by_repeat)),
        "n_test_synthetic": round(synthetic.sum() / len(by_repeat)),
    }
