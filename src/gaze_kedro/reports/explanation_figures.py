"""Pictures of what tells the tasks apart."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from gaze_kedro.reports.decoding_figures import chance_line, draw_intervals
from gaze_kedro.reports.page import colour
from gaze_kedro.reports.scanpath_figures import (
    MOST_TASKS,
    frame_screen,
    most_shared_stimulus,
    panels,
)
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scoring.metrics import Metric, metric_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CELLS, _BLUR_CELLS = 64, 1.6


def feature_importance(figure: "Figure", importance: pd.DataFrame, metric: Metric) -> None:
    figure.set_figheight(2.4)
    axes = figure.subplots()
    axes.barh(
        importance["family"],
        metric.scale * importance.filter(like="_lost").iloc[:, 0],
        color=colour(0),
    )
    axes.set_xlabel(f"{metric.heading}: the loss when scrambled")
    axes.invert_yaxis()


def accuracy_by_viewing(figure: "Figure", curve: pd.DataFrame, headline: pd.Series) -> None:
    figure.set_figheight(2.8)
    axes, whole = figure.subplots(), curve["whole"].iloc[0]
    rows = pd.DataFrame([*curve.to_dict("records"), {**headline, "limit": whole}])
    draw_intervals(axes, rows["limit"].to_numpy(), rows, colour(0), headline["decoder"])
    chance_line(axes, headline)
    labels = [f"{limit:.3g}" for limit in curve["limit"]]
    axes.set_xticks(rows["limit"], [*labels, f"whole trial\n(median {whole:.3g})"])
    axes.set(
        xlabel=f"{curve['unit'].iloc[0].capitalize()} of viewing",
        ylabel=metric_for(headline).heading,
    )
    figure.legend(loc="outside right upper")


def accuracy_by_people(figure: "Figure", curve: pd.DataFrame, headline: pd.Series) -> None:
    figure.set_figheight(2.8)
    axes = figure.subplots()
    draw_intervals(axes, curve["people"].to_numpy(), curve, colour(0), headline["decoder"])
    chance_line(axes, headline)
    axes.set_xticks(curve["people"], [f"{count:.3g}" for count in curve["people"]])
    axes.set(xlabel="People in training", ylabel=metric_for(headline).heading)
    figure.legend(loc="outside right upper")


def density_maps(figure: "Figure", fixations: pd.DataFrame) -> None:
    """On the stimulus seen under most tasks, or over all trials if none has two."""
    stimulus, where = most_shared_stimulus(trials_of(fixations)), "all trials"
    if stimulus and (shown := fixations[fixations["stimulus"] == stimulus])["task"].nunique() > 1:
        fixations, where = shown, f"stimulus {stimulus}"
    low, high = fixations[["x", "y"]].quantile([0.002, 0.998]).to_numpy()
    side = max((high - low).max(), 1e-6)
    edges = [np.linspace(start - 0.05 * side, start + 1.05 * side, _CELLS + 1) for start in low]
    tasks = list(fixations.groupby("task"))[:MOST_TASKS]
    for axes, (task, rows) in zip(panels(figure, len(tasks), 2.2), tasks, strict=True):
        density = gaussian_filter(np.histogram2d(rows["x"], rows["y"], edges)[0].T, _BLUR_CELLS)
        extent = (edges[0][0], edges[0][-1], edges[1][-1], edges[1][0])
        axes.imshow(np.sqrt(density), extent=extent, cmap="cividis", interpolation="bilinear")
        frame_screen(axes, fixations)
        axes.set_title(f"{task}\n{where}")
