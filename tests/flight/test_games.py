"""Discrete actions, from a simulated player of the real Ms. Pac-Man."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.demonstrations.holding_out import with_roles
from gaze_kedro.flight.demonstrations.logs import read_logs
from gaze_kedro.flight.games import make_game
from gaze_kedro.flight.learning.acting import Actor
from gaze_kedro.flight.learning.frames import pack_frames
from gaze_kedro.flight.options import GameSpec
from tests.flight.support import train

PAC_MAN, HER_COLOUR = GameSpec(id="ale_py:ALE/MsPacman-v5"), (210, 164, 74)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Two games at random, with the gaze on her."""
    root = tmp_path_factory.mktemp("played")
    for seed in range(2):
        (root / f"game_{seed}/rgb").mkdir(parents=True)
        game, rows = make_game(PAC_MAN), []
        game.reset(seed=seed)
        for step, action in enumerate(np.random.default_rng(seed).integers(1, 5, 20).repeat(8)):
            frame = game.step(action)[0]
            Image.fromarray(frame).save(root / f"game_{seed}/rgb/rgb_{step}.png")
            y, x = np.argwhere((frame == HER_COLOUR).all(axis=2)).mean(axis=0) / frame.shape[:2]
            rows.append((f"rgb_{step}.png", game.unwrapped.get_action_meanings()[action], x, y))
        log = pd.DataFrame(rows, columns=["rgb_addr", "action", "gaze_x", "gaze_y"])
        log.to_csv(root / f"game_{seed}/log.csv", index=False)
    return root


def test_spotlight_follows_the_sprite_that_draws_the_gaze(played, encoder, tmp_path):
    data = pack_frames(read_logs(played), 112, tmp_path)
    policy = train("spotlight", data, encoder, steps=4, input_size=112)
    chances, places, _ = Actor(policy)(list(data.frames(np.arange(0, 320, 16))))
    np.testing.assert_allclose(places, data.labels[["gaze_x", "gaze_y"]][::16], atol=0.03)
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)


def test_it_plays_beside_random_play_and_is_never_flown(project, played, encoder_file):
    gril = {
        "encoder_weights": encoder_file,
        "methods": ["spotlight"],
        "seeds": 1,
        "games": 2,
        "demonstrations": {"path": str(played)},
        "training": {"input_size": 56, "steps": 6, "batch_size": 8},
    }
    with pytest.raises(InputError, match="Nothing was trained"):
        project.run("gril", gril=gril)
    project.write("conf/local/catalog.yml", "simulator: {most_steps: 120}")
    project.run("gril", env="atari", gril=gril, compute={"workers": 1})
    games = project.table("games.csv")
    assert games.groupby("method").size().to_dict() == {"(random play)": 2, "spotlight": 2}
    assert games["cut_short"].all()
    assert project.table("held_out_errors.csv")["frames"].tolist() == [160, 160]

    project.write("conf/local/catalog.yml", "")
    for file in ("policies.json", "policy.onnx"):
        with pytest.raises(InputError, match="It was not flown"):
            project.run("fly", fly={"policy": str(project.versions(file)[0])})


def test_no_training_frame_of_a_lone_recording_is_near_a_test_frame():
    roles = with_roles(pd.DataFrame({"flight": ["only"] * 1000}), 0.1)["role"]
    assert roles.value_counts().to_dict() == pytest.approx(
        {"train": 880, "test": 100, "unused": 20}, abs=1
    )
    assert roles[:879].eq("train").all()


def test_the_real_trials_are_read_with_their_gaze(shared_data):
    rows = read_logs(shared_data / "atari_head")
    assert rows["flight"].nunique() == 2
    assert rows["action"].value_counts().index[0] == "LEFT"
    assert rows["gaze_x"].between(0, 1).mean() > 0.9


def test_actions_have_no_letter_case_and_a_log_needs_rows(recording):
    log = pd.read_csv(recording / "log.csv")[["rgb_addr"]].assign(action="LEFT")
    log.loc[0, "action"] = "left"
    log.to_csv(recording / "log.csv", index=False)
    assert set(read_logs(recording)["action"]) == {"LEFT"}
    log.head(0).to_csv(recording / "log.csv", index=False)
    with pytest.raises(InputError, match="has a header and no rows"):
        read_logs(recording)
