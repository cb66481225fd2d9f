"""Pictures of flights and of training."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.rollouts import TRACKS
from gaze_kedro.flight.world.scenes import ROAD_RADIUS, build_scene
from gaze_kedro.reports.page import GREY, colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OUTCOME_COLOURS = {"completed": colour(0), "collision": colour(1), "timeout": colour(3)}
_MAP_EDGE = 62
_MOST_COLUMNS = 5


def paths_from_above(figure: "Figure", rollouts: pd.DataFrame) -> None:
    """One scene: a column per method and a row per motion of the truck, for the first seed."""
    from matplotlib.lines import Line2D

    paths = rollouts[rollouts["seed"] == rollouts["seed"].min()]
    embedded = rollouts["simulator"].iloc[0] == "ForestSimulator"
    methods, motions = list(paths["method"].unique()), list(paths["task"].unique())
    bands = math.ceil(len(methods) / _MOST_COLUMNS)
    columns = math.ceil(len(methods) / bands)
    figure.set_figheight(min(9 / columns, 3.5) * len(motions) * bands + 0.8)
    grid = figure.subplots(len(motions) * bands, columns, squeeze=False)
    for axes in grid.flat if embedded else ():
        axes.set_axis_off()
    for (motion, method), rows in paths.groupby(["task", "method"]):
        band, column = divmod(methods.index(method), columns)
        axes = grid[band * len(motions) + motions.index(motion), column]
        axes.set_aspect("equal")
        if embedded:
            _draw_scene(axes, rows["scene"].iloc[0])
        for flight in rows.itertuples():
            shade = _OUTCOME_COLOURS[flight.outcome]
            axes.plot(flight.x, flight.y, color=shade, linewidth=0.6, rasterized=True)
            if flight.outcome == "collision":
                axes.plot(flight.x[-1], flight.y[-1], "x", color=shade, markersize=4)
        first = rows.drop_duplicates("start")[TRACKS].map(lambda track: track[0])
        axes.plot(first["x"], first["y"], "o", color="black", markersize=2)
        axes.plot(first["truck_x"], first["truck_y"], "s", color=colour(4), markersize=3)
        axes.set_title(f"{method}, {motion}", fontsize=8)
    keys = [Line2D([], [], color=shade, label=name) for name, shade in _OUTCOME_COLOURS.items()]
    keys += [
        Line2D([], [], color=shade, marker=marker, linestyle="", markersize=4, label=label)
        for shade, marker, label in (("black", "o", "start"), (colour(4), "s", "truck at first"))
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))


def _draw_scene(axes: "Axes", name: str) -> None:
    from matplotlib.patches import Circle

    scene = build_scene(name)
    tall = scene.heights > 2
    axes.add_patch(Circle((0, 0), ROAD_RADIUS, fill=False, color="#e8e0d0", linewidth=4, zorder=0))
    sizes = 6 * scene.radii[tall] ** 2
    x, y = scene.centres[tall].T
    axes.scatter(x, y, s=sizes, color=GREY, linewidths=0, rasterized=True)
    axes.set(xlim=(-_MAP_EDGE, _MAP_EDGE), ylim=(-_MAP_EDGE, _MAP_EDGE))


def learning_curve(figure: "Figure", curve: pd.DataFrame) -> None:
    panels = curve.groupby(["scene", "task"], sort=False)
    figure.set_figheight(2.8)
    [grid] = figure.subplots(1, len(panels), sharey=True, squeeze=False)
    for axes, ((scene, motion), panel) in zip(grid, panels, strict=True):
        for index, (method, rows) in enumerate(panel.groupby("method", sort=False)):
            percent, error = 100 * rows["completed"], 100 * rows["completed_se"]
            style = {"color": colour(index), "marker": "os^"[index % 3], "markersize": 4}
            axes.errorbar(rows["demonstrations"], percent, error, label=method, **style)
        counts = panel["demonstrations"].unique()
        axes.set(xscale="log", title=f"{scene}, {motion}", xlabel="Demonstrations", ylim=(-3, 103))
        axes.set_xticks(counts, map(str, counts))
        axes.minorticks_off()
    grid[0].set_ylabel("Completed flights (%)")
    grid[0].legend()


def loss_curves(figure: "Figure", policies: Sequence[Policy]) -> None:
    methods = list(dict.fromkeys(policy.method for policy in policies))
    control, gaze = figure.subplots(1, 2)
    for policy in policies:
        for loss, rows in policy.losses.query("loss != 'advance'").groupby("loss"):
            label = policy.method if policy.seed == policies[0].seed else None
            shade = colour(methods.index(policy.method))
            axes = control if loss == "control" else gaze
            axes.semilogy(rows["step"], rows["value"], color=shade, linewidth=1, label=label)
    control.set(title="Control loss (gril_plus, bc_plus: KL; others: MSE)", xlabel="Step")
    gaze.set(title="Gaze loss (gril, gabril: MSE; others: KL)", xlabel="Step")
    for axes in (control, gaze):
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
    control.legend()
