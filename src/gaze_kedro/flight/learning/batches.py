"""Augmented training batches, the same for every method."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.flight.demonstrations.recordings import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.task import CONTROLS, PITCH, ROLL, YAW

_BRIGHTNESS_SD, _TINT_SD = 0.15, 0.05


@dataclass(frozen=True)
class Batch:
    """`frames` are (batch, 3, size, size), 0 to 1. Missing gaze is NaN."""

    frames: torch.Tensor
    controls: torch.Tensor
    gaze: torch.Tensor


def mirror_at_random(
    frames: np.ndarray, controls: np.ndarray, gaze: np.ndarray, rng: np.random.Generator
) -> None:
    """Mirror, in place, half of the frames in which the drone advances more than it turns.

    Mirroring a search would teach left and right turns for the same view, which average to none.
    Recordings do not mark their searches, so the sticks decide.
    """
    advancing = controls[:, PITCH] > np.abs(controls[:, YAW])
    chosen = np.flatnonzero(advancing & (rng.random(len(frames)) < 0.5))
    frames[chosen] = frames[chosen, :, ::-1]
    controls[chosen[:, None], [ROLL, YAW]] *= -1
    gaze[chosen, 0] = 1 - gaze[chosen, 0]


def batches(
    data: TrainingSet, steps: int, size: int, seed: int, device: torch.device, shuffle_gaze: bool
) -> Iterator[Batch]:
    rng, count = rng_for(seed, "batches"), len(data.labels)
    all_controls, all_gaze = data.labels[list(CONTROLS)].to_numpy(), data.labels[GAZE].to_numpy()
    if shuffle_gaze:
        all_gaze = rng_for(seed, "shuffled gaze").permutation(all_gaze)
    epochs = [rng.permutation(count) for _ in range(steps * size // count + 1)]
    for chosen in np.concatenate(epochs)[: steps * size].reshape(steps, size):
        frames, controls, gaze = data.frames(chosen), all_controls[chosen], all_gaze[chosen]
        mirror_at_random(frames, controls, gaze, rng)
        light = rng.lognormal(0, _BRIGHTNESS_SD, (size, 1)) * rng.lognormal(0, _TINT_SD, (size, 3))
        gain = torch.tensor(light / 255, dtype=torch.float32, device=device)[..., None, None]
        pictures = torch.from_numpy(frames).to(device).permute(0, 3, 1, 2).float()
        labels = (torch.from_numpy(values).to(device) for values in (controls, gaze))
        yield Batch(pictures.mul_(gain).clamp_(max=1), *labels)
