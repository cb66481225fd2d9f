"""The rows of `scores.csv`."""

from itertools import combinations
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.protocols.splits import POOLED
from gaze_kedro.scanpaths.table import NO_GENERATOR, TRIAL
from gaze_kedro.scoring.correlation import errors
from gaze_kedro.scoring.intervals import balanced_accuracy
from gaze_kedro.scoring.metrics import chance_for, metric_for
from gaze_kedro.scoring.people import auc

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
    "auc",
    "synthetic_weight",
]
_SCORE_COLUMNS = ["r", "r2", "mae", "baseline_mae"]


def headline_predictions(predictions: pd.DataFrame, decoder: str) -> pd.DataFrame:
    rows = predictions[(predictions["protocol"] != POOLED) & (predictions["decoder"] == decoder)]
    if rows.empty:
        raise InputError(f"No predictions of {decoder} are stored. Run from reach_verdict.")
    return rows


def chosen_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """Those of the chosen protocol on whole trials, which come first."""
    kind = scores[["protocol", "trials"]]
    return scores[(kind == kind.iloc[0]).all(axis=1)]


def score_predictions(predictions: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    groups = dict(list(predictions.groupby(KEY, sort=False)))
    rows = []
    for key, group in groups.items():
        protocol, labels, generator, _, decoder = key
        row = dict(zip(KEY, key, strict=True)) | _beside_the_metric(group)
        row["chance"] = chance_for(group)
        if protocol == POOLED:
            row |= _pooled(group)
        else:
            row |= _held_out(group, resamples, seed)
            if generator != NO_GENERATOR:
                row["synthetic_weight"] = group.reindex(columns=["synthetic_weight"]).mean().item()
                baseline = groups[protocol, labels, NO_GENERATOR, 0.0, decoder]
                row |= metric_for(group).paired_gain(group, baseline, resamples, seed)
        rows.append(row)
    scores = pd.DataFrame(
        rows, columns=_COLUMNS + (_SCORE_COLUMNS if "score" in predictions else [])
    )
    order = scores.assign(
        protocol=scores["protocol"] == POOLED,
        generator=scores["generator"].replace(NO_GENERATOR, ""),
        decoder=pd.factorize(scores["decoder"])[0],
    )
    return scores.loc[order.sort_values(KEY).index].reset_index(drop=True)


def compare_decoders(
    predictions: pd.DataFrame, resamples: int, seed: int, against: str | None = None
) -> pd.DataFrame:
    """For each pair, the `gain` of one decoder over the other on the same held-out trials."""
    groups = dict(
        list(predictions[predictions["protocol"] != POOLED].groupby("decoder", sort=False))
    )
    gain = metric_for(predictions).paired_gain
    rows = [
        {
            "decoder": later,
            "against": earlier,
            **gain(groups[later], groups[earlier], resamples, seed),
        }
        for earlier, later in combinations(groups, 2)
        if against in (None, earlier)
    ]
    return pd.DataFrame(rows, columns=["decoder", "against", "gain", "gain_low", "gain_high"])


def _beside_the_metric(predictions: pd.DataFrame) -> dict[str, float]:
    if "score" in predictions:
        return errors(predictions)
    return {
        "accuracy": (predictions["task"] == predictions["predicted"]).mean(),
        "auc": auc(predictions),
    }


def _held_out(predictions: pd.DataFrame, resamples: int, seed: int) -> dict[str, Any]:
    synthetic = predictions.drop_duplicates(TRIAL)["synthetic"]
    return {
        **metric_for(predictions).scored(predictions, resamples, seed),
        "n_test_real": int((~synthetic).sum()),
        "n_test_synthetic": int(synthetic.sum()),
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
