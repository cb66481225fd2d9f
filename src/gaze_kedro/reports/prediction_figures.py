"""Pictures of the headline decoder's held-out predictions."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.decoders.fitting import probabilities_in
from gaze_kedro.reports.decoding_figures import chance_line, draw_intervals
from gaze_kedro.reports.layout import (
    COLOURS,
    GREY,
    colour,
    entitle,
    legend_above,
    named_rows,
    panels,
    wrapped,
)
from gaze_kedro.scanpaths.table import TRIAL
from gaze_kedro.scoring.intervals import wilson

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED_PEOPLE, _FEWEST_TRIALS_FOR_A_RATE, _MOST_STRIPS = 30, 4, 12
_INCHES_FOR_A_COUNT, _MOST_NAMED_LABELS = 0.3, 40
_ROC_POINTS, _TRIALS_A_BIN, _MOST_BINS = 200, 25, 10


def predicted_scores(figure: Figure, predictions: pd.DataFrame, label: str) -> None:
    axes, dots = figure.subplots(), predictions[["score", "predicted"]].to_numpy().T
    axes.plot(*dots, "o", color=colour(0), markersize=3, alpha=0.5, rasterized=True)
    ends = [predictions["score"].min(), predictions["score"].max()]
    axes.plot(ends, ends, color=GREY, linestyle=":", linewidth=1, label="perfect")
    axes.set(xlabel=wrapped(f"True {label}", 2.8), ylabel=wrapped(f"Predicted {label}", 2.4))
    legend_above(figure)


def confusion_counts(predictions: pd.DataFrame) -> pd.DataFrame:
    tasks = sorted(set(predictions["task"]))
    counts = pd.crosstab(predictions["task"], predictions["predicted"])
    return counts.reindex(index=tasks, columns=tasks, fill_value=0)


def confusion_matrix(figure: Figure, predictions: pd.DataFrame, label: str) -> None:
    """Columns go by number, since long names would have to lie on their side."""
    counts = confusion_counts(predictions)
    shares, numbers = counts.div(counts.sum(axis=1), axis=0).to_numpy(), np.arange(len(counts))
    cell = 0.58 * figure.get_figwidth() / len(counts)
    if len(counts) <= _MOST_NAMED_LABELS:
        axes = named_rows(figure, (f"{n + 1}. {t}" for n, t in enumerate(counts)), min(cell, 0.5))
        ticks = numbers[:: int(0.22 / cell) + 1]
        axes.set_xticks(ticks, ticks + 1)
    else:
        axes = figure.subplots()
        axes.invert_yaxis()
    axes.pcolormesh(numbers, numbers, shares, cmap="Blues", vmin=0, vmax=1, rasterized=True)
    for (row, column), count in np.ndenumerate(counts) if cell >= _INCHES_FOR_A_COUNT else ():
        share = shares[row, column]
        text = f"{count}\n{share:.0%}" if cell > 1.4 * _INCHES_FOR_A_COUNT else str(count)
        shade = "white" if share > 0.6 else "black"
        axes.text(column, row, text, ha="center", va="center", color=shade, fontsize=8)
    axes.set_xlabel(wrapped(f"Predicted {label}", 2))


def roc_and_calibration(figure: Figure, predictions: pd.DataFrame) -> None:
    roc, calibration = panels(figure, 2, 2.8, 3, shared=False)
    tasks = sorted(set(predictions["task"]))
    chances = probabilities_in(predictions, tasks)
    named = len(tasks) <= len(COLOURS)
    for index, task in list(enumerate(tasks))[len(tasks) == 2 :]:
        own = (predictions["task"] == task).groupby(-chances.iloc[:, index]).agg(["sum", "size"])
        hits, alarms = (
            np.r_[0, n.cumsum() / n.sum()] for n in (own["sum"], own["size"] - own["sum"])
        )
        drawn = np.unique(np.linspace(0, len(own), _ROC_POINTS).astype(int))
        style = {"color": colour(index), "label": task} if named else {"color": GREY, "alpha": 0.4}
        roc.plot(alarms[drawn], hits[drawn], **style)
    roc.set(xlabel="False positive rate", ylabel="True positive rate")
    entitle(roc, "ROC, each label against the rest")

    answers = pd.DataFrame(
        {"sure": chances.max(axis=1), "right": predictions["task"] == predictions["predicted"]}
    )
    trials = len(predictions.drop_duplicates(TRIAL))
    count = int(np.clip(trials // _TRIALS_A_BIN, 1, _MOST_BINS))
    bins = answers.groupby(np.ceil(count * answers["sure"].rank(pct=True))).mean()
    rates = pd.DataFrame([(rate, *wilson(rate, trials / len(bins))) for rate in bins["right"]])
    draw_intervals(calibration, bins["sure"].to_numpy(), rates, "black", "")
    calibration.set(xlabel="Probability given to the answer", ylabel="Share that is right")
    entitle(calibration, "Calibration")
    for axes in (roc, calibration):
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    if named:
        legend_above(figure)


def accuracy_by_participant(figure: Figure, predictions: pd.DataFrame) -> None:
    """A rate needs several trials and labels. Without those, a dot shows how sure it was."""
    tasks = sorted(set(predictions["task"]))
    chances = probabilities_in(predictions, tasks)
    truth = (chances.to_numpy() * (predictions[["task"]].to_numpy() == tasks)).sum(axis=1)
    rows = predictions.assign(right=predictions["task"] == predictions["predicted"], truth=truth)
    people, chance = rows.groupby("participant"), pd.Series({"chance": 1 / len(tasks)})
    accuracy = 100 * people["right"].mean().sort_values(ascending=False, kind="stable")
    few = people["trial"].nunique().median() < _FEWEST_TRIALS_FOR_A_RATE
    if (few or people["task"].nunique().max() == 1) and len(tasks) <= _MOST_STRIPS:
        axes, rng = named_rows(figure, tasks, 0.6), np.random.default_rng(0)
        for row, (_, own) in enumerate(rows.groupby("task")):
            sure = 100 * own.groupby("participant")["truth"].mean()
            spread = row + rng.uniform(-0.3, 0.3, len(sure))
            axes.scatter(
                sure, spread, 12, colour(0), alpha=0.6, linewidths=0, rasterized=len(sure) > 500
            )
        figure.supxlabel("Probability given to a person's true label (%)")
    elif len(accuracy) <= _MOST_NAMED_PEOPLE:
        axes = named_rows(figure, accuracy.index, 0.17)
        axes.plot(accuracy, np.arange(len(accuracy)), "o", color=colour(0), markersize=4)
        axes.set_xlabel("Accuracy (%)")
    else:
        axes = figure.subplots()
        axes.hist(accuracy, range(0, 101, 5), color=colour(0), rwidth=0.9)
        axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        axes.set(xlabel="Accuracy (%)", ylabel="People")
    chance_line(axes, chance, upright=True)
    axes.set_xlim(-3, 103)
    legend_above(figure)
