"""Show the camera, fly by the sticks, and keep each flight that reaches the truck."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import numpy as np
import pygame

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.progress import note
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.demonstrations.writing import MISSING_GAZE, FlightWriter
from gaze_kedro.flight.environment import FlightEnvironment
from gaze_kedro.flight.recorder.gaze import NoGaze, align
from gaze_kedro.flight.recorder.sticks import Sticks, first_gamepad
from gaze_kedro.flight.rules import FRAME_SIZE, STEP_SECONDS

_SIDE = 3 * FRAME_SIZE
_POLL_SECONDS = 0.005
_HELP = (
    "Space or a gamepad button: fly.  Esc: stop.",
    "Arrows: move.  A, D: turn.  W, S: up, down.",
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
        while not self._events():
            self._show(frame, [status, *_HELP])
            self._gaze.poll()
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
            gaze = align(np.vstack([*samples, self._gaze.poll()]), np.array(edges))
            name = f"flight_{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
            writer.finish(self._folder / name, episode, np.array(edges[:-1]), gaze, self._gaze.name)
        return True, f"Kept, with gaze on {(gaze[:, 0] != MISSING_GAZE).mean():.0%} of frames."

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
