"""Progress bars and notes, on standard error."""

import sys
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

# A notebook gets a log's plain lines: without ipywidgets, rich would warn at every update.
_console = Console(
    stderr=True,
    markup=False,
    highlight=False,
    force_jupyter=False,
    force_terminal=sys.stderr.isatty(),
)


def track[Item](
    items: Iterable[Item], description: str, total: int, done: int = 0
) -> Iterator[Item]:
    label = TextColumn("{task.description:<42}", markup=False)
    columns = label, BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=_console) as progress:
        bar = progress.add_task(description, total=total, completed=done)
        for item in items:
            progress.advance(bar)
            yield item


def note(message: str) -> None:
    _console.print(message, soft_wrap=True)
