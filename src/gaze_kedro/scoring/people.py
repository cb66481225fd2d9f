"""Results per person. One label or score each is predicted from all of a person's trials."""

import re
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.decoders.fitting import PROBABILITY, probabilities_in
from gaze_kedro.protocols.design import one_label_each
from gaze_kedro.scanpaths.table import target_of
from gaze_kedro.scoring.intervals import SHARED_TRAINING, Z, wilson
from gaze_kedro.scoring.metrics import metric_for

_UNAFFECTED = re.compile(
    r"^(0|no|false|hc|td|nt|neg(ative)?)$|^(non|not|no|low)(?![a-z])|control|healthy|typical|normal",
    re.IGNORECASE,
)
# As for r: without an effect, each pair of people counts twice.
_SHARED_TRAINING_OF_RANKS = 2
_AUC_GRID = np.linspace(0, 1, 2001)


def auc(predictions: pd.DataFrame) -> float:
    """The mean over the tasks of each one's AUC against the rest."""
    tasks, names = predictions["task"], predictions["task"].unique()
    chances = probabilities_in(predictions, names).set_axis(names, axis=1)
    return float(np.mean([area_under_roc((tasks == t).to_numpy(), p) for t, p in chances.items()]))


def area_under_roc(positive: np.ndarray, scores: pd.Series) -> float:
    mean_rank = scores.fillna(0).rank()[positive].mean()
    return float((mean_rank - (positive.sum() + 1) / 2) / max((~positive).sum(), 1))


def per_person(predictions: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """A row for everyone in `trials`, also for those whom the analysis left without a trial."""
    target, by_person = target_of(trials), predictions.groupby("participant")
    people = trials.groupby("participant").size().to_frame("trials")
    people["trials_tested"] = by_person["trial"].nunique().reindex(people.index, fill_value=0)
    if target == "score":
        error = (predictions["score"] - predictions["predicted"]).abs()
        people["mae"] = error.groupby(predictions["participant"]).mean()
    else:
        right = predictions["task"] == predictions["predicted"]
        people["accuracy"] = right.groupby(predictions["participant"]).mean()
    if not one_label_each(trials):
        return people.reset_index()
    people[target] = trials.groupby("participant")[target].first()
    if target == "score":
        return people.join(by_person[["predicted", "baseline"]].mean()).reset_index()
    chances = by_person[[PROBABILITY + task for task in sorted(set(predictions["task"]))]].mean()
    people["predicted"] = chances.idxmax(axis=1).str.removeprefix(PROBABILITY)
    return people.join(chances).reset_index()


def score_people(
    people: pd.DataFrame, positive: str | None, resamples: int, seed: int
) -> dict[str, Any] | None:
    """The figures of `per_person`'s predictions, if it made any."""
    if "predicted" not in people:
        return None
    people, metric = (
        people.dropna(subset="predicted").assign(trial="all", fold=0),
        metric_for(people),
    )
    figures: dict[str, Any] = {"people": len(people), **metric.scored(people, resamples, seed)}
    clauses = [f"{metric.words(figures[metric.name])} ({metric.interval(pd.Series(figures))})"]
    if "task" in people:
        figures["auc"] = auc(people)
        clauses = [f"balanced accuracy {clauses[0]}", f"AUC {figures['auc']:.2f}"]
        if people["task"].nunique() == 2:
            figures |= _as_a_test(people, _positive(people["task"], positive), figures["auc"])
            clauses[1] += " ({auc_low:.2f} to {auc_high:.2f})".format(**figures)
            clauses += [
                "sensitivity for {positive!r} {sensitivity:.0%} ({sensitivity_low:.0%} to "
                "{sensitivity_high:.0%}), specificity {specificity:.0%} ({specificity_low:.0%} to "
                "{specificity_high:.0%})".format(**figures)
            ]
    return figures | {"sentence": f"Per person, for {len(people)} people: {', '.join(clauses)}."}


def check_positive(trials: pd.DataFrame, positive: str | None) -> None:
    if positive and positive not in (labels := sorted(set(trials["task"]))):
        raise InputError(f"decoding.positive is {positive!r}. Choose from {listing(labels)}.")


def _positive(labels: pd.Series, chosen: str | None) -> str:
    """Unless one is chosen: the label that names no control group, or else the rarer."""
    counts = labels.value_counts()
    return chosen or min(
        sorted(counts.index, reverse=True),
        key=lambda name: (bool(_UNAFFECTED.search(name)), counts[name]),
    )


def _as_a_test(people: pd.DataFrame, positive: str, area: float) -> dict[str, Any]:
    affected, right = people["task"] == positive, people["task"] == people["predicted"]
    figures: dict[str, Any] = {"positive": positive}
    for name, hits in (("sensitivity", right[affected]), ("specificity", right[~affected])):
        low, high = wilson(float(hits.mean()), len(hits) / SHARED_TRAINING)
        figures |= {name: float(hits.mean()), f"{name}_low": low, f"{name}_high": high}
    # Newcombe's (2006) score interval: every AUC whose own variance allows the one observed.
    true, others = _AUC_GRID, len(people) / 2 - 1
    variance = true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true)))
    variance *= _SHARED_TRAINING_OF_RANKS / (affected.sum() * (~affected).sum())
    allowed = np.append(true[(true - area) ** 2 <= Z**2 * variance], area)
    return figures | {"auc_low": float(allowed.min()), "auc_high": float(allowed.max())}
