"""Rates over flights, with standard errors over starts."""

import pandas as pd

from gaze_kedro.flight.options import BASELINE
from gaze_kedro.flight.task import OUTCOMES

CONDITION = ["scene", "task", "method"]


def summarise_flights(flights: pd.DataFrame) -> pd.DataFrame:
    """A row per scene, task and method. `gain` is completion minus BC's, paired by start."""
    rates = flights.assign(
        **{outcome: flights["outcome"] == outcome for outcome in OUTCOMES},
        seconds_to_truck=flights["seconds"].where(flights["outcome"] == "completed"),
    )
    measures = [*OUTCOMES, "seconds_to_truck"]
    starts = rates.groupby([*CONDITION, "start"], sort=False)[measures].mean().reset_index()
    baseline = starts[starts["method"] == BASELINE].set_index(["scene", "task", "start"])
    paired = starts.join(baseline["completed"].rename("baseline"), on=["scene", "task", "start"])
    starts["gain"] = (starts["completed"] - paired["baseline"]).where(starts["method"] != BASELINE)

    over_starts = starts.groupby(CONDITION, sort=False)[[*measures, "gain"]]
    by_seed = rates.groupby([*CONDITION, "seed"])["completed"].mean().groupby(CONDITION)
    summary = over_starts.mean().join(over_starts.sem(), rsuffix="_se")
    summary = summary.assign(completed_worst_seed=by_seed.min(), completed_best_seed=by_seed.max())
    tasks_in_order = summary.reset_index().sort_values("task", ascending=False, kind="stable")
    return tasks_in_order.sort_values("scene", kind="stable", ignore_index=True)
