"""Run a policy in several Gymnasium environments at once, and film the first."""

import io
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

_AT_ONCE = 16
_FILM_EVERY, _FILM_STEPS, _FILM_FRAME_MS = 3, 240, 150


class Episode:
    def __init__(self, environment: Any, seed: int, options: dict[str, Any] | None = None) -> None:
        self._environment, self.over, self.score = environment, False, 0.0
        self.frame, info = environment.reset(seed=seed, options=options)
        self.infos = [info]

    def step(self, action: Any) -> None:
        self.frame, reward, ended, self.cut_short, info = self._environment.step(action)
        self.infos.append(info)
        self.score += float(reward)
        self.over = ended or self.cut_short
        if self.over:
            self._environment.close()


def run_together(episodes: list[Episode], actor: Any) -> bytes:
    """The network sees their frames as one batch. Returns the film, as WebP."""
    memory, film = actor.blank_memory(len(episodes)), []
    while going := [index for index, each in enumerate(episodes) if not each.over][:_AT_ONCE]:
        controls, gaze, memory[going] = actor([episodes[i].frame for i in going], memory[going])
        if going[0] == 0 and len(episodes[0].infos) - 1 in range(0, _FILM_STEPS, _FILM_EVERY):
            film.append(_with_gaze(episodes[0].frame, None if gaze is None else gaze[0]))
        for index, action in zip(going, controls, strict=True):
            episodes[index].step(action)
    buffer, style = io.BytesIO(), {"duration": _FILM_FRAME_MS, "quality": 40, "method": 2}
    film[0].save(buffer, "WEBP", append_images=film[1:], save_all=True, **style)
    return buffer.getvalue()


def _with_gaze(frame: np.ndarray, gaze: np.ndarray | None) -> Image.Image:
    picture = Image.fromarray(frame)
    if gaze is not None:
        centre = tuple(np.clip(gaze, 0, 1) * picture.size)
        for radius, shade in ((11, "black"), (10, "white")):
            ImageDraw.Draw(picture).circle(centre, radius, outline=shade, width=2)
    return picture
