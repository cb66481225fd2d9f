"""Augmented training batches. Every method meets the same frames in the same order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.recolouring import Recolouring
from gaze_kedro.flight.options import METHODS_WITHOUT_GAZE
from gaze_kedro.flight.rules import CONTROLS, PITCH, ROLL, YAW

Values = TypeVar("Values", np.ndarray, torch.Tensor)

_BRIGHTNESS_SD, _TINT_SD = 0.15, 0.05
_TRAIL = np.arange(-8, 9)
_RECOLOURED = ("gril_plus", "bc_plus")


@dataclass(frozen=True)
class Batch:
    """`frames` are (batch, 3, size, size), 0 to 1. `hidden` marks those whose target was covered.

    `gaze_trail` runs from before each frame to as long after it. Missing gaze is NaN.
    """

    frames: torch.Tensor
    controls: torch.Tensor
    gaze_trail: torch.Tensor
    hidden: torch.Tensor

    @property
    def gaze(self) -> torch.Tensor:
        return self.gaze_trail[:, self.gaze_trail.shape[1] // 2]


def is_advancing(controls: Values) -> Values:
    """Recordings do not mark their searches, so the sticks decide."""
    return controls[:, PITCH] > abs(controls[:, YAW])


def mirror_at_random(
    frames: np.ndarray, controls: np.ndarray, gaze: np.ndarray, rng: np.random.Generator
) -> None:
    """Mirror, in place, half of the frames in which the drone advances.

    Mirroring a search would teach left and right turns for the same view, which average to none.
    """
    chosen = np.flatnonzero(is_advancing(controls) & (rng.random(len(frames)) < 0.5))
    # As whole pixels, which is several times faster than byte by byte.
    pixels = frames.view("V3")
    pixels[chosen] = pixels[chosen, :, ::-1]
    controls[chosen[:, None], [ROLL, YAW]] *= -1
    gaze[chosen, ..., 0] = 1 - gaze[chosen, ..., 0]


def batches(
    data: TrainingSet, method: str, steps: int, size: int, seed: int, device: torch.device
) -> Iterator[Batch]:
    rng, count = rng_for(seed, "batches"), len(data.labels)
    all_controls, trails = data.labels[list(CONTROLS)].to_numpy(), _gaze_trails(data)
    if method == "gril_shuffled_gaze":
        trails = rng_for(seed, "shuffled gaze").permutation(trails)
    painter = None
    if method in _RECOLOURED:
        painter = Recolouring(data, method not in METHODS_WITHOUT_GAZE, rng_for(seed, "paint"))
    epochs = [rng.permutation(count) for _ in range(steps * size // count + 1)]
    for chosen in np.concatenate(epochs)[: steps * size].reshape(steps, size):
        frames = data.frames(data.labels.index.to_numpy()[chosen])
        controls, gaze, hidden = all_controls[chosen], trails[chosen], np.zeros(size, bool)
        mirror_at_random(frames, controls, gaze, rng)
        if painter:
            hidden = painter.hide_targets(frames, is_advancing(controls))
            frames = painter.repaint(frames)
        light = rng.lognormal(0, _BRIGHTNESS_SD, (size, 1)) * rng.lognormal(0, _TINT_SD, (size, 3))
        gain = torch.tensor(light / 255, dtype=torch.float32, device=device)[..., None, None]
        pictures = torch.from_numpy(frames).to(device).permute(0, 3, 1, 2).float()
        labels = (torch.from_numpy(values).to(device) for values in (controls, gaze, hidden))
        yield Batch(pictures.mul_(gain).clamp_(0, 1), *labels)


def _gaze_trails(data: TrainingSet) -> np.ndarray:
    by_flight = data.labels.groupby("flight")[GAZE]
    return np.stack([by_flight.shift(-offset).to_numpy(np.float32) for offset in _TRAIL], axis=1)
