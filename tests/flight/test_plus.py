from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from benchmarks.atari import GAP, split_by_time
from gaze_kedro.flight.learning.batches import batches
from gaze_kedro.flight.learning.networks.plus import BcPlus
from gaze_kedro.flight.learning.recolouring import Recolouring, colour_cells, target_colours
from gaze_kedro.flight.learning.training import train_policy
from gaze_kedro.flight.options import TrainingOptions

OPTIONS = TrainingOptions(input_size=56, steps=4, batch_size=8)


class Scripted(BcPlus):
    """Turns at 0.5. When advancing it is torn between two sides, and leans left."""

    def _heads(self, frames):
        def bell(centre):
            return (-(((self.levels - centre) / 0.03) ** 2)).exp()

        modes = torch.stack([bell(0.5), 0.55 * bell(-0.3) + 0.45 * bell(0.3)])
        logits = (modes + 1e-9).log()[None, :, None].expand(len(frames), 2, 4, -1)
        return frames, torch.where(frames > 0, 9.0, -9.0), logits


def test_it_picks_a_side_and_outlasts_a_short_occlusion_but_not_a_long_one():
    network, memory, rolls = Scripted(OPTIONS), torch.zeros(1, 1), []
    for in_view in [0] * 2 + [1] * 10 + [0] * 22:
        controls, _, memory = network.act(torch.tensor([[in_view]]), memory)
        rolls.append(controls[0, 0].item())
    assert rolls == pytest.approx([0.5] * 2 + [-0.3] * 29 + [0.5] * 3, abs=0.02)


def test_gaze_singles_out_the_trucks_colour_and_repainting_keeps_it(data):
    target, frames = target_colours(data), data.frames(np.arange(0, len(data.labels), 5))
    kept = target[colour_cells(frames)] == 1
    red, green, blue = frames[kept].mean(axis=0)
    assert red > green > 4 * blue
    assert 0 < kept.mean() < 0.03
    for use_gaze in (True, False):
        changed = Recolouring(data, use_gaze, np.random.default_rng(0)).repaint(frames) != frames
        assert changed[~kept].mean() > 0.5
        assert changed[kept].any() != use_gaze


def test_bc_plus_owes_nothing_to_gaze(data, encoder):
    blind = replace(data, labels=data.labels.assign(gaze_x=np.nan, gaze_y=np.nan))
    first, second = (train_policy("bc_plus", each, encoder, OPTIONS, 0) for each in (data, blind))
    assert first.weights == second.weights


def test_a_gaze_trail_stays_within_its_flight(data):
    marked = replace(data, labels=data.labels.assign(gaze_y=data.labels["flight"]))
    heights = next(batches(marked, "gabril", 1, 400, 0, "cpu")).gaze_trail[..., 1].numpy()
    assert np.isnan(heights).any()
    assert (np.nanmin(heights, axis=1) == np.nanmax(heights, axis=1)).all()


def test_no_atari_training_frame_is_near_a_test_frame():
    frames = pd.Series(range(1, 17_000))
    train, test = (frames[mask].to_numpy() for mask in split_by_time(frames))
    assert np.abs(train[:, None] - test).min() > GAP
    assert 0.15 < len(test) / len(frames) < 0.2
