"""What a decoder's predictions come to, and their score where the recordings have labels."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import listing
from gaze_kedro.decoders.fitting import PROBABILITY
from gaze_kedro.scoring import correlation
from gaze_kedro.scoring.intervals import scored

_RESAMPLES = 2000
_SCORES = ["balanced_accuracy", "ci_low", "ci_high", "chance", "accuracy", "confidence"]


def summarise_predictions(predictions: pd.DataFrame, tasks: Sequence[str]) -> dict[str, Any]:
    """Only trials that were answered, have a known task and were not trained on are scored."""
    answered = predictions[predictions["predicted"].notna()]
    sentences = [f"{len(answered)} of {len(predictions)} trial(s) got a prediction."]
    if len(abstained := predictions["reason"].drop(answered.index)):
        sentences.append(f"The others are unlike the training data; mostly, {abstained.mode()[0]}.")
    target = "task" if tasks else "score"
    labelled = (
        answered.dropna(subset=target) if target in answered else answered[:0].assign(task="")
    )
    if tasks and (unknown := sorted(set(labelled["task"]) - set(tasks))):
        sentences.append(f"The labels {listing(unknown, 5)} are not its tasks, and are not scored.")
        labelled = labelled[labelled["task"].isin(tasks)]
    if "in_training" in labelled and labelled["in_training"].any():
        count = labelled["in_training"].sum()
        sentences.append(f"{count} trial(s) were in its training data, and are not scored.")
        labelled = labelled[~labelled["in_training"]]
    scores: dict[str, float] = dict.fromkeys(_SCORES, float("nan"))
    if len(labelled) and not tasks:
        scores = correlation.scored(labelled, _RESAMPLES, 0) | correlation.errors(labelled)
        sentences.append(
            "On {} scored trial(s) it reaches r = {r:.2f} (95% interval {ci_low:.2f} to "
            "{ci_high:.2f}) and R² = {r2:.2f}.".format(len(labelled), **scores)
        )
    elif len(labelled):
        scores |= scored(labelled, _RESAMPLES, 0) | {
            "chance": 1 / len(tasks),
            "accuracy": (labelled["task"] == labelled["predicted"]).mean(),
            "confidence": labelled[[PROBABILITY + task for task in tasks]].max(axis=1).mean(),
        }
        sentences.append(
            "On {} labelled trial(s) it reaches {:.1%} balanced accuracy (95% interval {:.1%} to "
            "{:.1%}) against a chance of {:.1%}.".format(len(labelled), *list(scores.values())[:4])
        )
        if absent := sorted(set(tasks) - set(labelled["task"])):
            sentences.append(f"That leaves out {listing(absent, 5)}, which no trial has.")
    counts = {"n_trials": len(predictions), "n_predicted": len(answered), "n_scored": len(labelled)}
    return {**scores, **counts, "sentence": " ".join(sentences)}
