"""Gaze samples, as rows of (time, x, y) in the window's 0 to 1, and their alignment to frames."""

import time

import numpy as np
import pygame

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.demonstrations.writing import MISSING_GAZE

_RESOLVE_SECONDS = 5


class NoGaze:
    name = "none"
    # How long after the last frame its samples may still be on their way.
    latency = 0.0

    def now(self) -> float:
        return time.monotonic()

    def poll(self) -> np.ndarray:
        return np.empty((0, 3))


class MouseGaze(NoGaze):
    name = "mouse"

    def poll(self) -> np.ndarray:
        if not pygame.mouse.get_focused():
            return np.empty((0, 3))
        return np.array(
            [[self.now(), *np.divide(pygame.mouse.get_pos(), pygame.display.get_window_size())]]
        )


class StreamGaze(NoGaze):
    """A Lab Streaming Layer stream of gaze on the screen, from 0 to 1."""

    name = "eye tracker"
    latency = 0.3

    def __init__(self, stream: str | None, channels: tuple[int, int], from_bottom: bool) -> None:
        import pylsl

        key, value = ("name", stream) if stream else ("type", "Gaze")
        found = pylsl.resolve_byprop(key, value, timeout=_RESOLVE_SECONDS)
        if not found:
            raise InputError(
                f"No LSL stream has the {key} {value!r}. Start the tracker's LSL app, name its "
                "stream with --stream, or use --gaze mouse."
            )
        if max(channels) >= found[0].channel_count():
            raise InputError(
                f"The stream has {found[0].channel_count()} channels. Correct --channels."
            )
        self._inlet = pylsl.StreamInlet(found[0], processing_flags=pylsl.proc_clocksync)
        self._inlet.open_stream(_RESOLVE_SECONDS)
        self._inlet.time_correction(_RESOLVE_SECONDS)
        self._clock, self._channels, self._from_bottom = (
            pylsl.local_clock,
            list(channels),
            from_bottom,
        )

    def now(self) -> float:
        return float(self._clock())

    def poll(self) -> np.ndarray:
        samples, times = self._inlet.pull_chunk(0.0, 4096)
        if not len(times):
            return np.empty((0, 3))
        screen = np.array(samples, float)[:, self._channels]
        if self._from_bottom:
            screen[:, 1] = 1 - screen[:, 1]
        pixels = (
            screen * pygame.display.get_desktop_sizes()[0] - pygame.display.get_window_position()
        )
        return np.column_stack([times, pixels / pygame.display.get_window_size()])


def align(samples: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each frame's median gaze, over the samples stamped while it was shown and inside it.

    `edges` holds the time at which each frame appeared, and then the last one's end.
    """
    inside = samples[((samples[:, 1:] >= 0) & (samples[:, 1:] <= 1)).all(axis=1)]
    frame = np.searchsorted(edges, inside[:, 0], side="right") - 1
    gaze = np.full((len(edges) - 1, 2), MISSING_GAZE)
    for index in np.unique(frame[(frame >= 0) & (frame < len(gaze))]):
        gaze[index] = np.median(inside[frame == index, 1:], axis=0)
    return gaze
