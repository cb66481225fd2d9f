"""Closed-loop flights of one policy. Runs in workers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.episodes import Episode, run_together
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import SimulatorSpec
from gaze_kedro.flight.rules import STEP_SECONDS
from gaze_kedro.flight.world.recipes import Recipe

# Columns of a rollout that hold a value per step.
TRACKS = ["x", "y", "z", "truck_x", "truck_y"]


@dataclass(frozen=True)
class Sortie:
    """One flight to make. `family` is the catalog entry that its forest comes from."""

    family: str
    forest: Recipe
    motion: str
    starts: str
    start: int
    rollout: int


def fly(policy: Policy, simulator: SimulatorSpec, sorties: list[Sortie]) -> pd.DataFrame:
    """A row per flight, the first with a `film`."""
    flights = [
        Episode(
            simulator.build(each.forest),
            # No method in the seed: every method meets the same headings and gusts.
            derive_seed(
                policy.seed, each.forest.name, each.motion, each.starts, each.start, each.rollout
            ),
            {"starts": each.starts, "start": each.start, "task": each.motion},
        )
        for each in sorties
    ]
    film = run_together(flights, policy.actor())
    rows = pd.DataFrame(
        {"method": policy.method} | _row(sortie, policy.seed, flight.infos)
        for sortie, flight in zip(sorties, flights, strict=True)
    )
    films = [film] + [None] * (len(rows) - 1)
    origin = {"simulator": simulator.model.rpartition(".")[2], "gaze": policy.gaze_source}
    return rows.assign(**origin, simulated=True, film=films)


def _row(sortie: Sortie, seed: int, infos: list[dict[str, Any]]) -> dict[str, Any]:
    places = np.array([(*info["pose"][:3], *info["truck"][:2]) for info in infos])
    moves = np.diff(places[:, :3], axis=0)
    return {
        "scene": sortie.forest.name,
        "task": sortie.motion,
        "seed": seed,
        "start": sortie.start,
        "rollout": sortie.rollout,
        "outcome": infos[-1]["outcome"],
        "seconds": round(len(moves) * STEP_SECONDS, 1),
        "path_m": round(float(np.linalg.norm(moves, axis=1).sum()), 2),
        "family": sortie.family,
        "shift": sortie.forest.shift,
        "starts": sortie.starts,
        "recipe": sortie.forest.model_dump_json(),
        **dict(zip(TRACKS, places.T, strict=True)),
    }


def outcomes_of(rollouts: pd.DataFrame) -> pd.DataFrame:
    return rollouts.drop(columns=[*TRACKS, "recipe", "film"], errors="ignore")
