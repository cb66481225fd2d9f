"""Progress bars and notes, on standard error."""

from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_console = Console(stderr=True, markup=False, highlight=False)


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
