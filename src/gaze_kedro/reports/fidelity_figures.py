"""Real trials beside each generator's. `tables` maps a name to its trials, the real ones first."""

from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gaze_kedro.reports.layout import entitle, generator_colour, legend_above, panels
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


def _shade(name: str) -> str:
    return "black" if name == "real" else generator_colour(name)


def scatter_plots(figure: Figure, tables: dict[str, pd.DataFrame]) -> None:
    real = next(iter(tables.values()))
    others = measures_of(real)[2:]
    pairs = [("x", "y"), *([(others[0], others[-1] if len(others) > 1 else "x")] if others else [])]
    shown = list(product(pairs, tables))
    grid = panels(figure, len(shown), 2, _width_for(figure, tables), shared=False)
    for axes, ((across, up), name) in zip(grid, shown, strict=True):
        rows = tables[name].sample(min(len(tables[name]), _POINTS), random_state=0)
        style: dict[str, Any] = {"s": 3, "alpha": 0.35, "linewidths": 0, "rasterized": True}
        axes.scatter(rows[across], rows[up], color=_shade(name), **style)
        axes.set(xlabel=across, ylabel=up)
        entitle(axes, name)
        if up == "y":
            frame_screen(axes, real)
        else:
            axes.update_datalim(real[[across, up]].agg(["min", "max"]))


def _width_for(figure: Figure, tables: dict[str, pd.DataFrame]) -> float:
    """A column per table, where they fit."""
    return max(figure.get_figwidth() / (len(tables) + 0.5), 1.3)


def marginals(figure: Figure, tables: dict[str, pd.DataFrame]) -> None:
    values = {name: _distributions(table) for name, table in tables.items()}
    real = {name: v for name, v in next(iter(values.values())).items() if np.isfinite(v).any()}
    grid = panels(figure, len(real), 1.7, shared=False)
    for axes, (measure, reference) in zip(grid, real.items(), strict=True):
        edges = np.histogram_bin_edges(np.nanquantile(reference, [0, 0.995]), _BINS)
        for name, columns in values.items():
            shares = np.histogram(columns[measure], edges)[0] / len(columns[measure])
            axes.stairs(shares, edges, color=_shade(name), label=name)
        axes.set(xlabel=measure, yticks=[])
    legend_above(figure)


def _distributions(table: pd.DataFrame) -> dict[str, np.ndarray]:
    trials = Segments.of(table)
    amplitude, direction = saccades(table, trials)
    return {name: table[name].to_numpy(float) for name in measures_of(table)} | {
        "saccade amplitude": amplitude,
        "saccade direction (°)": np.degrees(direction),
        "fixations per trial": trials.lengths,
    }


def scanpaths_side_by_side(figure: Figure, tables: dict[str, pd.DataFrame]) -> None:
    real = next(iter(tables.values()))
    tasks, stimulus = (
        sorted(set(real["task"]))[:_EXAMPLE_TASKS],
        most_shared_stimulus(trials_of(real)),
    )
    shown = {(t, n): typical_trial(tables[n], t, stimulus) for t, n in product(tasks, tables)}
    grid = panels(figure, len(shown), 1.9, _width_for(figure, tables))
    for axes, ((task, name), trial) in zip(grid, shown.items(), strict=True):
        draw_scanpath(axes, trial, _shade(name))
        frame_screen(axes, pd.concat(shown))
        entitle(axes, name, task)
