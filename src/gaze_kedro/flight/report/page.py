"""The flight report."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import GrilOptions
from gaze_kedro.flight.report.figures import learning_curve, loss_curves, paths_from_above
from gaze_kedro.reports.formats import BLANK, gain_interval, percent, points
from gaze_kedro.reports.page import Drawing, Report, data_uri, render

_NOT_GAZE = {"scripted": "SCRIPTED GAZE, NOT HUMAN", "mouse": "MOUSE POINTER, NOT GAZE"}
# Completed and collided, in % ± s.e., as Thakur et al. report them for AirSim.
_PUBLISHED = {
    ("gril", "stationary"): "80 ± 9.9 / 20 ± 9.9",
    ("gril", "moving"): "40 ± 12.3 / 40 ± 9.4",
    ("bc_cgl", "stationary"): "64 ± 14.8 / 36 ± 14.8",
    ("bc_cgl", "moving"): "36 ± 14.8 / 42 ± 15.9",
    ("bc", "stationary"): "40 ± 13.7 / 58 ± 13.5",
    ("bc", "moving"): "30 ± 12.7 / 66 ± 12.3",
    ("agil", "stationary"): "10 ± 10.0 / 60 ± 16.3",
    ("agil", "moving"): "14 ± 10.3 / 86 ± 10.3",
}


def flight_report(
    rollouts: pd.DataFrame,
    summary: pd.DataFrame,
    policies: Sequence[Policy],
    demonstrations: pd.DataFrame,
    options: GrilOptions,
    curve: pd.DataFrame | None,
) -> Report:
    drawings: dict[str, Drawing] = {
        f"paths_{scene}": partial(paths_from_above, rollouts=rows)
        for scene, rows in rollouts.groupby("scene")
    }
    drawings["loss_curves"] = partial(loss_curves, policies=policies)
    if curve is not None:
        drawings["learning_curve"] = partial(learning_curve, curve=curve)
    films = {
        first["method"]: (first, data_uri("image/webp", first["film"]))
        for _, first in rollouts.drop_duplicates("method").iterrows()
    }
    source = policies[0].gaze_source
    by_scene = dict(list(summary.groupby("scene")))
    sources = "seeds and starts" if options.seeds > 1 else "starts, for one seed"
    return render(
        Path(__file__).with_name("flight.html"),
        title="Gaze-regularised flight",
        answer=_answer(summary, options.seeds),
        tables={
            f"Scene {name}: % ± s.e. over {sources}": _table(rows)
            for name, rows in by_scene.items()
        },
        drawings=drawings,
        stamp="SIMULATED FLIGHTS"
        + "".join(f"; {text}" for name, text in _NOT_GAZE.items() if name in source),
        scenes={name: _table(rows, in_full=True) for name, rows in by_scene.items()},
        models=[*options.trained, options.training.encoder],
        sources=sources,
        films=films,
        embedded=rollouts["simulator"].iloc[0] == "ForestSimulator",
        source=source,
        demonstrations=demonstrations,
        options=options,
    )


def _answer(summary: pd.DataFrame, seeds: int) -> str:
    """About GRIL and gril_plus where they flew, whichever method did best."""
    flown = list(summary["method"])
    methods = [method for method in ("gril", "gril_plus") if method in flown] or flown[:1]
    sentences = [_verdict(name, summary[summary["method"] == name]) for name in methods]
    if seeds == 1:
        sentences.append(
            "That is for one training seed, which cannot show a difference between methods; "
            "set gril.seeds to 3 or more."
        )
    return " ".join(sentences)


def _verdict(method: str, rows: pd.DataFrame) -> str:
    rates = "; ".join(
        " and ".join(f"{100 * row.completed:.0f}% of {row.task}" for row in group.itertuples())
        + f" flights in the {scene} scene"
        for scene, group in rows.groupby("scene")
    )
    if rows["gain_low"].isna().all():
        return f"{method} completes {rates}."
    clear = rows[(rows["gain_low"] > 0) | (rows["gain_high"] < 0)]
    differences = ", ".join(f"{r.scene} {r.task} ({points(r.gain)})" for r in clear.itertuples())
    where = f"in: {differences}" if differences else "nowhere"
    return (
        f"{method} completes {rates}. By a 95% interval over seeds and starts, it differs from bc "
        f"{where}."
    )


def _table(summary: pd.DataFrame, in_full: bool = False) -> pd.DataFrame:
    def with_error(row: pd.Series, name: str) -> str:
        return f"{percent(row[name])} ± {percent(row[f'{name}_se'])}"

    rows = []
    for _, row in summary.iterrows():
        cells = {
            "Truck": row["task"],
            "Method": row["method"],
            "Completed": with_error(row, "completed"),
            "Collided": with_error(row, "collision"),
            "Timed out": with_error(row, "timeout"),
            "Against bc": points(row["gain"]) if pd.isna(row["gain_low"]) else gain_interval(row),
        }
        if in_full:
            seconds = f"{row['seconds_to_truck']:.1f} ± {row['seconds_to_truck_se']:.1f}"
            cells["Seconds to truck"] = seconds.replace("nan", BLANK)
            worst, best = row["completed_worst_seed"], row["completed_best_seed"]
            if (summary["completed_worst_seed"] != summary["completed_best_seed"]).any():
                cells["Over seeds"] = f"{100 * worst:.0f} to {100 * best:.0f}"
            cells["Paper: completed / collided"] = _PUBLISHED.get(
                (row["method"], row["task"]), BLANK
            )
        rows.append(cells)
    return pd.DataFrame(rows)
