"""A policy for games, which decides from a window around the sprite that draws the gaze."""

from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.demonstrations.logs import GAZE
from gaze_kedro.flight.learning.batches import Augmentation, Batch, Draft
from gaze_kedro.flight.learning.colours import CELL_COLOURS, Palettes, shares_near, shares_of_view
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.networks.base import (
    Losses,
    Network,
    Output,
    convolution,
    two_layers,
)
from gaze_kedro.flight.options import TrainingOptions

_CHANNELS = 32
# A share of the frame's width, and of the view: rarer colours are the blurred edges of others.
_GAZE_REACH, _RAREST = 0.07, 1e-4
_SAME_COLOUR, _SPRITE_PIXELS = 12 / 255, 5
# Colours that fill less of the view than this are taken for sprites, and keep their paint.
_SPRITE_SHARES = (1e-3, 3e-3)
# A way to turn the picture over, and the words that it swaps.
_FLIPS = {3: ("LEFT", "RIGHT"), 2: ("UP", "DOWN")}


class Spotlight(Network):
    """The sprite is the colour that lies near the gaze most often, for its share of the view.

    `window` is a share of the frame's width. With `flips`, frames are turned over, and actions
    named for directions are swapped to match. A `temperature` below 1 makes it more decided.
    """

    learns_from_gaze = True
    sprite: torch.Tensor

    def __init__(
        self,
        options: TrainingOptions,
        actions: Actions,
        window: float = 0.36,
        flips: bool = False,
        repaint: float = 0.8,
        temperature: float = 1,
    ) -> None:
        super().__init__(options, actions)
        self._swaps = {axis: _swapped(actions, *_FLIPS[axis]) for axis in _FLIPS if flips}
        self._repaint, self._temperature = repaint, temperature
        self._side = 8 * max(round(window * options.input_size / 8), 1)
        self.register_buffer("sprite", torch.zeros(3, 1, 1))
        self.decide = nn.Sequential(
            convolution(3 * options.stack, _CHANNELS, 4, 2, 1),
            convolution(_CHANNELS, _CHANNELS, 3, 1, 1),
            convolution(_CHANNELS, 2 * _CHANNELS, 4, 2, 1),
            convolution(2 * _CHANNELS, 2 * _CHANNELS, 4, 2, 1),
            nn.Flatten(),
            two_layers(2 * _CHANNELS * (self._side // 8) ** 2, len(actions.names)),
        )

    def forward(self, frames: torch.Tensor) -> Output:
        windows, place = self._windows(frames)
        return self.decide(windows) / self._temperature, (place + 0.5) / frames.shape[2]

    def losses(self, batch: Batch) -> Losses:
        """The augmentation has cut the windows out, while the sprite still had its own colour."""
        return {"control": self.control_loss(self.decide(batch.frames), batch)}

    def augmentation(self, data: TrainingSet, rng: np.random.Generator) -> Augmentation:
        in_view, watched = shares_of_view(data), data.labels[GAZE].dropna()
        near = shares_near(data, watched.index.to_numpy(), watched.to_numpy(), _GAZE_REACH)
        colour = CELL_COLOURS[np.argmax(near / (in_view + _RAREST))]
        self.sprite.copy_(torch.tensor(colour / 255)[:, None, None])
        rare = np.interp(in_view, _SPRITE_SHARES, (1, 0))
        return partial(self._vary, palettes=Palettes(rare, self._repaint, rng), rng=rng)

    def _windows(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Around the sprite of each stack's last frame, and that place as x and y."""
        size, reach = frames.shape[2], self._side // 2
        paint = (frames[:, -3:] - self.sprite.to(frames)).abs().amax(
            dim=1, keepdim=True
        ) < _SAME_COLOUR
        amount = paint.float()
        for _ in range(2):
            amount = functional.avg_pool2d(amount, _SPRITE_PIXELS, 1, _SPRITE_PIXELS // 2)
        # Rounded, so that a tie falls the same way in every runtime.
        best = (amount.flatten(1) * _SPRITE_PIXELS**4).round().argmax(dim=1, keepdim=True)
        x, y, steps = best % size, best // size, torch.arange(self._side)
        pixels = (y + steps)[:, :, None] * (size + 2 * reach) + (x + steps)[:, None]
        padded = functional.pad(frames, [reach] * 4).flatten(2)
        windows = padded.gather(2, pixels.flatten(1)[:, None].expand(-1, frames.shape[1], -1))
        return windows.unflatten(2, (self._side, self._side)), torch.cat([x, y], dim=1)

    def _vary(self, draft: Draft, palettes: Palettes, rng: np.random.Generator) -> None:
        for axis, swap in self._swaps.items():
            chosen = np.flatnonzero(rng.random(len(draft.frames)) < 0.5)
            draft.frames[chosen] = np.flip(draft.frames[chosen], axis)
            draft.controls[chosen] = draft.controls[chosen][:, swap]
        frames = torch.from_numpy(draft.frames).permute(0, 1, 4, 2, 3).flatten(1, 2) / 255
        windows = self._windows(frames)[0].unflatten(1, (-1, 3)).permute(0, 1, 3, 4, 2)
        draft.frames = palettes.repaint((255 * windows).round().byte().numpy())


def _swapped(actions: Actions, first: str, second: str) -> list[int]:
    """Each action's opposite. One that was never taken has none, and stands for itself."""
    names = [name.upper() for name in actions.names]
    if not actions.discrete or not any(first in name for name in names):
        raise TypeError(f"`flips` needs discrete actions with names such as {first}")
    opposites = [second.join(p.replace(second, first) for p in n.split(first)) for n in names]
    return [names.index(o) if o in names else own for own, o in enumerate(opposites)]
