"""Results in the layout of the task-decoding paper's tables, beside its figures."""

import pandas as pd

from gaze_kedro.protocols.splits import POOLED
from gaze_kedro.reports.formats import percent
from gaze_kedro.scanpaths.table import NO_GENERATOR

HEADINGS = {
    "random_forest": "RF",
    "lightgbm": "LGBM",
    "xgboost": "GB",
    "hist_gradient_boosting": "HGB",
    "inception_time": "ITC",
}
PUBLISHED_KS = {"ctgan": 0.73, "copulagan": 0.83, "gretel_ctgan": 0.90}
# Accuracy in %, as published for the paper's own study: 320 trials, four tasks.
PUBLISHED = {
    (NO_GENERATOR, 0): (28.1, 32.8, 35.9, 34.4, 34.6),
    ("ctgan", 1): (32.8, 32.3, 43.0, 39.1, 70.0),
    ("ctgan", 2): (33.3, 33.6, 48.0, 38.7, 64.0),
    ("ctgan", 3): (34.4, 34.7, 37.1, 40.9, 73.0),
    ("ctgan", 5): (34.6, 37.0, 38.8, 41.1, 75.0),
    ("copulagan", 1): (35.9, 31.0, 35.9, 38.3, 75.2),
    ("copulagan", 2): (34.3, 32.8, 36.7, 40.0, 73.0),
    ("copulagan", 3): (38.4, 37.9, 37.9, 42.2, 71.4),
    ("copulagan", 5): (44.5, 39.1, 38.3, 43.8, 74.7),
    ("gretel_ctgan", 1): (44.5, 46.1, 43.0, 50.0, 70.7),
    ("gretel_ctgan", 2): (44.3, 53.1, 48.0, 49.5, 73.8),
    ("gretel_ctgan", 3): (47.3, 56.3, 52.7, 54.7, 70.0),
    ("gretel_ctgan", 5): (66.9, 67.4, 65.9, 65.6, 82.0),
}


def paper_grids(scores: pd.DataFrame, fits: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """A table per protocol and set of labels, pooled first. † marks a missed KS target."""
    missed = set()
    if fits is not None:
        short = fits[fits["ks"] < fits["target_ks"]]
        missed = set(zip(short["protocol"], short["labels"], short["generator"], strict=True))
    grids = {}
    for (protocol, labels), group in sorted(
        scores.groupby(["protocol", "labels"]), key=lambda item: item[0][0] != POOLED
    ):
        rows = []
        for (generator, ratio), cells in group.groupby(
            ["generator", "synthetic_ratio"], sort=False
        ):
            mark = " †" if (protocol, labels, generator) in missed else ""
            row = {"Training trials": training_label(generator, ratio) + mark}
            for _, cell in cells.iterrows():
                spread = f" ± {percent(cell['accuracy_sd'])}" if protocol == POOLED else ""
                row[HEADINGS.get(cell["decoder"], cell["decoder"])] = (
                    percent(cell["accuracy"]) + spread
                )
            if protocol == POOLED:
                row["On real"] = percent(cells["accuracy_real"].mean())
                row["On synthetic"] = percent(cells["accuracy_synthetic"].mean())
            if (protocol, labels) == (POOLED, "real"):
                published = PUBLISHED.get((generator, ratio), ())
                row["Paper: RF, LGBM, GB, HGB, ITC"] = "  ".join(map(str, published))
            rows.append(row)
        grids[f"{protocol}, {labels} labels"] = pd.DataFrame(rows)
    return grids


def training_label(generator: str, ratio: float) -> str:
    return "real only" if generator == NO_GENERATOR else f"+{ratio:g}× {generator}"
