"""Rates over flights and scores over games, with errors over training seeds, forests and starts."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from gaze_kedro.flight.rules import OUTCOMES, TASKS

BOTH, ALL = "both", "all"
_FEWEST_ENTRIES_TO_POOL = 3


def summarise_flights(flights: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """A row per catalog scene, task and method. `gain` is completion minus the baseline's, paired.

    Intervals need two seeds or more: one seed cannot show how much training varies.
    """
    rates = flights.assign(
        **{outcome: flights["outcome"] == outcome for outcome in OUTCOMES},
        seconds_to_truck=flights["seconds"].where(flights["outcome"] == "completed"),
    )
    if rates["task"].nunique() > 1:
        rates = pd.concat([rates, rates.assign(task=BOTH)])
    if rates["family"].nunique() >= _FEWEST_ENTRIES_TO_POOL:
        rates = pd.concat([rates, rates.assign(family=ALL)])
    rows: list[dict[str, Any]] = []
    for (family, task), together in rates.groupby(["family", "task"], sort=False):
        # A forest's mean varies with its starts too, so resampling forests covers those.
        unit = "scene" if together["scene"].nunique() > 1 else "start"
        measures = [*OUTCOMES, "seconds_to_truck"]
        grids = {
            method: own.groupby(["seed", unit])[measures].mean().unstack()
            for method, own in together.groupby("method", sort=False)
        }
        for method, grid in grids.items():
            columns = {name: grid[name] for name in measures}
            other = grids[baseline]["completed"] if baseline in grids.keys() - {method} else np.nan
            row = {"scene": family, "task": task, "method": method, "seeds": len(grid)}
            row |= {"forests": together["scene"].nunique(), "baseline": baseline}
            rows.append(row | _estimates(columns | {"gain": grid["completed"] - other}))
    order = list(rates["family"].unique()).index, [*TASKS, BOTH].index
    return pd.DataFrame(
        sorted(rows, key=lambda row: (order[0](row["scene"]), order[1](row["task"])))
    )


def _estimates(grids: dict[str, pd.DataFrame]) -> dict[str, float]:
    """Each grid has a row per seed, and a column per forest or start."""
    row: dict[str, float] = {}
    for name, whole in grids.items():
        grid = whole.dropna(how="all")
        row |= {name: grid.stack().mean(), f"{name}_se": np.sqrt(_variances(grid).sum())}
        if name in ("completed", "gain"):
            ends = row[name] + _margin(grid) * np.array([-1, 1])
            low, high = np.clip(ends, -(name == "gain"), 1)
            row |= {f"{name}_low": low, f"{name}_high": high}
    by_seed = grids["completed"].mean(axis=1)
    return row | {"completed_worst_seed": by_seed.min(), "completed_best_seed": by_seed.max()}


def summarise_games(games: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """A row per method, with Student's intervals over the seeds' mean scores."""
    by_seed = games.pivot_table("score", "seed", "method", sort=False)
    gains = by_seed.sub(by_seed.get(baseline, np.nan), axis=0).drop(
        columns=baseline, errors="ignore"
    )
    table = games.groupby("method", sort=False).agg(
        seeds=("seed", "nunique"), games=("game", "size")
    )
    for name, means in {"score": by_seed, "gain": gains}.items():
        margin = special.stdtrit(means.count() - 1, 0.975) * means.sem()
        table[name] = means.mean()
        table[f"{name}_low"], table[f"{name}_high"] = table[name] - margin, table[name] + margin
    return table.assign(baseline=baseline).reset_index()


def _variances(grid: pd.DataFrame) -> np.ndarray:
    """The mean's variance under resampling of seeds (the rows), and what the columns add to that.

    Both resamplings include the flights' own luck, which is counted once.
    """
    over_seeds, over_starts = (grid.mean(axis=axis).sem() ** 2 for axis in (1, 0))
    if len(grid) < 2:
        return np.array([over_starts])
    luck = grid.sub(grid.mean(axis=1), axis=0).var().mean() / grid.size
    luck *= grid.shape[1] / max(grid.shape[1] - 1, 1)
    return np.array([max(over_seeds, luck), np.nan_to_num(max(over_starts - luck, 0))])


def _margin(grid: pd.DataFrame) -> float:
    """Half a 95% interval: Student's t for the seeds, and for the forests or starts."""
    if len(grid) < 2:
        return np.nan
    quantiles = special.stdtrit(np.maximum(np.array(grid.shape) - 1, 1), 0.975)
    return float(np.sqrt(quantiles**2 @ _variances(grid)))
