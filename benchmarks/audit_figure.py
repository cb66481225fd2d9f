"""The figure of docs/paper-audit.md, from a scores.csv that has the pooled protocol."""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd

from gaze_kedro.reports.decoding_figures import pooled_audit
from gaze_kedro.reports.page import to_svg
from gaze_kedro.scanpaths.table import REAL

DECODERS = ["random_forest", "inception_time"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path)
    parser.add_argument("figure", type=Path)
    arguments = parser.parse_args()
    scores = pd.read_csv(arguments.scores)
    shown = scores[scores["decoder"].isin(DECODERS) & scores["generator"].isin([REAL, "ctgan"])]
    arguments.figure.write_text(to_svg(partial(pooled_audit, scores=shown)), encoding="utf-8")


if __name__ == "__main__":
    main()
