"""Real trials beside each generator's. `tables` maps a name to its trials, the real ones first."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.reports.page import colour
from gaze_kedro.reports.scanpath_figures import (
    draw_scanpath,
    frame_screen,
    most_shared_stimulus,
    typical_trial,
)
from gaze_kedro.scanpaths.segments import Segments, saccades
from gaze_kedro.scanpaths.table import measures_of, trials_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS, _BINS, _EXAMPLE_TASKS = 2500, 40, 3


def _shade(index: int) -> str:
    return colour(index - 1) if index else "black"


def scatter_plots(figure: "Figure", tables: dict[str, pd.DataFrame]) -> None:
    real = next(iter(tables.values()))
    others = measures_of(real)[2:]
    pairs = [("x", "y"), *([(others[0], others[-1] if len(others) > 1 else "x")] if others else [])]
    figure.set_figheight(2.4 * len(pairs) + 0.3)
    grid = figure.subplots(len(pairs), len(tables), squeeze=False, sharex="row", sharey="row")
    for column, (name, table) in enumerate(tables.items()):
        rows = table.sample(min(len(table), _POINTS), random_state=0)
        grid[0, column].set_title(name)
        for axes, (across, up) in zip(grid[:, column], pairs, strict=True):
            style = {"s": 3, "alpha": 0.35, "linewidths": 0, "rasterized": True}
            axes.scatter(rows[across], rows[up], color=_shade(column), **style)
            axes.set(xlabel=across, ylabel="" if column else up)
        frame_screen(grid[0, column], real)


def marginals(figure: "Figure", tables: dict[str, pd.DataFrame]) -> None:
    values = {name: _distributions(table) for name, table in tables.items()}
    real = {name: v for name, v in next(iter(values.values())).items() if np.isfinite(v).any()}
    figure.set_figheight(4.6)
    grid = figure.subplots(2, -(-len(real) // 2), squeeze=False).ravel()
    for axes, (measure, reference) in zip(grid, real.items(), strict=False):
        edges = np.histogram_bin_edges(np.nanquantile(reference, [0, 0.995]), _BINS)
        for index, (name, columns) in enumerate(values.items()):
            shares = np.histogram(columns[measure], edges)[0] / len(columns[measure])
            axes.stairs(shares, edges, color=_shade(index), label=name)
        axes.set(xlabel=measure, yticks=[])
    for spare in grid[len(real) :]:
        spare.remove()
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)


def _distributions(table: pd.DataFrame) -> dict[str, np.ndarray]:
    trials = Segments.of(table)
    amplitude, direction = saccades(table, trials)
    return {name: table[name].to_numpy(float) for name in measures_of(table)} | {
        "saccade amplitude": amplitude,
        "saccade direction (°)": np.degrees(direction),
        "fixations per trial": trials.lengths,
    }


def scanpaths_side_by_side(figure: "Figure", tables: dict[str, pd.DataFrame]) -> None:
    real = next(iter(tables.values()))
    tasks, stimulus = (
        sorted(set(real["task"]))[:_EXAMPLE_TASKS],
        most_shared_stimulus(trials_of(real)),
    )
    figure.set_figheight(2.1 * len(tasks) + 0.3)
    grid = figure.subplots(len(tasks), len(tables), squeeze=False, sharex=True, sharey=True)
    shown = []
    for column, (name, table) in enumerate(tables.items()):
        grid[0, column].set_title(name)
        for axes, task in zip(grid[:, column], tasks, strict=True):
            shown.append(typical_trial(table, task, stimulus))
            draw_scanpath(axes, shown[-1], _shade(column))
            axes.set_ylabel("" if column else task)
    for axes in grid.ravel():
        frame_screen(axes, pd.concat(shown))
