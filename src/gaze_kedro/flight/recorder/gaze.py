"""Gaze samples, as rows of (time, x, y) in the window's 0 to 1, and their alignment to frames."""

import time

import numpy as np
import pygame

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.demonstrations.writing import MISSING_GAZE
from gaze_kedro.flight.recorder.channels import gaze_channels

_RESOLVE_SECONDS = 5


class NoGaze:
    name, gives_gaze = "none", False
    # How long after the last frame its samples may still be on their way.
    latency = 0.0

    def now(self) -> float:
        return time.monotonic()

    def poll(self) -> np.ndarray:
        return np.empty((0, 3))


class MouseGaze(NoGaze):
    name, gives_gaze = "mouse", True

    def poll(self) -> np.ndarray:
        if not pygame.mouse.get_focused():
            return np.empty((0, 3))
        return np.array(
            [[self.now(), *np.divide(pygame.mouse.get_pos(), pygame.display.get_window_size())]]
        )


class StreamGaze(NoGaze):
    """A Lab Streaming Layer stream of gaze on the main screen."""

    name, gives_gaze = "eye tracker", True
    latency = 0.3

    def __init__(
        self, stream: str | None, channels: tuple[int, int] | None, from_bottom: bool
    ) -> None:
        import pylsl

        if stream:
            found = pylsl.resolve_byprop("name", stream, timeout=_RESOLVE_SECONDS)
        else:
            found = pylsl.resolve_bypred("type='Gaze' or type='gaze'", timeout=_RESOLVE_SECONDS)
        if not found:
            raise InputError(
                f"No LSL stream has the {f'name {stream!r}' if stream else 'type Gaze'}. Start the "
                "tracker's LSL app, name its stream with --stream, or use --gaze mouse."
            )
        self._inlet = pylsl.StreamInlet(found[0], processing_flags=pylsl.proc_clocksync)
        self._channels = gaze_channels(self._inlet.info(_RESOLVE_SECONDS).as_xml(), channels)
        self._inlet.open_stream(_RESOLVE_SECONDS)
        self._inlet.time_correction(_RESOLVE_SECONDS)
        self._clock, self._from_bottom = pylsl.local_clock, from_bottom

    def now(self) -> float:
        return float(self._clock())

    def poll(self) -> np.ndarray:
        samples, times = self._inlet.pull_chunk(0.0, 4096)
        if not len(times):
            return np.empty((0, 3))
        size = pygame.display.get_desktop_sizes()[0]
        screen = self._channels.on_screen(np.array(samples, float), size)
        if self._from_bottom:
            screen[:, 1] = 1 - screen[:, 1]
        pixels = screen * size - pygame.display.get_window_position()
        return np.column_stack([times, pixels / pygame.display.get_window_size()])


def are_inside(samples: np.ndarray) -> np.ndarray:
    return ((samples[:, 1:] >= 0) & (samples[:, 1:] <= 1)).all(axis=1)


def align(samples: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each frame's median gaze, over the samples stamped while it was shown and inside it.

    `edges` holds the time at which each frame appeared, and then the last one's end.
    """
    inside = samples[are_inside(samples)]
    frame = np.searchsorted(edges, inside[:, 0], side="right") - 1
    gaze = np.full((len(edges) - 1, 2), MISSING_GAZE)
    for index in np.unique(frame[(frame >= 0) & (frame < len(gaze))]):
        gaze[index] = np.median(inside[frame == index, 1:], axis=0)
    return gaze
