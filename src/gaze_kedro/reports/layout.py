"""What makes a figure legible at a page's width and at a phone's: panels, legends and labels."""

import io
import textwrap
import warnings
import zlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "#666666"
# In inches.
WIDE, NARROW = 8, 3.6
_GENERATORS = ("scanpath", "ctgan", "population", "copulagan", "gretel_ctgan")
_OWN_GENERATORS = ("#56B4E9", "#882255", "#999933", "#332288", "#44AA99", "#999999")
_LETTERS_AN_INCH = 13
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "figure.labelsize": 9,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gaze-kedro",
    # A label such as "$5 or $10" is text, not a formula.
    "text.parse_math": False,
}

Drawing = Callable[["Figure"], None]


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def generator_colour(name: str) -> str:
    """By its name alone, so that it is the same in every report."""
    if name in _GENERATORS:
        return colour(_GENERATORS.index(name))
    return _OWN_GENERATORS[zlib.crc32(name.encode()) % len(_OWN_GENERATORS)]


def wrapped(text: object, inches: float, lines: int = 3) -> str:
    """What does not fit loses its middle, since names often differ only at their ends."""
    width = max(int(inches * _LETTERS_AN_INCH), 6)
    parts = textwrap.wrap(str(text), width)
    if len(parts) > lines:
        parts = [*parts[: lines - 1], "…" + str(text)[1 - width :]]
    return "\n".join(parts)


def panels(
    figure: Figure, count: int, height: float, least_width: float = 1.7, shared: bool = True
) -> list[Axes]:
    """`count` axes, in as many rows as they need at the figure's width."""
    rows = -(-count // max(int(figure.get_figwidth() / least_width), 1))
    figure.set_figheight(height * rows + 0.5)
    axes = figure.subplots(rows, -(-count // rows), sharex=shared, sharey=shared, squeeze=False)
    for spare in axes.flat[count:]:
        spare.remove()
    return list(axes.flat[:count])


def entitle(axes: Axes, *lines: object) -> None:
    grid: Any = axes.get_gridspec()
    inches = (grid.figure.get_figwidth() - 0.6) / grid.ncols - 0.15
    axes.set_title("\n".join(wrapped(line, inches, 2) for line in lines))


def named_rows(figure: Figure, names: Iterable[object], height: float = 0.24) -> Axes:
    """Axes with a row per name, the first at the top."""
    labels = [wrapped(name, 0.38 * figure.get_figwidth()) for name in names]
    lines = max(label.count("\n") + 1 for label in labels)
    figure.set_figheight(0.9 + len(labels) * max(height, 0.16 * lines))
    axes = figure.subplots()
    axes.set_yticks(np.arange(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    return axes


def legend_above(figure: Figure, handles: Iterable[Any] = ()) -> None:
    """Outside the axes, where it hides no data."""
    drawn = [h for axes in figure.axes for h in axes.get_legend_handles_labels()[0]]
    keys = {wrapped(h.get_label(), 2.6, 2): h for h in [*drawn, *handles]}
    longest = max(len(line) for label in keys for line in label.splitlines())
    columns = max(int(figure.get_figwidth() / (longest / _LETTERS_AN_INCH + 0.55)), 1)
    extra = 0.2 * -(-len(keys) // columns) * (1 + any("\n" in label for label in keys))
    figure.set_figheight(figure.get_figheight() + extra)
    figure.legend(keys.values(), keys, loc="outside upper left", ncols=columns, columnspacing=1)


def to_svg(drawing: Drawing, width: float, stamp: str = "") -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser supplies the fonts.
        figure = Figure(figsize=(width, 3), layout="constrained")
        drawing(figure)
        if stamp:
            text = wrapped(stamp, width - 0.5)
            foot = 0.16 * (text.count("\n") + 1) / figure.get_figheight()
            figure.set_layout_engine("constrained", rect=(0, foot, 1, 1 - foot))
            figure.text(0.99, 0.005, text, ha="right", va="bottom", color=COLOURS[1], fontsize=8)
        buffer = io.StringIO()
        figure.savefig(buffer, format="svg", dpi=110, metadata={"Date": None})
    return buffer.getvalue()
