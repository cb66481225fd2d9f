"""What a finished run prints."""

from rich import box
from rich.console import Console
from rich.table import Column, Table

from gaze_kedro.reports.page import Report

_WIDTH_IN_LOGS = 150


def print_summary(report: Report) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_LOGS
    console.print(f"\n{report.title}", style="bold")
    for caption, rows in report.tables.items():
        table = Table(
            *(Column(str(name), overflow="fold") for name in rows),
            box=box.SIMPLE_HEAD,
            pad_edge=False,
        )
        for row in rows.itertuples(index=False):
            table.add_row(*map(str, row))
        console.print(caption, table)
    # Unbroken lines, so that a sentence can be copied or searched for.
    cautions = (f"Caution: {caution}" for caution in report.cautions)
    console.print(report.answer, *cautions, sep="\n", end="\n\n", soft_wrap=True)
