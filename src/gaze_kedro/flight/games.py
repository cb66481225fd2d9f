"""Play any Gymnasium environment with pictures. Runs in workers."""

from contextlib import closing
from typing import Any

import gymnasium
import numpy as np
import pandas as pd
from gymnasium import spaces

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.seeds import derive_seed
from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.episodes import Episode, run_together
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import GameSpec

RANDOM = "(random play)"


def make_game(game: GameSpec) -> gymnasium.Env[Any, Any]:
    try:
        environment = gymnasium.make(game.id, max_episode_steps=game.most_steps, **game.settings)
    except (gymnasium.error.Error, ImportError, TypeError) as error:
        raise InputError(
            f"The catalog entry simulator cannot make {game.id}: {error} Atari games need the "
            "atari extra: pip install ale-py"
        ) from error
    seen = environment.observation_space
    if seen.dtype == np.uint8 and (seen.shape or ())[2:] == (3,):
        return environment
    if environment.render_mode != "rgb_array":
        raise InputError(
            f"{game.id} shows no pictures. Give it the setting render_mode: rgb_array."
        )
    return gymnasium.wrappers.AddRenderObservation(environment)


def actions_of(game: GameSpec) -> Actions:
    with closing(make_game(game)) as environment:
        return _offered(environment)


def _offered(environment: gymnasium.Env[Any, Any]) -> Actions:
    """Discrete actions go by their meanings where the game gives those, or else by number."""
    space = environment.action_space
    if isinstance(space, spaces.Discrete):
        meanings = getattr(environment.unwrapped, "get_action_meanings", None)
        names = meanings() if meanings else space.start + np.arange(space.n)
        return Actions(names=tuple(str(name).upper() for name in names), discrete=True)
    if not isinstance(space, spaces.Box) or len(space.shape) != 1:
        raise InputError(
            f"The game's actions are {space}, and a policy gives a choice or a vector."
        )
    return Actions(names=tuple(map(str, range(space.shape[0]))))


class _Game(Episode):
    """A choice is drawn by its probability: always taking the likeliest gets stuck at a wall."""

    def __init__(self, game: GameSpec, actions: Actions | None, seed: int) -> None:
        """Without `actions`, it plays at random."""
        super().__init__(environment := make_game(game), seed)
        self._space, self._actions, self._offered = (
            environment.action_space,
            actions,
            _offered(environment),
        )
        self._space.seed(seed)

    def step(self, action: Any) -> None:
        space: Any = self._space
        if self._actions is None:
            action = space.sample()
        elif self._actions.discrete:
            chances = np.zeros(space.n)
            chances[list(map(self._offered.names.index, self._actions.names))] = action
            action = space.start + space.np_random.choice(space.n, p=chances / chances.sum())
        else:
            action = np.clip(action, space.low, space.high)
        super().step(action)


def play(policy: Policy, game: GameSpec, count: int) -> pd.DataFrame:
    """A row per game, the first with a `film`."""
    games = _new_games(game, policy.actions, policy.seed, count)
    film = run_together(list(games), policy.actor())
    rows = _rows(games, policy.method, game, policy.seed)
    return rows.assign(gaze=policy.gaze_source, film=[film] + [None] * (count - 1))


def play_at_random(game: GameSpec, seed: int, count: int) -> pd.DataFrame:
    games = _new_games(game, None, seed, count)
    for each in games:
        while not each.over:
            each.step(None)
    return _rows(games, RANDOM, game, seed)


def _new_games(game: GameSpec, actions: Actions | None, seed: int, count: int) -> list[_Game]:
    return [_Game(game, actions, derive_seed(seed, "game", index)) for index in range(count)]


def _rows(games: list[_Game], method: str, game: GameSpec, seed: int) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "environment": game.name, "seed": seed, "game": index}
        | {"score": each.score, "steps": len(each.infos) - 1, "cut_short": each.cut_short}
        for index, each in enumerate(games)
    )
