"""Pictures of what tells the tasks apart."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from gaze_kedro.reports.decoding_figures import as_printed, chance_line, draw_intervals, draw_rows
from gaze_kedro.reports.layout import GREY, colour, entitle, legend_above, named_rows, panels
from gaze_kedro.reports.scanpath_figures import frame_screen, most_shared_stimulus, shown_tasks
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scoring.metrics import Metric, metric_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CELLS, _BLUR_CELLS = 64, 1.6


def feature_importance(figure: Figure, importance: pd.DataFrame, metric: Metric) -> None:
    axes = named_rows(figure, importance["family"])
    losses = metric.scale * importance.filter(like="lost")
    draw_rows(axes, np.arange(len(losses)), losses, colour(0))
    axes.axvline(0, color=GREY, linestyle=":", linewidth=1)
    figure.supxlabel(f"{metric.heading}: the loss when scrambled")


def cues(figure: Figure, rows: pd.DataFrame, scored: bool) -> None:
    names = rows["feature"] if scored else rows["feature"] + " → " + rows["answer"]
    axes = named_rows(figure, names)
    draw_rows(axes, np.arange(len(rows)), rows[["r", "ci_low", "ci_high"]], colour(0))
    axes.axvline(0, color=GREY, linestyle=":", linewidth=1)
    axes.set_xlim(-1, 1)
    figure.supxlabel(f"Rank correlation with the {'predicted score' if scored else 'probability'}")


def accuracy_by_viewing(figure: Figure, curve: pd.DataFrame, headline: pd.Series) -> None:
    figure.set_figheight(2.8)
    axes, whole = figure.subplots(), curve["whole"].iloc[0]
    draw_intervals(
        axes, curve["limit"].to_numpy(), as_printed(curve), colour(0), headline["decoder"]
    )
    chance_line(axes, headline)
    labels = [f"{limit:.3g}" for limit in curve["limit"][:-1]]
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(curve["limit"], [*labels, f"all\n({whole:.3g})"])
    axes.set(
        xlabel=f"{curve['unit'].iloc[0].capitalize()} of viewing",
        ylabel=metric_for(headline).heading,
    )
    legend_above(figure)


def accuracy_by_people(figure: Figure, curve: pd.DataFrame, headline: pd.Series) -> None:
    figure.set_figheight(2.8)
    axes = figure.subplots()
    draw_intervals(
        axes, curve["people"].to_numpy(), as_printed(curve), colour(0), headline["decoder"]
    )
    chance_line(axes, headline)
    axes.set_xticks(curve["people"], [f"{count:.3g}" for count in curve["people"]])
    axes.set(xlabel="People in training", ylabel=metric_for(headline).heading)
    legend_above(figure)


def density_maps(figure: Figure, fixations: pd.DataFrame) -> None:
    """On a stimulus that was seen under every task, or else over all trials."""
    trials, where = trials_of(fixations), "all trials"
    tasks, stimulus = shown_tasks(trials), most_shared_stimulus(trials)
    if stimulus and set(trials["task"][trials["stimulus"] == stimulus]) >= set(tasks):
        fixations, where = fixations[fixations["stimulus"] == stimulus], f"stimulus {stimulus}"
    low, high = fixations[["x", "y"]].quantile([0.002, 0.998]).to_numpy()
    side = max((high - low).max(), 1e-6)
    edges = [np.linspace(start - 0.05 * side, start + 1.05 * side, _CELLS + 1) for start in low]
    for axes, task in zip(panels(figure, len(tasks), 2), tasks, strict=True):
        rows = fixations[fixations["task"] == task]
        density = gaussian_filter(np.histogram2d(rows["x"], rows["y"], edges)[0].T, _BLUR_CELLS)
        extent = (edges[0][0], edges[0][-1], edges[1][-1], edges[1][0])
        axes.imshow(np.sqrt(density), extent=extent, cmap="cividis", interpolation="bilinear")
        frame_screen(axes, fixations)
        entitle(axes, task, where)
