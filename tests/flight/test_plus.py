from dataclasses import replace

import numpy as np
import pytest
import torch

from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.learning.colours import (
    Palettes,
    colour_cells,
    shares_of_view,
    target_colours,
)
from gaze_kedro.flight.learning.networks.plus import Plus, View
from gaze_kedro.flight.rules import FIELD_OF_VIEW
from tests.flight.support import OPTIONS, batches_of, method, train


class Scripted(Plus):
    """A trunk stands dead ahead, with a little more room on its left. So may the target."""

    room_at_the_edges = 0

    def view(self, certainty):
        ahead = (self.bearings.abs() < 0.2)[None]
        target = torch.where(ahead, (certainty / ahead.sum() / (1 - certainty)).log(), -30.0)
        clearance = -20.0 * ahead - 1.0 * (self.bearings > 0)
        clearance += self.room_at_the_edges * (self.bearings.abs() > 0.9)
        return View(target, clearance, 0 * clearance, torch.zeros(1, 1), torch.zeros(1, 1, 7, 7))

    def fly(self, certainties):
        """Whether it follows the target, and its course, at each frame."""
        self.search_turn.data[:] = 0.05
        memory, following, courses = torch.zeros(1, self.memory_size), [], []
        for certainty in certainties:
            controls, _, memory = self.act(torch.tensor([[max(certainty, 1e-9)]]), memory)
            roll, pitch, _, yaw = controls[0].tolist()
            following.append(yaw != pytest.approx(0.9))
            courses.append(np.arctan2(roll, pitch))
        return following, np.array(courses)


def test_it_picks_a_side_and_outlasts_a_short_occlusion_but_not_a_long_one():
    following, courses = Scripted(OPTIONS, STICKS).fly([0] * 2 + [0.999] * 10 + [0] * 30)
    assert following == [False] * 2 + [True] * 34 + [False] * 6
    assert (courses < -0.2).all()


def test_a_faint_target_is_taken_up_after_a_search_and_kept_while_it_nears():
    nearing = np.linspace(0.35, 0.9, 120).tolist()
    following, _ = Scripted(OPTIONS, STICKS).fly([0.35] + [0] * 60 + nearing)
    assert following == [False] * 61 + [True] * 120


def test_it_gives_up_a_lookalike_that_stays_faint():
    following, _ = Scripted(OPTIONS, STICKS).fly([0] * 60 + [0.3] * 150)
    assert following[60]
    assert not all(following[60:])


def test_it_does_not_sidestep_where_the_camera_cannot_see():
    network = Scripted(OPTIONS, STICKS)
    network.room_at_the_edges = 12
    assert (np.abs(network.fly([0.999] * 10)[1]) < FIELD_OF_VIEW / 2).all()


def test_the_sticks_single_out_the_trucks_colour_and_repainting_keeps_it(data):
    blind = replace(data, labels=data.labels.assign(gaze_x=np.nan, gaze_y=np.nan))
    target = target_colours(blind, shares_of_view(blind))
    frames = data.frames(np.arange(0, len(data.labels), 5))
    kept = target[colour_cells(frames)] == 1
    red, green, blue = frames[kept].mean(axis=0)
    assert red > green > 4 * blue
    assert 0 < kept.mean() < 0.03
    changed = (
        Palettes(target, 0.8, np.random.default_rng(0)).repaint(frames[:, None])[:, 0] != frames
    )
    assert changed[~kept].mean() > 0.5
    assert not changed[kept].any()


def test_bc_plus_is_gril_plus_without_its_gaze_and_nothing_else(data, encoder):
    blind = replace(data, labels=data.labels.assign(gaze_x=np.nan, gaze_y=np.nan))
    assert method("bc_plus").settings == method("gril_plus").settings
    without, lost, used = (
        train(*given, encoder, steps=4).weights
        for given in (("bc_plus", data), ("gril_plus", blind), ("gril_plus", data))
    )
    assert without == lost != used


def test_a_gaze_trail_stays_within_its_flight(data):
    marked = replace(data, labels=data.labels.assign(gaze_y=data.labels["flight"]))
    heights = next(batches_of(marked, 400)).gaze_trail[..., 1].numpy()
    assert np.isnan(heights).any()
    assert (np.nanmin(heights, axis=1) == np.nanmax(heights, axis=1)).all()
