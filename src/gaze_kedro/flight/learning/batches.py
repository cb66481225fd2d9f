"""Augmented training batches. Every method meets the same frames in the same order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.gaze_sources import point_of_yaw
from gaze_kedro.flight.options import TrainingOptions
from gaze_kedro.flight.rules import PITCH, ROLL, YAW

_BRIGHTNESS_SD, _TINT_SD = 0.15, 0.05
_TRAIL = np.arange(-8, 9)
_STRIPS_IN_A_FRAME = 14


@dataclass
class Draft:
    """A batch as arrays that an augmentation may change. `frames` are (batch, stack, y, x, 3)."""

    frames: np.ndarray
    controls: np.ndarray
    previous: np.ndarray
    gaze_trail: np.ndarray
    target: np.ndarray
    barred: np.ndarray


Augmentation = Callable[[Draft], None]


@dataclass(frozen=True)
class Batch:
    """`frames` are (batch, 3 × stack, size, size), 0 to 1. A discrete action is a one-hot row.

    `gaze_trail` runs from before each frame to as long after it. Missing gaze is NaN. `target` is
    where across the frame a drone's target lies, from 0 to 1, and NaN if there is none.
    `barred` are the bearings between which an augmentation has put an obstacle, or NaN.
    """

    frames: torch.Tensor
    controls: torch.Tensor
    gaze_trail: torch.Tensor
    target: torch.Tensor
    barred: torch.Tensor

    @property
    def gaze(self) -> torch.Tensor:
        return self.gaze_trail[:, self.gaze_trail.shape[1] // 2]


def is_advancing[Values: (np.ndarray, torch.Tensor)](controls: Values) -> Values:
    """Recordings do not mark their searches, so the sticks decide."""
    return controls[:, PITCH] > abs(controls[:, YAW])


def is_following[Values: (np.ndarray, torch.Tensor)](controls: Values) -> Values:
    """Whether the drone moves much at all, as it does also while it dodges."""
    return 2 * (controls[:, ROLL] ** 2 + controls[:, PITCH] ** 2) ** 0.5 > abs(controls[:, YAW])


def mirror_at_random(draft: Draft, rng: np.random.Generator) -> None:
    """Mirror half of the frames in which the drone advances.

    Mirroring a search would teach left and right turns for the same view, which average to none.
    """
    chosen = np.flatnonzero(is_advancing(draft.controls) & (rng.random(len(draft.frames)) < 0.5))
    # As whole pixels, which is several times faster than byte by byte.
    pixels = draft.frames.view("V3")
    pixels[chosen] = pixels[chosen, :, :, ::-1]
    for controls in (draft.controls, draft.previous):
        controls[chosen[:, None], [ROLL, YAW]] *= -1
    draft.gaze_trail[chosen, :, 0] = 1 - draft.gaze_trail[chosen, :, 0]


def with_action_shown(frames: torch.Tensor, controls: torch.Tensor) -> torch.Tensor:
    """A strip along the top, with a grey patch per control: a cue that tempts a policy to copy."""
    height, width = frames.shape[2] // _STRIPS_IN_A_FRAME, frames.shape[3]
    strip = functional.interpolate((0.5 + controls / 2)[:, None, None], (height, width))
    return torch.cat([strip.expand(-1, frames.shape[1], -1, -1), frames[:, :, height:]], dim=2)


def batches(
    data: TrainingSet,
    options: TrainingOptions,
    augment: Augmentation | None,
    seed: int,
    device: torch.device,
) -> Iterator[Batch]:
    rng, count, size = rng_for(seed, "batches"), len(data.labels), options.batch_size
    controls, by_flight = data.controls(), data.labels.groupby("flight")
    step = by_flight.cumcount().to_numpy()
    previous = np.roll(controls, 1, axis=0) * (step > 0)[:, None]
    trails = np.stack([by_flight[GAZE].shift(-ahead).to_numpy(np.float32) for ahead in _TRAIL], 1)
    epochs = [rng.permutation(count) for _ in range(options.steps * size // count + 1)]
    for chosen in np.concatenate(epochs)[: options.steps * size].reshape(-1, size):
        # Oldest first. What lies before a flight's start is black, as it is when flying.
        back = options.stack_gap * np.arange(options.stack)[::-1]
        begun = step[chosen, None] >= back
        rows = data.labels.index.to_numpy()[chosen[:, None] - back * begun]
        frames = data.frames(rows.ravel()).reshape(*rows.shape, data.size, data.size, 3)
        frames[~begun] = 0
        draft = Draft(
            frames,
            controls[chosen],
            previous[chosen],
            trails[chosen],
            np.full(size, np.nan, np.float32),
            np.full((size, 2), np.nan, np.float32),
        )
        if data.actions == STICKS:
            mirror_at_random(draft, rng)
            following = is_following(draft.controls)
            draft.target[following] = point_of_yaw(draft.controls[following, YAW])[:, 0]
        if augment:
            augment(draft)
        yield _finished(draft, options.show_previous_action, rng, device)


def _finished(
    draft: Draft, show_previous: bool, rng: np.random.Generator, device: torch.device
) -> Batch:
    frames, controls, previous, gaze, *staged = (
        torch.from_numpy(values).to(device) for values in vars(draft).values()
    )
    size, stack = frames.shape[:2]
    light = rng.lognormal(0, _BRIGHTNESS_SD, (size, 1)) * rng.lognormal(0, _TINT_SD, (size, 3))
    gain = torch.tensor(np.tile(light, stack) / 255, dtype=torch.float32, device=device)
    pictures = frames.permute(0, 2, 3, 1, 4).flatten(3).permute(0, 3, 1, 2).float()
    pictures = pictures.mul_(gain[..., None, None]).clamp_(0, 1)
    if show_previous:
        pictures = with_action_shown(pictures, previous)
    return Batch(pictures, controls, gaze, *staged)
