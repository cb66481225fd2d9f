"""Pictures of how the decoders compare, with and without synthetic trials."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.reports.layout import (
    GREY,
    colour,
    entitle,
    generator_colour,
    legend_above,
    named_rows,
    panels,
)
from gaze_kedro.scanpaths.table import NO_GENERATOR
from gaze_kedro.scoring.metrics import metric_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def chance_line(axes: Axes, row: pd.Series, upright: bool = False) -> None:
    draw = axes.axvline if upright else axes.axhline
    draw(
        metric_for(row).scale * row["chance"],
        color=GREY,
        linestyle=":",
        linewidth=1,
        label="chance",
    )


def draw_intervals(axes: Axes, x: np.ndarray, values: pd.DataFrame, shade: str, label: str) -> None:
    """`values` has three columns: the estimate, and its interval's ends."""
    value, low, high = values.to_numpy(float).T
    axes.vlines(x, low, high, color=shade, linewidth=1)
    axes.plot(x, value, "o-", color=shade, markersize=4, label=label)


def draw_rows(axes: Axes, y: np.ndarray, values: pd.DataFrame, shade: str, label: str = "") -> None:
    """The same, lying down and unjoined."""
    value, low, high = values.to_numpy(float).T
    axes.hlines(y, low, high, color=shade, linewidth=1)
    axes.plot(value, y, "o", color=shade, markersize=4, label=label)


def as_printed(scores: pd.DataFrame) -> pd.DataFrame:
    metric = metric_for(scores)
    return metric.scale * scores[[metric.name, "ci_low", "ci_high"]]


def accuracy_by_amount(figure: Figure, scores: pd.DataFrame) -> None:
    decoders, heading = list(scores["decoder"].unique()), metric_for(scores).heading
    generators = [name for name in scores["generator"].unique() if name != NO_GENERATOR]
    if not generators:
        axes = named_rows(figure, decoders)
        draw_rows(axes, np.arange(len(decoders)), as_printed(scores), colour(0))
        chance_line(axes, scores.iloc[0], upright=True)
        axes.set_xlabel(heading)
        return legend_above(figure)
    nudge = scores["synthetic_ratio"].max() / 25
    for axes, decoder in zip(panels(figure, len(decoders), 1.9), decoders, strict=True):
        rows = scores[scores["decoder"] == decoder]
        for index, generator in enumerate(generators):
            line = rows[rows["generator"].isin([NO_GENERATOR, generator])]
            ratios = line["synthetic_ratio"].to_numpy()
            shift = (index - (len(generators) - 1) / 2) * nudge * (ratios > 0)
            draw_intervals(
                axes, ratios + shift, as_printed(line), generator_colour(generator), generator
            )
        real = as_printed(rows[rows["generator"] == NO_GENERATOR])
        draw_intervals(axes, np.zeros(1), real, "black", "real only")
        chance_line(axes, rows.iloc[0])
        entitle(axes, decoder)
        axes.set_xticks(rows["synthetic_ratio"].unique())
        axes.tick_params(labelbottom=True)
    figure.supxlabel("Synthetic trials per real trial")
    figure.supylabel(heading)
    legend_above(figure)


def gain_by_people(figure: Figure, gains: pd.DataFrame) -> None:
    decoders = gains.groupby("decoder", sort=False)
    for axes, (decoder, rows) in zip(panels(figure, len(decoders), 2.1), decoders, strict=True):
        for generator, line in rows.sort_values("people").groupby("generator"):
            values = 100 * line[["gain", "gain_low", "gain_high"]]
            draw_intervals(
                axes, line["people"].to_numpy(), values, generator_colour(generator), generator
            )
        axes.axhline(0, color=GREY, linestyle=":", linewidth=1)
        axes.set_xticks(people := rows["people"].unique(), [f"{count:.3g}" for count in people])
        axes.tick_params(labelbottom=True)
        entitle(axes, decoder)
    figure.supxlabel("People in training")
    figure.supylabel("Gain in points")
    legend_above(figure)


def pooled_audit(figure: Figure, scores: pd.DataFrame) -> None:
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
        entitle(axes, generator)
        axes.set_xticks(rows["synthetic_ratio"].unique())
    figure.supylabel("Accuracy, mean of decoders (%)")
    figure.supxlabel("Synthetic trials per real trial")
    legend_above(figure)
