"""Pictures of decoding results."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.reports.page import GREY, colour
from gaze_kedro.reports.scanpath_figures import panels
from gaze_kedro.scanpaths.table import NO_GENERATOR
from gaze_kedro.scoring.metrics import metric_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED_PARTICIPANTS = 60


def chance_line(axes: "Axes", row: pd.Series) -> None:
    level = metric_for(row).scale * row["chance"]
    axes.axhline(level, color=GREY, linestyle=":", linewidth=1, label="chance")


def draw_intervals(axes: "Axes", x: np.ndarray, rows: pd.DataFrame, shade: str, label: str) -> None:
    metric = metric_for(rows)
    value, low, high = (metric.scale * rows[name] for name in (metric.name, "ci_low", "ci_high"))
    axes.vlines(x, low, high, color=shade, linewidth=1)
    axes.plot(x, value, "o-", color=shade, markersize=4, label=label)


def accuracy_by_amount(figure: "Figure", scores: pd.DataFrame) -> None:
    decoders = list(scores["decoder"].unique())
    generators = [name for name in scores["generator"].unique() if name != NO_GENERATOR]
    if not generators:
        axes = figure.subplots()
        for index in range(len(decoders)):
            draw_intervals(axes, np.array([index]), scores.iloc[[index]], colour(0), "")
        chance_line(axes, scores.iloc[0])
        axes.set_xticks(range(len(decoders)), decoders, rotation=15, ha="right")
        axes.set(ylabel=metric_for(scores).heading, xlim=(-0.5, len(decoders) - 0.5))
        figure.legend(loc="outside right upper")
        return
    nudge = scores["synthetic_ratio"].max() / 50
    for axes, decoder in zip(panels(figure, len(decoders), 2.3, 3), decoders, strict=True):
        rows = scores[scores["decoder"] == decoder]
        for index, generator in enumerate(generators):
            line = rows[rows["generator"].isin([NO_GENERATOR, generator])]
            ratios = line["synthetic_ratio"].to_numpy()
            shift = (index - (len(generators) - 1) / 2) * nudge * (ratios > 0)
            draw_intervals(axes, ratios + shift, line, colour(index), generator)
        draw_intervals(
            axes, np.zeros(1), rows[rows["generator"] == NO_GENERATOR], "black", "real only"
        )
        chance_line(axes, rows.iloc[0])
        axes.set(title=decoder, xticks=rows["synthetic_ratio"].unique())
        axes.tick_params(labelbottom=True)
    figure.supxlabel("Synthetic trials per real trial", fontsize=9)
    figure.supylabel(metric_for(scores).heading, fontsize=9)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")


def predicted_scores(figure: "Figure", predictions: pd.DataFrame, label: str) -> None:
    axes = figure.subplots()
    axes.plot(
        predictions["score"],
        predictions["predicted"],
        "o",
        color=colour(0),
        markersize=3,
        alpha=0.5,
        rasterized=True,
    )
    ends = [predictions["score"].min(), predictions["score"].max()]
    axes.plot(ends, ends, color=GREY, linestyle=":", linewidth=1, label="perfect")
    axes.set(xlabel=f"True {label}", ylabel=f"Predicted {label}")
    axes.legend(loc="upper left")


def confusion_matrix(figure: "Figure", predictions: pd.DataFrame, label: str) -> None:
    tasks = sorted(set(predictions["task"]))
    shares = pd.crosstab(predictions["task"], predictions["predicted"], normalize="index")
    cells = 100 * shares.reindex(index=tasks, columns=tasks, fill_value=0).to_numpy()
    figure.set_figheight(min(2.6 + 0.25 * len(tasks), 8))
    axes = figure.subplots()
    axes.pcolormesh(cells, cmap="Blues", vmin=0, vmax=100)
    for (row, column), value in np.ndenumerate(cells):
        shade = "white" if value > 60 else "black"
        axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", color=shade)
    axes.set_xticks(np.arange(len(tasks)) + 0.5, tasks, rotation=30, ha="right")
    axes.set_yticks(np.arange(len(tasks)) + 0.5, tasks)
    axes.set(xlabel=f"Predicted {label} (% of the row)", ylabel=f"True {label}", aspect="equal")
    axes.invert_yaxis()


def accuracy_by_participant(figure: "Figure", predictions: pd.DataFrame) -> None:
    correct = predictions["task"] == predictions["predicted"]
    accuracy = 100 * correct.groupby(predictions["participant"]).mean().sort_values(kind="stable")
    axes = figure.subplots()
    axes.bar(range(len(accuracy)), accuracy, color=colour(0))
    chance_line(axes, pd.Series({"chance": 1 / predictions["task"].nunique()}))
    if len(accuracy) <= _MOST_NAMED_PARTICIPANTS:
        axes.set_xticks(range(len(accuracy)), accuracy.index, rotation=90)
    axes.set(xlabel="Participant", ylabel="Accuracy (%)", ylim=(0, 100))
    axes.legend(loc="upper left")


def pooled_audit(figure: "Figure", scores: pd.DataFrame) -> None:
    """Mean accuracy over decoders, under the paper's protocol and on held-out trials."""
    series = {
        ("pooled", "real"): ("pooled, true labels", "o-", colour(1)),
        ("pooled", "shuffled"): ("pooled, shuffled labels", "s--", colour(4)),
    }
    generators = [name for name in scores["generator"].unique() if name != NO_GENERATOR] or [
        NO_GENERATOR
    ]
    for axes, generator in zip(panels(figure, len(generators), 2.8), generators, strict=True):
        rows = scores[scores["generator"].isin([NO_GENERATOR, generator])]
        for key, group in rows.groupby(["protocol", "labels"]):
            label, style, shade = series.get(key, (key[0], "D-", colour(0)))
            means = 100 * group.groupby("synthetic_ratio")["accuracy"].mean()
            axes.plot(means.index, means, style, color=shade, markersize=4, label=label)
        chance_line(axes, rows.iloc[0])
        axes.set(title=generator, xlabel="Synthetic trials per real trial")
        axes.set_xticks(rows["synthetic_ratio"].unique())
    figure.supylabel("Accuracy, mean of decoders (%)", fontsize=9)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
