"""Pictures of gaze itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.reports.page import colour
from gaze_kedro.scanpaths.table import take_trials, trials_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_TASKS = 12


def panels(figure: "Figure", count: int, height: float, most_columns: int = 4) -> Sequence["Axes"]:
    """`count` axes that share their scales, in as many rows as they need."""
    rows = -(-count // most_columns)
    figure.set_figheight(height * rows + 0.5)
    axes = figure.subplots(rows, -(-count // rows), sharex=True, sharey=True, squeeze=False).ravel()
    for spare in axes[count:]:
        spare.remove()
    return list(axes[:count])


def frame_screen(axes: "Axes", fixations: pd.DataFrame) -> None:
    """Show where nearly all gaze fell, origin top left."""
    low, high = fixations[["x", "y"]].quantile([0.002, 0.998]).to_numpy()
    margin = 0.05 * (high - low).max() or 1
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(high[1] + margin, low[1] - margin))
    axes.set_aspect("equal")


def draw_scanpath(axes: "Axes", trial: pd.DataFrame, shade: str) -> None:
    size = np.clip(trial["duration"].fillna(250) / 14, 3, 90) if "duration" in trial else 16
    axes.plot(trial["x"], trial["y"], color=shade, linewidth=0.6, alpha=0.6)
    axes.scatter(trial["x"], trial["y"], s=size, color=shade, alpha=0.55, linewidths=0)


def typical_trial(fixations: pd.DataFrame, task: str, stimulus: str | None = None) -> pd.DataFrame:
    """The task's trial of median length, on `stimulus` if it has one there."""
    trials = trials_of(fixations)
    candidates = trials[trials["task"] == task]
    if "stimulus" in trials and (candidates["stimulus"] == stimulus).any():
        candidates = candidates[candidates["stimulus"] == stimulus]
    chosen = candidates.sort_values("length", kind="stable").index[len(candidates) // 2]
    return take_trials(fixations, trials.index == chosen)


def most_shared_stimulus(trials: pd.DataFrame) -> str | None:
    if "stimulus" not in trials:
        return None
    return str(trials.groupby("stimulus")["task"].nunique().idxmax())


def example_scanpaths(figure: "Figure", fixations: pd.DataFrame) -> None:
    trials = trials_of(fixations)
    tasks, stimulus = sorted(set(trials["task"]))[:MOST_TASKS], most_shared_stimulus(trials)
    examples = [typical_trial(fixations, task, stimulus) for task in tasks]
    for index, axes in enumerate(panels(figure, len(tasks), 2.2)):
        task, trial = tasks[index], examples[index]
        draw_scanpath(axes, trial, colour(index))
        frame_screen(axes, pd.concat(examples))
        shown = f"\nstimulus {trial['stimulus'].iloc[0]}" if stimulus else ""
        axes.set_title(f"{task}{shown}")
