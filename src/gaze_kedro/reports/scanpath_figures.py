"""Pictures of gaze itself."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from PIL import Image

from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports.layout import colour, entitle, panels
from gaze_kedro.scanpaths.table import StudyInfo, take_trials, trials_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_TASKS = 24
_PICTURE_SIZE = 400
# Each takes a kilobyte as a vector, and a report has dozens of scanpaths.
_MOST_VECTOR_FIXATIONS = 100


def shown_tasks(trials: pd.DataFrame) -> list[str]:
    """The commonest, where there are too many to draw."""
    return sorted(trials["task"].value_counts().index[:MOST_TASKS])


def frame_screen(axes: Axes, fixations: pd.DataFrame) -> None:
    """Show where nearly all gaze fell, origin top left."""
    low, high = fixations[["x", "y"]].quantile([0.002, 0.998]).to_numpy()
    margin = 0.05 * (high - low).max() or 1
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(high[1] + margin, low[1] - margin))
    axes.set_aspect("equal")


def draw_scanpath(axes: Axes, trial: pd.DataFrame, shade: str) -> None:
    size = np.clip(trial["duration"].fillna(250) / 14, 3, 90) if "duration" in trial else 16
    style: dict[str, Any] = {"color": shade, "rasterized": len(trial) > _MOST_VECTOR_FIXATIONS}
    axes.plot(trial["x"], trial["y"], linewidth=0.6, alpha=0.6, **style)
    axes.scatter(trial["x"], trial["y"], s=size, alpha=0.55, linewidths=0, **style)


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


def _draw_picture(axes: Axes, path: Path, position_unit: str | None) -> None:
    """Positions are taken to be the picture's own pixels, or shares of it if normalised."""
    try:
        picture = Image.open(path).convert("RGB")
    except OSError, Image.DecompressionBombError:
        axes.set_xlabel(f"{path.name} is damaged")
        return
    width, height = (1, 1) if position_unit == "normalised" else picture.size
    picture.thumbnail((_PICTURE_SIZE, _PICTURE_SIZE))
    axes.imshow(picture, extent=(0, width, height, 0), alpha=0.6)


def example_scanpaths(figure: Figure, fixations: pd.DataFrame, stimuli: Stimuli) -> None:
    trials = trials_of(fixations)
    tasks, stimulus = shown_tasks(trials), most_shared_stimulus(trials)
    examples = [typical_trial(fixations, task, stimulus) for task in tasks]
    for index, axes in enumerate(panels(figure, len(tasks), 2)):
        task, trial = tasks[index], examples[index]
        if stimulus and (picture := stimuli.find(trial["stimulus"].iloc[0])):
            _draw_picture(axes, picture, StudyInfo.of(fixations).position_unit)
        draw_scanpath(axes, trial, colour(0))
        frame_screen(axes, pd.concat(examples))
        entitle(axes, task, *([f"stimulus {trial['stimulus'].iloc[0]}"] if stimulus else []))
