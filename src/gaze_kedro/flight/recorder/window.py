"""Show the camera, fly by the sticks, and keep each flight that reaches the truck."""

import time
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pygame

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.progress import note
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.demonstrations.writing import MISSING_GAZE, FlightWriter
from gaze_kedro.flight.environment import FlightEnvironment
from gaze_kedro.flight.recorder.gaze import NoGaze, align, are_inside
from gaze_kedro.flight.recorder.sticks import Sticks, first_gamepad
from gaze_kedro.flight.rules import FRAME_SIZE, STEP_SECONDS

_SIDE = 3 * FRAME_SIZE
_POLL_SECONDS = 0.005
# Gaze is checked over the last two seconds of waiting, and over each flight's frames.
_POLLS_CHECKED, _LEAST_SHARE_WITH_GAZE = 80, 0.25
_HELP = (
    "Space or a gamepad button: fly.  Esc: stop.",
    "Arrows: move.  A, D: turn.  W, S: up, down.",
)
_NO_GAZE = (
    "No gaze falls in this window, so no flight can start.",
    "Look here, or check the tracker.  Esc: stop.",
)


class Recorder:
    def __init__(self, simulator: FlightEnvironment, gaze: NoGaze, folder: Path) -> None:
        try:
            pygame.display.init()
            self._window = pygame.display.set_mode((_SIDE, _SIDE))
        except pygame.error as error:
            raise InputError(f"Recording needs a display to open its window on: {error}") from error
        pygame.font.init()
        pygame.display.set_caption("gaze-kedro recorder")
        self._simulator, self._gaze, self._folder = simulator, gaze, folder
        self._gamepad = first_gamepad()

    def run(self, flights: int, seed: int) -> int:
        """Record until `flights` more are kept or the user stops, and return how many were."""
        earlier, kept, status = (
            len(list(self._folder.glob("flight_*"))),
            0,
            "Find the yellow truck.",
        )
        with suppress(KeyboardInterrupt):
            for attempt in count():
                if kept == flights:
                    break
                frame, _ = self._simulator.reset(seed=derive_seed(seed, "record", earlier, attempt))
                self._wait_for_start(frame, f"{status}  {kept} of {flights} kept.")
                completed, status = self._fly(frame, earlier + kept)
                kept += completed
                note(status)
        pygame.quit()
        return kept

    def _wait_for_start(self, frame: np.ndarray, status: str) -> None:
        """A flight does not start while no gaze falls in the window."""
        recent: deque[bool] = deque(maxlen=_POLLS_CHECKED)
        while True:
            recent.append(bool(are_inside(self._gaze.poll()).any()))
            ready = any(recent) or not self._gaze.gives_gaze
            if self._events() and ready:
                return
            self._show(frame, [status, *(_HELP if ready else _NO_GAZE)])
            time.sleep(STEP_SECONDS / 4)

    def _fly(self, frame: np.ndarray, episode: int) -> tuple[bool, str]:
        sticks, samples, edges, outcome = Sticks(self._gamepad), [], [], "flying"
        with FlightWriter(self._folder) as writer:
            while outcome == "flying":
                self._show(frame, [])
                edges.append(self._gaze.now())
                samples += self._listen_until(edges[-1] + STEP_SECONDS)
                # Read last, so that the sticks answer the frame they are stored with.
                writer.add(frame, controls := sticks.read())
                frame, *_, info = self._simulator.step(controls)
                outcome = info["outcome"]
            if outcome != "completed":
                return False, f"Not kept: {outcome}."
            edges.append(self._gaze.now())
            time.sleep(self._gaze.latency)
            every = np.vstack([*samples, self._gaze.poll()])
            gaze = align(every, np.array(edges))
            share = (gaze[:, 0] != MISSING_GAZE).mean()
            if self._gaze.gives_gaze and share < _LEAST_SHARE_WITH_GAZE:
                return False, f"Not kept: only {share:.0%} of frames had gaze."
            name = f"flight_{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
            if self._gaze.gives_gaze:
                writer.add_gaze_samples(self._as_table(every, edges, name))
            writer.finish(self._folder / name, episode, np.array(edges[:-1]), gaze, self._gaze.name)
        return True, f"Kept, with gaze on {share:.0%} of frames."

    def _as_table(self, samples: np.ndarray, edges: list[float], flight: str) -> pd.DataFrame:
        """Tidy samples, in the window's pixels and in ms since the first frame."""
        flown = samples[(samples[:, 0] >= edges[0]) & (samples[:, 0] <= edges[-1])]
        table = pd.DataFrame(_SIDE * flown[:, 1:], columns=["x_px", "y_px"])
        table.insert(0, "time_ms", 1000 * (flown[:, 0] - edges[0]))
        return table.assign(participant=self._folder.resolve().name, trial=flight)

    def _listen_until(self, deadline: float) -> list[np.ndarray]:
        samples = []
        while self._gaze.now() < deadline:
            self._events()
            samples.append(self._gaze.poll())
            time.sleep(_POLL_SECONDS)
        return samples

    def _events(self) -> bool:
        """Whether the user asked to start. Asking to stop interrupts, as Ctrl-C does."""
        start = False
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                raise KeyboardInterrupt
            start |= key == pygame.K_SPACE or event.type == pygame.CONTROLLERBUTTONDOWN
        return start

    def _show(self, frame: np.ndarray, lines: list[str]) -> None:
        picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        self._window.blit(pygame.transform.smoothscale(picture, (_SIDE, _SIDE)))
        for row, line in enumerate(lines):
            text = pygame.font.Font(size=28).render(f" {line} ", True, "white", "black")
            self._window.blit(text, (16, 16 + 28 * row))
        pygame.display.flip()
