"""Closed-loop flights of one policy in one scene. Runs in workers."""

import io
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import SimulatorSpec
from gaze_kedro.flight.rules import STEP_SECONDS

_FLIGHTS_AT_ONCE = 16
_FILM_EVERY, _FILM_STEPS = 3, 240

# Columns of a rollout that hold a value per step.
TRACKS = ["x", "y", "z", "truck_x", "truck_y"]


class _Rollout:
    def __init__(
        self,
        key: dict[str, Any],
        simulator: Any,
        seed: int,
        start: dict[str, Any],
        memory: np.ndarray,
    ) -> None:
        self.key, self.simulator = key, simulator
        self.frame, info = simulator.reset(seed=seed, options=start)
        self.infos = [info]
        self.over = False
        self.memory = memory

    def step(self, controls: np.ndarray) -> None:
        self.frame, _, terminated, truncated, info = self.simulator.step(controls)
        self.infos.append(info)
        self.over = terminated or truncated
        if self.over:
            self.simulator.close()

    def row(self) -> dict[str, Any]:
        places = np.array([(*info["pose"][:3], *info["truck"][:2]) for info in self.infos])
        moves = np.diff(places[:, :3], axis=0)
        return self.key | {
            "outcome": self.infos[-1]["outcome"],
            "seconds": round(len(moves) * STEP_SECONDS, 1),
            "path_m": round(float(np.linalg.norm(moves, axis=1).sum()), 2),
            **dict(zip(TRACKS, places.T, strict=True)),
        }


def fly(
    policy: Policy,
    simulator: SimulatorSpec,
    scene: str,
    motion: str,
    starts: str,
    pairs: list[tuple[int, int]],
) -> pd.DataFrame:
    """A row per (start, rollout), the first with a `film`. The network sees them as one batch."""
    from gaze_kedro.flight.learning.acting import Actor

    actor = Actor(policy)
    described = {"method": policy.method, "scene": scene, "task": motion, "seed": policy.seed}
    flights = [
        _Rollout(
            described | {"start": start, "rollout": rollout},
            simulator.build(scene),
            # No method in the seed: every method meets the same headings and gusts.
            derive_seed(policy.seed, scene, motion, starts, start, rollout),
            {"starts": starts, "start": start, "task": motion},
            actor.blank_memory(1)[0],
        )
        for start, rollout in pairs
    ]
    film = []
    while flying := [flight for flight in flights if not flight.over][:_FLIGHTS_AT_ONCE]:
        controls, gaze, memories = actor(
            [flight.frame for flight in flying], np.array([flight.memory for flight in flying])
        )
        if flying[0] is flights[0] and len(flights[0].infos) - 1 in range(
            0, _FILM_STEPS, _FILM_EVERY
        ):
            film.append(_with_gaze(flights[0].frame, None if gaze is None else gaze[0]))
        for flight, sticks, memory in zip(flying, controls, memories, strict=True):
            flight.memory = memory
            flight.step(sticks)
    rows = pd.DataFrame([flight.row() for flight in flights])
    films = [_animation(film)] + [None] * (len(rows) - 1)
    return rows.assign(simulator=simulator.model.rpartition(".")[2], film=films)


def outcomes_of(rollouts: pd.DataFrame) -> pd.DataFrame:
    return rollouts.drop(columns=[*TRACKS, "film"])


def _with_gaze(frame: np.ndarray, gaze: np.ndarray | None) -> Image.Image:
    picture = Image.fromarray(frame)
    if gaze is not None:
        centre = tuple(np.clip(gaze, 0, 1) * picture.size)
        for radius, shade in ((11, "black"), (10, "white")):
            ImageDraw.Draw(picture).circle(centre, radius, outline=shade, width=2)
    return picture


def _animation(film: list[Image.Image]) -> bytes:
    buffer, milliseconds = io.BytesIO(), round(1000 * STEP_SECONDS * _FILM_EVERY / 2)
    film[0].save(
        buffer,
        "WEBP",
        append_images=film[1:],
        save_all=True,
        duration=milliseconds,
        quality=40,
        method=2,
    )
    return buffer.getvalue()
