"""The data-quality report."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import listing
from gaze_kedro.protocols.problems import find_problems
from gaze_kedro.reports.formats import counted, stamp_for
from gaze_kedro.reports.layout import colour, panels
from gaze_kedro.reports.page import TEMPLATES, Report, render
from gaze_kedro.reports.scanpath_figures import frame_screen
from gaze_kedro.scanpaths.setup import lost_shares, shows_losses
from gaze_kedro.scanpaths.table import StudyInfo, target_of, trials_of
from gaze_kedro.scanpaths.timing import viewing_times

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS, _MOST_TASKS, _PLOTTED_FIXATIONS = 300, 20, 200_000


def quality_report(fixations: pd.DataFrame, files: pd.DataFrame) -> Report:
    info, trials = StudyInfo.of(fixations), trials_of(fixations)
    problems = find_problems(fixations, trials)
    tasks = counted(trials["task"].nunique(), "task") if "task" in trials else "no task labels"
    if info.label != "task" and "task" in trials:
        tasks = f"{trials[target_of(trials)].nunique()} values of {info.label}"
    summary = (
        f"{len(fixations):,} fixations in {counted(len(trials), 'trial')} of "
        f"{counted(trials['participant'].nunique(), 'participant')}, with {tasks}."
    )
    labels = (
        trials["task"].fillna("(none)") if "task" in trials else pd.Series("trials", trials.index)
    )
    labels = labels.where(labels.isin(labels.value_counts().index[:_MOST_TASKS]), "(others)")
    counts = pd.crosstab(trials["participant"], labels)
    counts.insert(
        len(counts.columns),
        "fixations",
        trials.groupby("participant")["length"].sum(),
        allow_duplicates=True,
    )
    loss = pd.DataFrame({"lost": lost_shares(fixations), "time": viewing_times(fixations) + 1e-9})
    by_person, by_task = (_lost_percent(loss, keys) for keys in (trials["participant"], labels))
    if measured := shows_losses(fixations):
        counts.insert(len(counts.columns), "lost (%)", by_person, allow_duplicates=True)
        summary += f" {_lost_percent(loss, np.zeros(len(loss))).item()}% of the gaze was lost."
    sample = fixations.iloc[:: len(fixations) // _PLOTTED_FIXATIONS + 1]
    return render(
        TEMPLATES / "quality.html",
        title=f"Data quality: {info.name}",
        answer="\n".join([summary, *info.notes]),
        cautions=problems,
        tables={},
        drawings={
            "distributions": partial(_distributions, fixations=sample, lengths=trials["length"])
        },
        stamp=stamp_for(info),
        summary=summary,
        loss=by_task.rename_axis("task").reset_index(name="lost (%)") if measured else None,
        info=info,
        candidates="" if "task" in trials else listing(info.label_candidates, 40),
        counts=counts.reset_index(allow_duplicates=True).head(_MOST_ROWS),
        files=files.head(_MOST_ROWS),
        cut=max(len(files), len(counts)) > _MOST_ROWS,
    )


def _lost_percent(loss: pd.DataFrame, keys: pd.Series | np.ndarray) -> pd.Series:
    lost = (loss["lost"] * loss["time"]).groupby(keys).sum()
    return (100 * lost / loss["time"].groupby(keys).sum()).round(1)


def _distributions(figure: Figure, fixations: pd.DataFrame, lengths: pd.Series) -> None:
    names = {"duration": "Duration (ms)", "pupil": "Pupil size"}
    series = {label: fixations[name].dropna() for name, label in names.items() if name in fixations}
    series["Fixations per trial"] = lengths
    screen, *others = panels(figure, 1 + len(series), 1.8, shared=False)
    low, high = fixations[["x", "y"]].quantile([0.002, 0.998]).to_numpy()
    counts, across, down = np.histogram2d(
        fixations["x"], fixations["y"], 48, list(zip(low, high, strict=True))
    )
    screen.imshow(
        np.sqrt(counts.T), extent=(across[0], across[-1], down[-1], down[0]), cmap="Blues"
    )
    frame_screen(screen, fixations)
    screen.set_xlabel("Position")
    for axes, (label, values) in zip(others, series.items(), strict=True):
        axes.hist(values.clip(upper=values.quantile(0.995)), 40, color=colour(0))
        axes.set(xlabel=label, yticks=[])
