from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import timm
import torch

from gaze_kedro.common.errors import InputError
from gaze_kedro.datasets import PoliciesDataset
from gaze_kedro.flight.actions import STICKS
from gaze_kedro.flight.learning.acting import Actor, build_network
from gaze_kedro.flight.learning.batches import Batch, Draft, mirror_at_random
from gaze_kedro.flight.learning.encoder import Encoder, fetch_encoder
from gaze_kedro.flight.learning.export import export_policy
from gaze_kedro.flight.learning.exported import one_thread_session
from gaze_kedro.flight.learning.gaze_sources import with_gaze
from gaze_kedro.flight.options import GazeOptions
from gaze_kedro.flight.results import summarise_flights
from gaze_kedro.flight.rules import PITCH, YAW
from gaze_kedro.flight.simulator import ForestSimulator
from tests.flight.support import OPTIONS, batches_of, method, train

GAZE = ["gaze_x", "gaze_y"]


def test_augmentation_does_not_cancel_the_search_turn(data):
    controls = torch.cat([batch.controls for batch in batches_of(data, 32, 40)])
    searching = (controls[:, PITCH] < 0.11) & (controls[:, YAW].abs() > 0.45)
    recorded = data.labels.query("pitch < 0.11 and abs(yaw) > 0.45")["yaw"].mean()
    assert searching.float().mean() > 0.1
    assert controls[searching, YAW].mean() == pytest.approx(recorded, abs=0.03)
    assert recorded > 0.4


def test_mirroring_flips_the_frame_roll_yaw_and_gaze_together():
    frames = np.tile(np.arange(2, dtype=np.uint8)[:, None], (50, 1, 2, 1, 3))
    controls, gaze = np.tile([0.2, 0.5, 0.1, 0.3], (50, 1)), np.tile([0.25, 0.4], (50, 1, 1))
    mirror_at_random(
        Draft(frames, controls, controls.copy(), gaze, None, None), np.random.default_rng(0)
    )
    outcomes = {
        (frame[0, 0, 0, 0], *c, *g[0]) for frame, c, g in zip(frames, controls, gaze, strict=True)
    }
    assert outcomes == {(0, 0.2, 0.5, 0.1, 0.3, 0.25, 0.4), (1, -0.2, 0.5, 0.1, -0.3, 0.75, 0.4)}


def test_the_source_share_and_noise_of_gaze_change_nothing_else(data):
    def changed(**options):
        labels = with_gaze(data, GazeOptions(**options), 0).labels
        assert labels.drop(columns=GAZE).equals(data.labels.drop(columns=GAZE))
        return labels

    true = data.labels["gaze_x"]
    assert changed()["gaze_x"].equals(true)
    assert abs(changed(source="shuffled")["gaze_x"].corr(true)) < 0.2
    assert changed(source="sticks").eval("gaze_x.corr(yaw)") > 0.95
    assert changed(source="none")["gaze_x"].isna().all()
    assert changed(share=0.5).dropna()["flight"].nunique() == 2
    assert (changed(noise=0.03)["gaze_x"] - true).std() == pytest.approx(0.03, rel=0.2)


def test_a_stack_stays_in_its_flight_and_the_shown_action_is_the_previous_one(data):
    everything = len(data.labels)
    frames = next(batches_of(data, everything, stack=2, stack_gap=3)).frames
    assert (frames[:, :3].flatten(1).amax(dim=1) == 0).sum() == 3 * data.flight_count

    counting = data.labels.assign(throttle=data.labels.groupby("flight").cumcount() / 1000)
    batch = next(batches_of(replace(data, labels=counting), 64, show_previous_action=True))
    shown = 2 * batch.frames[:, 0, 0, 35] - 1
    torch.testing.assert_close(shown, (batch.controls[:, 2] - 0.001).clamp(min=0))


@pytest.mark.parametrize("name", ["resnet18", "test_vit", "test_convnext"])
def test_any_kind_of_timm_encoder_gives_both_grids(name):
    maps = Encoder(OPTIONS.model_copy(update={"encoder": name}))(torch.rand(2, 3, 56, 56))
    assert [each.shape[2:] for each in maps] == [(7, 7), (4, 4)]


@pytest.mark.parametrize("name", ["gril", "bc_cgl", "agil", "gabril", "gril_plus"])
def test_missing_gaze_is_masked_out_of_the_loss(name, data):
    stage = build_network(method(name), OPTIONS, STICKS).eval().stages()[0]
    batch = replace(next(batches_of(data, 8)), gaze_trail=torch.rand(8, 3, 2))
    batch.gaze_trail[4:] = torch.nan
    known = stage.losses(Batch(*(values[:4] for values in vars(batch).values())))["gaze"]
    assert stage.losses(batch)["gaze"].item() == pytest.approx(known.item(), 1e-4)
    assert stage.losses(replace(batch, gaze_trail=batch.gaze_trail * torch.nan))["gaze"] == 0


@pytest.mark.parametrize("name", ["bc", "gril", "bc_cgl", "agil", "gabril", "gril_plus"])
def test_every_method_learns_and_acts_the_same_after_saving(name, data, encoder, tmp_path):
    policy = train(name, data, encoder)
    # Its course takes gril_plus more steps than these, and a pretrained encoder.
    quick = "search" if name == "gril_plus" else "control"
    curve = policy.losses["value"][policy.losses["loss"] == quick]
    assert curve.tail(8).mean() < 0.8 * curve.head(3).mean()
    PoliciesDataset(str(tmp_path / "policies.json")).save([policy])
    [loaded] = PoliciesDataset(str(tmp_path / "policies.json")).load()
    assert safetensors.torch.load_file(tmp_path / "seed_0.safetensors")

    frames = np.random.default_rng(0).integers(256, size=(3, 224, 224, 3), dtype=np.uint8)
    controls, gaze, _ = Actor(loaded)(frames)
    np.testing.assert_array_equal(controls, Actor(policy)(frames)[0])
    assert controls.shape == (3, 4)
    assert gaze is None if name == "bc" else gaze.shape == (3, 2)


def test_one_seed_gives_one_policy(data, encoder):
    first, again, other = (train("gril", data, encoder, s, steps=4).weights for s in (0, 0, 1))
    assert first == again != other
    assert np.nextafter(0, 1) > 0, "training must leave subnormal numbers on"


def test_training_starts_from_the_given_encoder(data, encoder):
    trained = safetensors.torch.load(
        train("agil", data, encoder, steps=4, learning_rate=1e-12).weights
    )
    stem = safetensors.torch.load(encoder)["network.conv_stem.weight"]
    stems = [value for name, value in trained.items() if name.endswith("conv_stem.weight")]
    assert len(stems) == 3
    assert all(torch.allclose(value, stem) for value in stems)


def test_a_failed_download_stops_the_run(monkeypatch):
    def offline(*arguments, **keywords):
        raise ConnectionError("no route to host")

    monkeypatch.setattr(timm.models._builder, "load_state_dict_from_hf", offline)
    with pytest.raises(InputError, match=r"could not be loaded from Hugging Face.*no route"):
        fetch_encoder(OPTIONS, None)


def test_errors_are_over_starts_and_differences_are_paired():
    completed = {"bc": [0, 1, 3], "gril": [1, 2, 4]}
    flights = pd.DataFrame(
        {"method": method, "scene": "seen", "task": "moving", "seed": 0, "start": start}
        | {"outcome": "completed" if rollout < count else "collision", "seconds": 10.0 + rollout}
        for method, counts in completed.items()
        for start, count in enumerate(counts)
        for rollout in range(4)
    )
    gril = summarise_flights(flights.assign(family="seen"), "bc").set_index("method").loc["gril"]
    assert gril["completed"] == pytest.approx(7 / 12)
    assert gril["completed_se"] == pytest.approx(np.std([0.25, 0.5, 1], ddof=1) / 3**0.5)
    assert (gril["gain"], gril["gain_se"]) == (0.25, 0)
    assert np.isnan(gril["gain_low"])
    assert gril["seconds_to_truck"] == pytest.approx(np.mean([10, 10.5, 11.5]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["agil", "gril_plus"])
def test_an_exported_policy_agrees_with_pytorch_and_has_no_gaze_head(name, data, encoder):
    policy = train(name, data, encoder, steps=8)
    model, simulator = export_policy(policy), ForestSimulator()
    frames = np.stack([simulator.reset(seed=seed)[0] for seed in range(5)])
    memory = {"memory": blank + 0.2} if (blank := Actor(policy).blank_memory(5)).size else {}
    controls, *remembered = one_thread_session(model).run(None, {"frames": frames} | memory)
    action = Actor(policy)(frames, *memory.values())
    np.testing.assert_allclose(controls, action.controls, atol=1e-4)
    np.testing.assert_allclose(np.ravel(remembered), action.memory.ravel(), atol=1e-3)
    assert np.hstack([controls, *remembered]).std(axis=0).max() > 1e-5
    assert b"gaze_head" not in model
    assert b"site-packages" not in model


def two_methods(rng, seeds, advantage=0.0):
    flights = pd.MultiIndex.from_product(
        [["bc", "gril"], range(seeds), range(10), range(5)],
        names=["method", "seed", "start", "rollout"],
    ).to_frame(index=False)
    gril = (flights["method"] == "gril").to_numpy(int)
    skill = rng.normal(0, 0.15, (2, seeds))[gril, flights["seed"]] + advantage * gril
    completed = rng.random(len(flights)) < 0.4 + skill + rng.normal(0, 0.1, 10)[flights["start"]]
    outcome = np.where(completed, "completed", "collision")
    flights = flights.assign(outcome=outcome, scene="seen", task="moving", seconds=9.0)
    return summarise_flights(flights.assign(family="seen"), "bc").set_index("method").loc["gril"]


@pytest.mark.parametrize("seeds", [2, 3, 8])
def test_identical_methods_seldom_differ_however_much_their_seeds_do(seeds):
    rng = np.random.default_rng(0)
    gains = [two_methods(rng, seeds) for _ in range(100)]
    assert sum(row["gain_low"] > 0 or row["gain_high"] < 0 for row in gains) <= 8
    assert two_methods(rng, 8, advantage=0.4)["gain_low"] > 0
