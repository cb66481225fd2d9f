"""The figure of docs/paper-audit.md and the tables of docs/paper-grid.md, from a scores.csv."""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd

from gaze_kedro.reports.decoding_figures import pooled_audit
from gaze_kedro.reports.page import to_svg
from gaze_kedro.reports.paper_grid import paper_grids


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path)
    parser.add_argument("--figure", type=Path)
    arguments = parser.parse_args()
    scores = pd.read_csv(arguments.scores)
    for name, grid in paper_grids(scores, None).items():
        rows = [grid.columns, ["---"] * grid.shape[1], *grid.to_numpy()]
        print(f"\n### {name}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n")
    if arguments.figure:
        svg = to_svg(partial(pooled_audit, scores=scores))
        arguments.figure.write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
