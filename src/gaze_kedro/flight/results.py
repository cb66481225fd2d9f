"""Rates over flights, with standard errors over training seeds and starts."""

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.flight.options import BASELINE
from gaze_kedro.flight.rules import OUTCOMES

CONDITION = ["scene", "task", "method"]
_CELL = ["seed", "start"]


def summarise_flights(flights: pd.DataFrame) -> pd.DataFrame:
    """A row per scene, task and method. `gain` is completion minus BC's, paired by seed and start.

    Its 95% interval needs two seeds or more: one seed cannot show how much training varies.
    """
    rates = flights.assign(
        **{outcome: flights["outcome"] == outcome for outcome in OUTCOMES},
        seconds_to_truck=flights["seconds"].where(flights["outcome"] == "completed"),
    )
    measures = [*OUTCOMES, "seconds_to_truck"]
    cells = rates.groupby([*CONDITION, *_CELL], sort=False)[measures].mean().reset_index()
    keys = ["scene", "task", *_CELL]
    baseline = cells[cells["method"] == BASELINE].set_index(keys)["completed"]
    paired = cells.join(baseline.rename("baseline"), on=keys)["baseline"]
    cells["gain"] = (cells["completed"] - paired).where(cells["method"] != BASELINE)

    rows = []
    for key, own in cells.groupby(CONDITION, sort=False):
        row, grids = (
            dict(zip(CONDITION, key, strict=True)),
            own.pivot(index="seed", columns="start"),
        )
        for name in [*measures, "gain"]:
            row |= {name: own[name].mean(), f"{name}_se": np.sqrt(_variances(grids[name]).sum())}
        margin = _margin(grids["gain"])
        by_seed = grids["completed"].mean(axis=1)
        row |= {"gain_low": row["gain"] - margin, "gain_high": row["gain"] + margin}
        rows.append(
            row | {"completed_worst_seed": by_seed.min(), "completed_best_seed": by_seed.max()}
        )
    tasks_in_order = pd.DataFrame(rows).sort_values("task", ascending=False, kind="stable")
    return tasks_in_order.sort_values("scene", kind="stable", ignore_index=True)


def _variances(grid: pd.DataFrame) -> np.ndarray:
    """The mean's variance under resampling of seeds (the rows), and what starts add to that.

    Both resamplings include the flights' own luck, which is counted once.
    """
    over_seeds, over_starts = (grid.mean(axis=axis).sem() ** 2 for axis in (1, 0))
    if len(grid) < 2:
        return np.array([over_starts])
    luck = grid.sub(grid.mean(axis=1), axis=0).var().mean() / grid.size
    luck *= grid.shape[1] / max(grid.shape[1] - 1, 1)
    return np.array([max(over_seeds, luck), np.nan_to_num(max(over_starts - luck, 0))])


def _margin(grid: pd.DataFrame) -> float:
    """Half a 95% interval: Student's t for the seeds, and for the starts."""
    if len(grid) < 2:
        return np.nan
    quantiles = special.stdtrit(np.maximum(np.array(grid.shape) - 1, 1), 0.975)
    return float(np.sqrt(quantiles**2 @ _variances(grid)))
