"""A forest, laid out from its recipe. Nothing here depends on the run's seed."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gaze_kedro.common.errors import InputError
from gaze_kedro.common.options import suggestion
from gaze_kedro.flight.rules import GOAL_DISTANCE, START_COUNTS, START_HEIGHT, Pose
from gaze_kedro.flight.world.recipes import BUILT_IN, Recipe

FOREST_RADIUS = 60.0
ROAD_RADIUS, ROAD_HALF_WIDTH = 24.0, 2.2
CEILING = 6.0
LOWEST_CROWN = 6.8
TRUCK_LENGTH, TRUCK_WIDTH, TRUCK_HEIGHT = 6.0, 2.4, 2.8
_TRUCK_POINTS = np.mgrid[-0.5:0.5:5j, -0.5:0.5:3j].reshape(2, -1).T * [TRUCK_LENGTH, TRUCK_WIDTH]
_START_DISTANCE = (24.0, 33.0)
_START_CLEARANCE = 3.0
# Any two obstacles leave a gap that the drone fits through.
_SMALLEST_GAP = 2.4
_ATTEMPTS = 5000


@dataclass(frozen=True)
class Start:
    """Where the drone begins, and the truck's angle along the ring road."""

    position: np.ndarray
    truck_angle: float


@dataclass(frozen=True)
class Scene:
    """Every object is an upright cylinder to the physics."""

    recipe: Recipe
    kinds: np.ndarray
    centres: np.ndarray
    radii: np.ndarray
    heights: np.ndarray
    starts: dict[str, list[Start]]

    def visible_share(self, eye: np.ndarray, points: np.ndarray) -> float:
        """The share of `points` to which no object blocks the line of sight."""
        rays, offsets = points - eye, self.centres - eye[:2]
        flat = rays[:, :2]
        along = (offsets @ flat.T) / (flat**2).sum(axis=1)
        miss = np.linalg.norm(offsets[:, None] - along[..., None] * flat, axis=2)
        below_top = eye[2] + along * rays[:, 2] < self.heights[:, None]
        blocked = (along > 0) & (along < 1) & (miss < self.radii[:, None]) & below_top
        return 1 - float(blocked.any(axis=0).mean())


# Per kind: the range of its radius, and of its height.
_SIZES = {
    "boulder": ((1.0, 1.6), (4.2, 5.5)),
    "tree": ((0.35, 0.65), (11.0, 16.0)),
    "column": ((0.35, 0.65), (7.0, 12.0)),
    "stack": ((0.45, 0.7), (6.5, 9.0)),
    "spire": ((0.5, 0.75), (9.0, 14.0)),
    "yellow_tank": ((2.0, 2.8), (2.5, 3.0)),
    "yellow_mound": ((2.4, 3.2), (2.5, 3.0)),
    "crate": ((1.0, 1.6), (1.2, 2.0)),
    "rock": ((0.5, 1.2), (0.5, 1.2)),
    "bush": ((0.7, 1.3), (0.8, 1.5)),
    "yellow_barrel": ((0.35, 0.45), (0.9, 1.2)),
    "yellow_bush": ((0.6, 0.9), (0.7, 1.1)),
}


def on_road(angle: float) -> np.ndarray:
    return ROAD_RADIUS * np.array([np.sin(angle), np.cos(angle)])


def truck_outline(angle: float) -> np.ndarray:
    """Fifteen points spread over the truck, at half its height."""
    sin, cos = np.sin(angle), np.cos(angle)
    ground = on_road(angle) + _TRUCK_POINTS @ np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([ground, np.full(len(ground), TRUCK_HEIGHT / 2)])


def build_scene(scene: str | Recipe) -> Scene:
    if isinstance(scene, str) and scene not in BUILT_IN:
        raise InputError(f"There is no built-in scene {scene!r}. {suggestion(scene, [*BUILT_IN])}")
    return _built(BUILT_IN[scene] if isinstance(scene, str) else scene)


@cache
def _built(recipe: Recipe) -> Scene:
    # NumPy promises that this generator's stream never changes, so neither do the scenes.
    rng = np.random.RandomState(recipe.seed)
    kinds = [kind for kind, count in recipe.counts for _ in range(count)]
    placed = np.empty((0, 4))
    for kind in kinds:
        radius, height = (rng.uniform(*limits) for limits in _SIZES[kind])
        if (spot := _free_spot(rng, placed, radius, height)) is None:
            raise InputError(
                f"The scene {recipe.name} has no room for every {kind}. Lower `counts`."
            )
        placed = np.vstack([placed, [*spot, radius, height]])
    scene = Scene(recipe, np.array(kinds), placed[:, :2], placed[:, 2], placed[:, 3], starts={})
    rng = np.random.RandomState(recipe.seed + 1)
    for use, count in START_COUNTS.items():
        scene.starts[use] = []
        for index in range(count):
            scene.starts[use].append(_start(rng, scene, index / count))
    return scene


def _free_spot(
    rng: np.random.RandomState, placed: np.ndarray, radius: float, height: float
) -> np.ndarray | None:
    gap = _SMALLEST_GAP if height > 2 else 0.2
    for _ in range(_ATTEMPTS):
        spot = rng.uniform(-FOREST_RADIUS, FOREST_RADIUS, 2)
        from_centre = np.hypot(*spot)
        off_road = abs(from_centre - ROAD_RADIUS) > ROAD_HALF_WIDTH + radius
        clear = (np.hypot(*(placed[:, :2] - spot).T) > placed[:, 2] + radius + gap).all()
        if from_centre < FOREST_RADIUS and off_road and clear:
            return spot
    return None


def _start(rng: np.random.RandomState, scene: Scene, lap_share: float) -> Start:
    """A clear spot in the forest, away from the road and from the other starts."""
    taken = [start.position for starts in scene.starts.values() for start in starts]
    tall = scene.heights > 2
    for attempt in range(2 * _ATTEMPTS):
        angle, direction = 2 * np.pi * (lap_share + rng.uniform(0, 0.1)), rng.uniform(0, 2 * np.pi)
        distance = rng.uniform(*_START_DISTANCE)
        spot = on_road(angle) + distance * np.array([np.sin(direction), np.cos(direction)])
        from_centre = np.hypot(*spot)
        if (
            from_centre < FOREST_RADIUS - 8
            and abs(from_centre - ROAD_RADIUS) > 6
            and (np.hypot(*(scene.centres - spot).T) - scene.radii > _START_CLEARANCE)[tall].all()
            and all(np.hypot(*(spot - other)) > 4 for other in taken)
            # An open field has no start with something in the way.
            and (attempt >= _ATTEMPTS or _is_blocked(scene, spot, angle))
            and _shows_the_truck(scene, spot, angle)
        ):
            return Start(spot, angle)
    raise InputError(
        f"The scene {scene.recipe.name} is too dense for a start from which the truck shows. "
        "Lower `counts`."
    )


def _is_blocked(scene: Scene, spot: np.ndarray, angle: float) -> bool:
    to_truck = on_road(angle) - spot
    across, along = Pose(spot, np.arctan2(*to_truck)).relative(scene.centres).T
    between = (along > 0) & (along < np.hypot(*to_truck) - GOAL_DISTANCE)
    in_the_way = between & (np.abs(across) < scene.radii + 0.2)
    return bool((in_the_way & (scene.heights > START_HEIGHT)).any())


def _shows_the_truck(scene: Scene, spot: np.ndarray, angle: float) -> bool:
    """Part of it, from all around the spot."""
    sideways = Pose(spot, np.arctan2(*(on_road(angle) - spot))).axes[0]
    eyes = (
        np.append(spot + shift * sideways, START_HEIGHT) for shift in (-1.5, -0.75, 0, 0.75, 1.5)
    )
    return all(scene.visible_share(eye, truck_outline(angle)) > 0.25 for eye in eyes)
