"""`gril_plus` and `bc_plus`: find the target's bearing, then take the clearest course near it.

Both are judged direction by direction with the same weights, so that what one flight shows of a
trunk on the left holds for a trunk anywhere.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gaze_kedro.flight import rules
from gaze_kedro.flight.actions import STICKS, Actions
from gaze_kedro.flight.learning.batches import Augmentation, Batch, is_following
from gaze_kedro.flight.learning.encoder import Encoder
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.learning.networks.base import Losses, Network, Step, convolution
from gaze_kedro.flight.learning.networks.gaze_maps import divergence, peak
from gaze_kedro.flight.learning.scenery import Scenery
from gaze_kedro.flight.options import TrainingOptions

_CHANNELS, _HUES, _DIRECTIONS_A_COLUMN, _NEVER = 32, 8, 4, -30.0
_LABEL_SD, _TARGET_SD, _SHARPNESS = 0.035, 0.05, 4
# Each sighting buys fifteen more frames of following, up to two and a half seconds.
_FRAMES_BOUGHT, _PATIENCE = 15, 25
# The longer it has searched, the fainter a sighting will do. A full turn takes about 40 frames.
_SEARCH_HALF_LIFE, _LONGEST_SEARCH = 25, 55
# Each frame of following forgives this much search, so that a faint target is kept while it nears.
_FORGIVEN = 0.5
_TRACKING_SD, _TRACKING_BONUS = 0.15, 1.0
# Courses beyond this bearing skirt the edge of the view, and cost this much a radian.
_SAFE_BEARING, _BLIND_COST = 0.6, 40
# The share of a bearing that a step of turning toward it leaves.
_BEARING_LEFT = float(1 - rules.YAW_PER_RADIAN * rules.FULL_TURN * rules.STEP_SECONDS)
_HEIGHT_HOLD, _HEIGHT_MEMORY = 0.075, 0.99
# Adam moves a weight by about the learning rate a step, which is too slow for these few.
_QUICKLY = 10


class View(NamedTuple):
    """`target`, `clearance` and `slowing` have a column per direction."""

    target: torch.Tensor
    clearance: torch.Tensor
    slowing: torch.Tensor
    throttle: torch.Tensor
    gaze: torch.Tensor


class Chase(NamedTuple):
    """Frames of following left, the target's bearing, and frames of search not yet forgiven."""

    patience: torch.Tensor
    bearing: torch.Tensor
    searched: torch.Tensor


class Plus(Network):
    """The memory holds a `Chase`, its own descent, and each direction's clearance."""

    bearings: torch.Tensor

    def __init__(
        self,
        options: TrainingOptions,
        actions: Actions,
        gaze_weight: float = 0.5,
        caution: float = 1.0,
        smoothing: float = 0.4,
        sighting: float = 0.85,
        haste: float = 1.2,
        search_haste: float = 1.8,
        commitment: float = 5,
        braking: float = 1,
        scenery: dict[str, float] | None = None,
    ) -> None:
        if actions != STICKS:
            raise TypeError(f"it steers a drone, and these actions are {actions}")
        super().__init__(options, actions)
        self.loss_weights = {"control": 1, "dodging": 2, "target": 1, "search": 1, "speed": 30}
        self.loss_weights["gaze"] = gaze_weight
        self._caution, self._smoothing, self._sighting = caution, smoothing, sighting
        self._commitment, self._braking = commitment, braking
        self._haste, self._search_haste = haste, search_haste
        self._scenery = Scenery(**scenery or {})

        self.encoder = Encoder(options)
        side, wide = self.encoder.sides[0], 2 * _CHANNELS
        self._margin = side // 4
        self.mix = convolution(sum(self.encoder.channels), _CHANNELS, 3, 1, 1)
        self.gaze_head = nn.Conv2d(_CHANNELS, 1, 1)
        last = nn.Conv2d(_CHANNELS, _DIRECTIONS_A_COLUMN, 1)
        nn.init.constant_(last.bias, -6)  # type: ignore[arg-type]
        self.target_head = nn.Sequential(convolution(_CHANNELS, _CHANNELS, 3, 1, 1), last)
        self.paint = nn.Sequential(
            nn.AvgPool2d(2), convolution(3, _HUES, 1), nn.Conv2d(_HUES, 1, 1), nn.MaxPool2d(8, 4, 2)
        )
        self.columns = nn.Sequential(
            convolution(_CHANNELS, wide, (side, 3), 1, (0, 1 + self._margin)),
            convolution(wide, wide, (1, 5), 1, (0, 2)),
            convolution(wide, wide, (1, 5), 1, (0, 2)),
        )
        self.course_head = nn.Conv2d(wide, 2 * _DIRECTIONS_A_COLUMN, 1)
        self.throttle_head = nn.Linear(wide, 1)
        nn.init.zeros_(self.throttle_head.weight)

        count = _DIRECTIONS_A_COLUMN * (side + 2 * self._margin)
        across = (torch.arange(count) + 0.5 - count / 2) * 2 / (_DIRECTIONS_A_COLUMN * side)
        self.register_buffer("bearings", across.atan())
        self.search_turn = nn.Parameter(torch.zeros(1))
        # Logarithms: the pull toward the target, cruising speed, its loss in turns, search speed.
        self.habits = nn.Parameter(torch.tensor([10, 0.5, 1, 0.1]).log() / _QUICKLY)
        self.memory_size = 4 + count

    def augmentation(self, data: TrainingSet, rng: np.random.Generator) -> Augmentation:
        return self._scenery.painter(data, rng)

    def view(self, frames: torch.Tensor) -> View:
        features = self.mix(self.encoder.stacked(frames))
        beyond = _DIRECTIONS_A_COLUMN * self._margin
        # A place needs both the target's shape and its paint, so strange shapes do not pass.
        painted = functional.logsigmoid(_QUICKLY * self.paint(frames[:, -3:]))
        target = _by_direction((self.target_head(features) + painted).logsumexp(dim=2))
        columns = self.columns(features)
        clearance, slowing = map(_by_direction, self.course_head(columns)[:, :, 0].chunk(2, dim=1))
        return View(
            functional.pad(target, (beyond, beyond), value=_NEVER),
            clearance,
            slowing,
            self.throttle_head(columns.mean(dim=(2, 3))) / _QUICKLY,
            self.gaze_head(features),
        )

    def losses(self, batch: Batch) -> Losses:
        view, (roll, pitch, throttle, yaw) = self.view(batch.frames), batch.controls.split(1, dim=1)
        speed, bearing = torch.hypot(roll, pitch), yaw / rules.YAW_PER_RADIAN
        following = is_following(batch.controls)[:, None]
        seen = batch.target[:, None].isfinite()
        where = self._bell((2 * batch.target[:, None].nan_to_num() - 1).atan(), _TARGET_SD)
        found, none = _with_none(view.target)
        courses = self._courses(view.clearance, bearing * following).log_softmax(dim=1)
        course, (left, right) = torch.atan2(roll, pitch), batch.barred.split(1, dim=1)
        wanted, copied = self._bell(course), following & ~((left < course) & (course < right))
        # The pilot never saw an added obstacle, so any course that misses it will do.
        clear = courses.masked_fill((left < self.bearings) & (self.bearings < right), 10 * _NEVER)
        misses = functional.kl_div(courses, wanted, reduction="none").sum(dim=1, keepdim=True)
        speeds = self._speed(view, bearing, following)
        return {
            "control": (misses * copied).sum() / copied.sum().clamp(min=1),
            "dodging": -clear.logsumexp(dim=1).mean(),
            "target": -torch.where(seen, (where * found).sum(dim=1, keepdim=True), none).mean(),
            # The median, since a mean of searches to the left and to the right would be no turn.
            "search": ((_QUICKLY * self.search_turn - yaw).abs() * ~following).mean(),
            "speed": ((speeds - speed).square() + (view.throttle - throttle).square()).mean(),
            "gaze": divergence(view.gaze, batch.gaze),
        }

    def act(self, frames: torch.Tensor, memory: torch.Tensor) -> Step:
        view = self.view(frames)
        *before, descent, clearance = memory.split([1, 1, 1, 1, len(self.bearings)], dim=1)
        chase = self._track(view.target, Chase(*before))
        following, bearing = chase.patience > 0, chase.bearing
        # A target that drives off is soon lost, so it searches with a faster and tighter turn.
        search = self._search_haste * _QUICKLY * self.search_turn
        haste = torch.where(following, self._haste, 1 / self._search_haste)
        clearance = torch.lerp(view.clearance, clearance, self._smoothing)
        blind = _BLIND_COST * (self.bearings.abs() - _SAFE_BEARING).clamp(min=0)
        courses = self._courses(self._caution * clearance - blind, bearing * following)
        course = self._likeliest(courses)
        # It slows for a swerve, and leans toward the side that it chose: dithering hits the trunk.
        swerve = (course - bearing * following).square()
        speed = haste * self._speed(view, bearing, following) / (1 + self._braking * swerve)
        clearance = clearance - self._commitment * (self.bearings - course).square()
        # Strange scenery misleads it about its height, so it also undoes its own descents.
        throttle = view.throttle - _HEIGHT_HOLD * descent
        yaw = torch.where(following, rules.YAW_PER_RADIAN * bearing, search)
        controls = torch.cat([speed * course.sin(), speed * course.cos(), throttle, yaw], dim=1)
        memory = torch.cat([*chase, _HEIGHT_MEMORY * descent + throttle, clearance], dim=1)
        return controls, peak(view.gaze), memory

    def _track(self, target: torch.Tensor, chase: Chase) -> Chase:
        """A truck behind a trunk starts no new search."""
        expected, following = _BEARING_LEFT * chase.bearing, chase.patience > 0
        near = (-(((self.bearings - expected) / _TRACKING_SD) ** 2) / 2).exp() * following
        found, none = _with_none(target + _TRACKING_BONUS * near)
        seen = 1 - none.exp() > self._sighting * 0.5 ** (chase.searched / _SEARCH_HALF_LIFE)
        return Chase(
            (chase.patience + torch.where(seen, _FRAMES_BOUGHT, -1.0)).clamp(0, _PATIENCE),
            torch.where(seen, self._likeliest(found), expected),
            (chase.searched + torch.where(following, -_FORGIVEN, 1.0)).clamp(0, _LONGEST_SEARCH),
        )

    def _courses(self, clearance: torch.Tensor, bearing: torch.Tensor) -> torch.Tensor:
        return clearance - (_QUICKLY * self.habits[0]).exp() * (self.bearings - bearing).square()

    def _speed(self, view: View, bearing: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        _, cruise, loss_in_turns, searching = (_QUICKLY * self.habits).exp().unbind()
        slowing = (self._bell(bearing) * view.slowing).sum(dim=1, keepdim=True).sigmoid()
        speed = cruise * (-loss_in_turns * bearing.square()).exp() * (1 - slowing / 2)
        return torch.where(following, speed, searching)

    def _bell(self, bearing: torch.Tensor, sd: float = _LABEL_SD) -> torch.Tensor:
        # The floor keeps products clear of subnormal numbers, which are very slow.
        return (-((self.bearings - bearing) / sd).square() / 2).clamp(min=_NEVER).softmax(dim=1)

    def _likeliest(self, logits: torch.Tensor) -> torch.Tensor:
        """The mean near the best direction only: a mean of left and right would hit the trunk."""
        best = self.bearings[logits.argmax(dim=1, keepdim=True)]
        near = logits - ((self.bearings - best) / (_SHARPNESS * _LABEL_SD)) ** 4
        return near.softmax(dim=1) @ self.bearings[:, None]


def _by_direction(columns: torch.Tensor) -> torch.Tensor:
    return columns.transpose(1, 2).flatten(1)


def _with_none(target: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The log probability of the target in each direction, and in none."""
    logs = functional.pad(target, (0, 1)).log_softmax(dim=1)
    return logs[:, :-1], logs[:, -1:]
