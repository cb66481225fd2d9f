"""Pictures of flights and of training."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.rollouts import TRACKS
from gaze_kedro.flight.world.recipes import Recipe
from gaze_kedro.flight.world.scenes import ROAD_RADIUS, build_scene
from gaze_kedro.reports.layout import GREY, colour, entitle, legend_above, named_rows, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OUTCOME_COLOURS = {"completed": colour(0), "collision": colour(1), "timeout": colour(3)}
_MAP_EDGE = 62


def paths_from_above(figure: Figure, paths: pd.DataFrame, embedded: bool) -> None:
    """One forest and seed: a panel per method and motion of the truck."""
    from matplotlib.lines import Line2D

    groups = paths.groupby(["method", "task"], sort=False)
    grid = panels(figure, len(groups), 2.05, shared=False)
    for axes, ((method, motion), rows) in zip(grid, groups, strict=True):
        axes.set_aspect("equal")
        if embedded:
            _draw_forest(axes, Recipe.model_validate_json(rows["recipe"].iloc[0]))
        for flight in rows.itertuples():
            shade = _OUTCOME_COLOURS[flight.outcome]
            axes.plot(flight.x, flight.y, color=shade, linewidth=0.6, rasterized=True)
            if flight.outcome == "collision":
                axes.plot(flight.x[-1], flight.y[-1], "x", color=shade, markersize=4)
        first = rows.drop_duplicates("start")[TRACKS].map(lambda track: track[0])
        axes.plot(first["x"], first["y"], "o", color="black", markersize=2)
        axes.plot(first["truck_x"], first["truck_y"], "s", color=colour(4), markersize=3)
        entitle(axes, f"{method}, {motion}")
    keys = [Line2D([], [], color=shade, label=name) for name, shade in _OUTCOME_COLOURS.items()]
    keys += [
        Line2D([], [], color=shade, marker=marker, linestyle="", markersize=4, label=label)
        for shade, marker, label in (("black", "o", "start"), (colour(4), "s", "truck at first"))
    ]
    legend_above(figure, keys)


def _draw_forest(axes: Axes, recipe: Recipe) -> None:
    from matplotlib.patches import Circle

    scene = build_scene(recipe)
    tall = scene.heights > 2
    axes.add_patch(Circle((0, 0), ROAD_RADIUS, fill=False, color="#e8e0d0", linewidth=4, zorder=0))
    sizes = 6 * scene.radii[tall] ** 2
    x, y = scene.centres[tall].T
    axes.scatter(x, y, s=sizes, color=GREY, linewidths=0, rasterized=True)
    axes.set(xlim=(-_MAP_EDGE, _MAP_EDGE), ylim=(-_MAP_EDGE, _MAP_EDGE))
    axes.set_axis_off()


def game_scores(figure: Figure, summary: pd.DataFrame) -> None:
    axes, rows = named_rows(figure, summary["method"]), np.arange(len(summary))
    axes.hlines(rows, summary["score_low"], summary["score_high"], colour(0), linewidth=1)
    axes.plot(summary["score"], rows, "o", color=colour(0), markersize=4)
    axes.set_xlabel("Mean score")


def learning_curve(figure: Figure, curve: pd.DataFrame) -> None:
    groups = curve.groupby(["scene", "task"], sort=False)
    for axes, ((scene, motion), panel) in zip(
        panels(figure, len(groups), 2.2, 2.4), groups, strict=True
    ):
        for index, (method, rows) in enumerate(panel.groupby("method", sort=False)):
            percent, error = 100 * rows["completed"], 100 * rows["completed_se"]
            style: dict[str, Any] = {
                "color": colour(index),
                "marker": "os^"[index % 3],
                "markersize": 4,
            }
            axes.errorbar(rows["demonstrations"], percent, error, label=method, **style)
        counts = panel["demonstrations"].unique()
        axes.set(xscale="log", ylim=(-3, 103))
        axes.set_xticks(counts, map(str, counts))
        axes.minorticks_off()
        entitle(axes, f"{scene}, {motion}")
    figure.supxlabel("Demonstrations")
    figure.supylabel("Completed flights (%)")
    legend_above(figure)


def loss_curves(figure: Figure, policies: Sequence[Policy]) -> None:
    """A panel per method, since their losses are not of one kind."""
    from matplotlib.ticker import LogLocator

    methods = list(dict.fromkeys(policy.method for policy in policies))
    kinds = list(dict.fromkeys(kind for policy in policies for kind in policy.losses["loss"]))
    grid = panels(figure, len(methods), 1.9, 2.4, shared=False)
    for policy in policies:
        axes = grid[methods.index(policy.method)]
        for kind, rows in policy.losses.groupby("loss"):
            shade = colour(kinds.index(kind))
            axes.semilogy(rows["step"], rows["value"], color=shade, linewidth=1, label=kind)
    for axes, method in zip(grid, methods, strict=True):
        low, high = axes.get_ylim()
        axes.set_ylim(low / 1.6, high * 1.6)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        entitle(axes, method)
    figure.supxlabel("Step")
    legend_above(figure)
