"""Closed-loop flights of one policy in one scene and task. Runs in workers."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import SimulatorSpec
from gaze_kedro.flight.task import STEP_SECONDS

_FLIGHTS_AT_ONCE = 16
_FILM_EVERY, _FILM_STEPS = 3, 240


@dataclass(frozen=True)
class Flights:
    """A row per flight; the paths flown; and the first flight as an animated WebP."""

    rows: pd.DataFrame
    paths: pd.DataFrame
    film: bytes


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

    def path(self) -> pd.DataFrame:
        places = [(*info["pose"][:3], *info["truck"][:2]) for info in self.infos]
        return pd.DataFrame(places, columns=["x", "y", "z", "truck_x", "truck_y"]).assign(
            **self.key
        )

    def row(self) -> dict[str, Any]:
        moves = np.diff([info["pose"][:3] for info in self.infos], axis=0)
        return self.key | {
            "outcome": self.infos[-1]["outcome"],
            "seconds": round(len(moves) * STEP_SECONDS, 1),
            "path_m": round(float(np.linalg.norm(moves, axis=1).sum()), 2),
        }


def fly(
    policy: Policy,
    simulator: SimulatorSpec,
    scene: str,
    task: str,
    starts: str,
    pairs: list[tuple[int, int]],
) -> Flights:
    """A flight per (start, rollout). They advance in step, so the network sees one batch."""
    from gaze_kedro.flight.learning.acting import Actor

    actor = Actor(policy)
    described = {"method": policy.method, "scene": scene, "task": task, "seed": policy.seed}
    flights = [
        _Rollout(
            described | {"start": start, "rollout": rollout},
            simulator.build(scene),
            # No method in the seed: every method meets the same headings and gusts.
            derive_seed(policy.seed, scene, task, starts, start, rollout),
            {"starts": starts, "start": start, "task": task},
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
    paths = pd.concat([flight.path() for flight in flights], ignore_index=True)
    rows = pd.DataFrame([flight.row() for flight in flights])
    return Flights(
        rows.assign(simulator=simulator.model.rpartition(".")[2]), paths, _animation(film)
    )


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
