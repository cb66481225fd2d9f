"""Low-polygon shapes as arrays, with the sunlight baked into their colours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaze_kedro.flight.world import scenes
from gaze_kedro.flight.world.recipes import Colour, Look
from gaze_kedro.flight.world.scenes import Scene

TRUCK_YELLOW = (1.0, 0.80, 0.05)
_AUTUMN = (0.9, 0.78, 0.15)
_CRATE_COLOURS = ((0.75, 0.15, 0.12), (0.15, 0.3, 0.75), (0.88, 0.88, 0.9))
_DARK, _GLASS, _DIRT = (0.08, 0.08, 0.09), (0.2, 0.3, 0.4), (0.5, 0.44, 0.36)
# Profiles are (share of the radius, share of the height), from the bottom up.
_DOME = ((1, 0), (0.95, 0.55), (0.5, 0.95), (0, 1))
_PILLAR = ((1, 0), (1, 0.7), (0.8, 0.95), (0, 1))
_CAN = ((1, 0), (1, 1), (0, 1))
_STACK = (*((1 - 0.4 * (step % 2), step / 11) for step in range(11)), (0, 1))
_SPIRE = ((1.3, 0), (0, 1))


@dataclass(frozen=True)
class Mesh:
    """A grid of vertices, (rows, columns, 3), whose neighbours are joined into quads."""

    points: np.ndarray
    colours: np.ndarray
    uv: np.ndarray
    texture: str


def lathe(
    profile: np.ndarray, sides: int, colour: Colour, look: Look, texture: str, spin: float = 0
) -> Mesh:
    """Turn (radius, height) pairs around the vertical axis."""
    angle = spin + np.linspace(0, 2 * np.pi, sides + 1)
    radius, height = profile[:, :1], profile[:, 1:] + 0 * angle
    points = np.stack([radius * np.sin(angle), radius * np.cos(angle), height], axis=-1)
    shadow = 0.1 if texture == "paint" else 0.22
    sunlight = 1 - shadow + shadow * np.cos(angle - look.sun_bearing) * (radius > 0)
    around = np.broadcast_to(angle / np.pi, height.shape)
    uv = np.stack([around, height / 3], axis=-1)
    return Mesh(points, sunlight[..., None] * np.multiply(colour, look.light), uv, texture)


def box(centre: Colour, size: Colour, colour: Colour, look: Look) -> Mesh:
    outline = np.array([[0, -0.5], [0.5**0.5, -0.5], [0.5**0.5, 0.5], [0, 0.5]])
    mesh = lathe(outline, 4, colour, look, "paint", np.pi / 4)
    return replace(mesh, points=mesh.points * size + centre)


def disc(radii: np.ndarray, sides: int, colour: Colour, look: Look) -> Mesh:
    """Flat rings on the ground, textured by position."""
    mesh = lathe(np.column_stack([radii[::-1], 0 * radii]), sides, colour, look, "ground")
    colours = np.broadcast_to(np.multiply(colour, look.light), mesh.points.shape)
    return replace(mesh, colours=colours, uv=mesh.points[..., :2] / 12)


def ground(look: Look) -> Iterator[Mesh]:
    yield disc(np.array([0, 12, 24, 36, 48, 62, 90, 200, 420]), 16, look.ground, look)
    yield disc(scenes.ROAD_RADIUS + scenes.ROAD_HALF_WIDTH * np.array([-1, 1]), 36, _DIRT, look)


def truck(look: Look) -> Iterator[Mesh]:
    """Six metres long, facing north."""
    yield box((0, -0.95, 1.8), (2.4, 4.1, 2.0), TRUCK_YELLOW, look)
    yield box((0, 2.1, 1.45), (2.3, 1.8, 1.7), TRUCK_YELLOW, look)
    yield box((0, 2.3, 1.85), (2.36, 1.46, 0.55), _GLASS, look)
    yield box((0, 0, 0.65), (2.0, 5.8, 0.3), _DARK, look)
    axle = lathe(
        np.array([[0, -1.25], [0.5, -1.25], [0.5, 1.25], [0, 1.25]]), 8, _DARK, look, "paint"
    )
    for along in (-2.1, -1.0, 2.0):
        yield replace(axle, points=axle.points[..., [2, 0, 1]] + np.array([0, along, 0.5]))


def objects(scene: Scene) -> Iterator[Mesh]:
    rng = np.random.RandomState(0)
    for kind, centre, radius, height in zip(
        scene.kinds, scene.centres, scene.radii, scene.heights, strict=True
    ):
        tint = rng.uniform(0.85, 1.15)
        for mesh in _object(kind, radius, height, scene.recipe.look, rng):
            yield replace(
                mesh, points=mesh.points + np.append(centre, 0), colours=mesh.colours * tint
            )


def _object(
    kind: str, radius: float, height: float, look: Look, rng: np.random.RandomState
) -> Iterator[Mesh]:
    spin = rng.uniform(0, 2 * np.pi)
    if kind == "tree":
        base, spread = scenes.LOWEST_CROWN + rng.uniform(0, 1.5), rng.uniform(1.8, 2.8)
        yield lathe(np.array([[radius, 0], [radius, base]]), 6, look.bark, look, "bark", spin)
        crown = np.array([[0, base], [spread, base], [0, height]])
        yield lathe(crown, 5, look.leaves, look, "leaves", spin)
        return
    profile, sides, colour, texture = {
        "boulder": (_PILLAR, 7, look.rock, "ground"),
        "column": (_CAN, 4, look.rock, "paint"),
        "stack": (_STACK, 6, look.rock, "ground"),
        "spire": (_SPIRE, 5, look.leaves, "leaves"),
        "yellow_tank": (_CAN, 10, TRUCK_YELLOW, "paint"),
        "yellow_mound": (_DOME, 8, TRUCK_YELLOW, "leaves"),
        "rock": (_DOME, 5, look.rock, "ground"),
        "bush": (_DOME, 5, look.leaves, "leaves"),
        "crate": (_CAN, 4, _CRATE_COLOURS[rng.randint(len(_CRATE_COLOURS))], "paint"),
        "yellow_barrel": (_CAN, 6, TRUCK_YELLOW, "paint"),
        "yellow_bush": (_DOME, 5, _AUTUMN, "leaves"),
    }[kind]
    yield lathe(np.array(profile) * [radius, height], sides, colour, look, texture, spin)
