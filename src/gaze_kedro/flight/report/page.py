"""The flight report. It describes the policies and scenes that it is given, not the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.games import RANDOM
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.report import figures, tables
from gaze_kedro.flight.results import BOTH
from gaze_kedro.flight.world.recipes import Recipe
from gaze_kedro.reports.formats import BLANK, counted, percent
from gaze_kedro.reports.layout import Drawing
from gaze_kedro.reports.page import Report, data_uri, render

_NOT_GAZE = {"scripted": "SCRIPTED GAZE, NOT HUMAN", "mouse": "MOUSE POINTER, NOT GAZE"}
_ONE_SEED = "That is for one training seed, which cannot show a difference between methods."
_MOST_MAPS = 4


@dataclass(frozen=True)
class Flown:
    """`rollouts` and their `summary` are of flights or of games."""

    policies: Sequence[Policy]
    rollouts: pd.DataFrame | None = None
    summary: pd.DataFrame | None = None
    errors: pd.DataFrame | None = None
    curve: pd.DataFrame | None = None


@dataclass(frozen=True)
class _Part:
    answer: str
    tables: dict[str, pd.DataFrame]
    drawings: dict[str, Drawing]
    context: dict[str, Any]


def flight_report(flown: Flown) -> Report:
    first, rollouts, summary = flown.policies[0], flown.rollouts, flown.summary
    stamps = [text for name, text in _NOT_GAZE.items() if name in first.gaze_source]
    if rollouts is None or summary is None:
        part = _Part("The policies were trained, and none was flown.", {}, {}, {})
    elif "game" in rollouts:
        part = _games(rollouts, summary)
    else:
        part, stamps = _flights(rollouts, summary), ["SIMULATED FLIGHTS", *stamps]
    drawings, errors = dict(part.drawings), {}
    if not first.losses.empty:
        drawings["loss_curves"] = partial(figures.loss_curves, policies=flown.policies)
    if flown.curve is not None:
        drawings["learning_curve"] = partial(figures.learning_curve, curve=flown.curve)
    if flown.errors is not None and len(flown.errors):
        frames, flights = flown.errors[["frames", "flights"]].iloc[0]
        caption = f"On {frames:,} held-out frames of {counted(flights, 'demonstration')}"
        table = tables.error_table(flown.errors, first.actions.discrete)
        errors[caption] = table
    filmed = [] if rollouts is None else rollouts.drop_duplicates("method").to_dict("records")
    context: dict[str, Any] = {"scenes": {}, "games": {}} | part.context
    return render(
        Path(__file__).with_name("flight.html"),
        title=f"Gaze-regularised {'flight' if first.actions == STICKS else 'imitation'}",
        answer=part.answer,
        tables=errors | part.tables,
        drawings=drawings,
        stamp="; ".join(stamps),
        models=[f"{p.spec.model} {p.encoder}" for p in flown.policies],
        errors=errors,
        films=[(row, data_uri("image/webp", row["film"])) for row in filmed],
        source=first.gaze_source,
        policies=tables.policy_table(flown.policies),
        **context,
    )


def _games(games: pd.DataFrame, summary: pd.DataFrame) -> _Part:
    name, scores = games["environment"].iloc[0], summary.set_index("method")["score"].round(1)
    results = ", ".join(f"{method} {score:g}" for method, score in scores.drop(RANDOM).items())
    answer = f"In {name}, random play scores {scores[RANDOM]:g} on average; {results}."
    shown = tables.game_table(summary)
    table = {f"{name}: 95% intervals over training seeds": shown.loc[:, (shown != BLANK).any()]}
    return _Part(
        f"{answer} {_ONE_SEED}" if summary["seeds"].max() == 1 else answer,
        table,
        {"game_scores": partial(figures.game_scores, summary=summary)},
        {"games": table, "cut_short": int(games["cut_short"].sum())},
    )


def _flights(rollouts: pd.DataFrame, summary: pd.DataFrame) -> _Part:
    embedded = rollouts["simulator"].iloc[0] != "AirSimSimulator"
    scenes, shown = {}, {}
    drawings: dict[str, Drawing] = {}
    for index, (name, rows) in enumerate(summary.groupby("scene", sort=False)):
        own = rollouts[rollouts["family"] == name]
        units = "forests" if rows["forests"].iloc[0] > 1 else "starts"
        over = f"seeds and {units}" if rows["seeds"].max() > 1 else f"{units}, for one seed"
        shown[f"Scene {name}: % ± s.e. over {over}"] = tables.flight_table(rows)
        scene = scenes[name] = {"table": tables.flight_table(rows, in_full=True), "over": over}
        scene["about"] = _about(own, embedded) if len(own) else "Every forest above, together."
        if own["shift"].nunique() > 1:
            scene["shifts"] = tables.shift_table(own)
        if len(own) and index < _MOST_MAPS:
            scene |= {"figure": f"paths_{index + 1}", "forest": own["scene"].iloc[0]}
            paths = own[(own["scene"] == scene["forest"]) & (own["seed"] == own["seed"].min())]
            drawings[f"paths_{index + 1}"] = partial(
                figures.paths_from_above, paths=paths, embedded=embedded
            )
    flown = list(summary["method"])
    methods = [method for method in ("gril", "gril_plus") if method in flown] or flown[:1]
    sentences = [_verdict(name, summary[summary["method"] == name]) for name in methods]
    sentences += [_ONE_SEED] * bool(summary["seeds"].max() == 1 and len(set(flown)) > 1)
    return _Part(" ".join(sentences), shown, drawings, {"scenes": scenes})


def _about(flights: pd.DataFrame, embedded: bool) -> str:
    plan = (
        f"Each policy flew {counted(flights['rollout'].nunique(), 'rollout')} from each of "
        f"{flights['start'].nunique()} {flights['starts'].iloc[0]} starts, per forest and task."
    )
    if not embedded:
        return f"A level of AirSim. {plan}"
    if (forests := flights["scene"].nunique()) > 1:
        return f"{forests} forests, each with a layout of its own. {plan}"
    recipe = Recipe.model_validate_json(flights["recipe"].iloc[0])
    things = ", ".join(
        f"{kind.replace('_', ' ')} × {count}" for kind, count in recipe.counts if count
    )
    fog = f" Fog halves the contrast in {recipe.look.fog:g} m." if recipe.look.fog else ""
    return (
        f"One forest, from seed {recipe.seed}: {things or 'an open field'}.{fog} The moving truck "
        f"drives at {recipe.truck_speed:g} m/s. {plan}"
    )


def _verdict(method: str, every: pd.DataFrame) -> str:
    """Fixed in advance, whichever method did best."""
    rates = "; ".join(
        " and ".join(f"{100 * row.completed:.0f}% of {row.task}" for row in group.itertuples())
        + f" flights in {scene}"
        for scene, group in every[every["task"] != BOTH].groupby("scene", sort=False)
    )
    if every["gain_low"].isna().all():
        return f"{method} completes {rates}."
    clear = every[(every["gain_low"] > 0) | (every["gain_high"] < 0)]
    differences = ", ".join(
        f"{r.scene} {r.task} ({percent(r.gain, '+')})" for r in clear.itertuples()
    )
    return (
        f"{method} completes {rates}. By a 95% interval it differs from "
        f"{every['baseline'].iloc[0]} {f'in: {differences}' if differences else 'nowhere'}."
    )
