"""Self-contained HTML pages."""

import base64
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.reports.citations import works_behind
from gaze_kedro.reports.layout import NARROW, WIDE, Drawing, to_svg

TEMPLATES = Path(__file__).with_name("templates")
# Where a run puts its date and its files, which a page from the cache cannot know.
RUN_STAMP, RUN_FILES = "<!--run-->", "<!--files-->"
_CONTENTS = "<!--contents-->"
_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>')


@dataclass(frozen=True)
class Report:
    """A page, its figures as SVG, and what the terminal shows of it."""

    html: str
    figures: dict[str, str] = field(default_factory=dict)
    title: str = ""
    answer: str = ""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    cautions: Sequence[str] = ()
    methods: str = ""


def fill(template: Path, **context: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([template.parent, TEMPLATES])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return pages.get_template(template.name).render(**context)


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
    paragraphs: Sequence[str] = (),
    **context: Any,
) -> Report:
    """`stamp` marks the page, the terminal summary and every figure, as for simulated data.

    `paragraphs` are the methods, where those are built as plain text.
    """
    drawn = {
        name: [to_svg(drawing, width, stamp) for width in (WIDE, NARROW)]
        for name, drawing in drawings.items()
    }
    html = fill(
        template,
        title=title,
        answer=answer,
        tables=tables,
        stamp=stamp,
        cautions=cautions,
        paragraphs=paragraphs,
        works=works_behind(models),
        figures={
            name: [data_uri("image/svg+xml", svg.encode()) for svg in both]
            for name, both in drawn.items()
        },
        **context,
    )
    heading = f"{title} [{stamp}]" if stamp else title
    figures = {name: wide for name, (wide, _) in drawn.items()}
    return Report(
        with_contents(html), figures, heading, answer, tables, cautions, "\n\n".join(paragraphs)
    )


def with_contents(html: str) -> str:
    """The table of contents lists the headings that the page has now."""
    links = "".join(f'<li><a href="#{key}">{text}</a></li>' for key, text in _HEADING.findall(html))
    start, end = html.index(_CONTENTS) + len(_CONTENTS), html.index("</nav>")
    return f"{html[:start]}<ol>{links}</ol>{html[end:]}"


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
