"""Self-contained HTML pages."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from gaze_kedro.reports.citations import works_behind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "#666666"
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gaze-kedro",
    # A label such as "$5 or $10" is text, not a formula.
    "text.parse_math": False,
}

TEMPLATES = Path(__file__).with_name("templates")

Drawing = Callable[["Figure"], None]


@dataclass(frozen=True)
class Report:
    """A page, its figures as SVG, and what the terminal shows of it."""

    html: str
    figures: dict[str, str] = field(default_factory=dict)
    title: str = ""
    answer: str = ""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    cautions: Sequence[str] = ()


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def to_svg(drawing: Drawing, stamp: str = "") -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser supplies the fonts.
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        drawing(figure)
        if stamp:
            figure.suptitle(stamp, x=1, ha="right", color=COLOURS[1], fontsize=8)
        buffer = io.StringIO()
        figure.savefig(buffer, format="svg", dpi=110, metadata={"Date": None})
    return buffer.getvalue()


def render(
    template: Path,
    *,
    title: str,
    answer: str,
    tables: dict[str, pd.DataFrame],
    drawings: dict[str, Drawing],
    stamp: str = "",
    models: Iterable[str] = (),
    cautions: Sequence[str] = (),
    **context: Any,
) -> Report:
    """`stamp` marks the page, the terminal summary and every figure, as for simulated data."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    figures = {name: to_svg(drawing, stamp) for name, drawing in drawings.items()}
    pages = Environment(
        loader=FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
    )
    html = pages.get_template(template.name).render(
        title=title,
        answer=answer,
        tables=tables,
        stamp=stamp,
        cautions=cautions,
        works=works_behind(models),
        figures={name: data_uri("image/svg+xml", svg.encode()) for name, svg in figures.items()},
        **context,
    )
    heading = f"{title} [{stamp}]" if stamp else title
    return Report(html, figures, heading, answer, tables, cautions)


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
