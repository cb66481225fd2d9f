"""What a forest is made from, and families of forests that shift one thing at a time."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from gaze_kedro.common.options import Options

Level = Annotated[float, Field(ge=0, le=1.5)]
Colour = tuple[Level, Level, Level]
Count = Annotated[int, Field(ge=0, le=1000)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Shift = Literal["layout", "light", "fog", "shapes", "decoys", "speed"]


class Look(Options):
    """`fog` is the distance in metres over which half the contrast is lost."""

    sky: Colour = (0.56, 0.74, 0.93)
    light: Colour = (1.0, 1.0, 1.0)
    sun_bearing: float = 2.4
    ground: Colour = (0.30, 0.47, 0.21)
    bark: Colour = (0.42, 0.29, 0.19)
    leaves: Colour = (0.15, 0.38, 0.17)
    rock: Colour = (0.55, 0.55, 0.56)
    fog: PositiveFloat | None = None


class Counts(Options):
    """Objects are placed in this order."""

    yellow_tank: Count = 0
    yellow_mound: Count = 0
    boulder: Count = 14
    tree: Count = 230
    column: Count = 0
    stack: Count = 0
    spire: Count = 0
    crate: Count = 16
    rock: Count = 50
    bush: Count = 50
    yellow_barrel: Count = 0
    yellow_bush: Count = 0


class Recipe(Options):
    """The defaults are those of `seen`."""

    name: str = "seen"
    seed: Seed = 11
    look: Look = Look()
    counts: Counts = Counts()
    truck_speed: NonNegativeFloat = 2.0
    shift: Shift | None = None

    def amended(self, changes: dict[str, Any]) -> Recipe:
        merged = {part: dict(self[part]) | changes.get(part, {}) for part in ("look", "counts")}
        return Recipe(**dict(self) | changes | merged)


BUILT_IN = {
    "seen": Recipe(),
    "unseen": Recipe(
        name="unseen",
        seed=23,
        look=Look(
            sky=(0.70, 0.70, 0.82),
            light=(0.95, 0.86, 0.80),
            sun_bearing=5.0,
            ground=(0.40, 0.42, 0.24),
            bark=(0.62, 0.60, 0.56),
            leaves=(0.20, 0.36, 0.17),
            rock=(0.55, 0.53, 0.52),
        ),
        counts=Counts(
            boulder=22, tree=290, crate=24, rock=70, bush=70, yellow_barrel=20, yellow_bush=20
        ),
    ),
}

# Sand, snow, red earth, dark moss and dry grass; dusk, overcast, and a cold clear day.
_GROUNDS = np.array([[76, 68, 50], [88, 90, 93], [52, 30, 20], [16, 27, 16], [52, 52, 28]]) / 100
_BARKS = np.array([[16, 13, 11], [78, 76, 70], [52, 26, 17], [40, 40, 40]]) / 100
_SKIES = np.array([[85, 58, 48], [72, 74, 77], [35, 55, 90]]) / 100
_LIGHTS = np.array([[88, 70, 60], [70, 72, 76], [88, 95, 108]]) / 100


def _other_light(base: Recipe, turn: int, rng: np.random.RandomState) -> dict[str, Any]:
    def near(colours: np.ndarray, index: int) -> tuple[float, ...]:
        return tuple((colours[index % len(colours)] * rng.uniform(0.9, 1.1, 3)).round(2))

    look = {"sky": near(_SKIES, turn), "light": near(_LIGHTS, turn)}
    look |= {"ground": near(_GROUNDS, turn), "bark": near(_BARKS, turn)}
    return {"look": look | {"sun_bearing": round(rng.uniform(0, 2 * np.pi), 2)}}


def _other_shapes(base: Recipe, turn: int, rng: np.random.RandomState) -> dict[str, Any]:
    return {"counts": {"tree": 0, ("column", "stack", "spire")[turn % 3]: base.counts.tree}}


def _decoys(base: Recipe, turn: int, rng: np.random.RandomState) -> dict[str, Any]:
    return {"counts": {"yellow_tank": rng.randint(2, 5), "yellow_mound": rng.randint(2, 5)}}


# Each takes the recipe, a number that counts up through a family, and the forest's own generator.
_SHIFTS: dict[str, Callable[[Recipe, int, np.random.RandomState], dict[str, Any]]] = {
    "layout": lambda base, turn, rng: {},
    "light": _other_light,
    "fog": lambda base, turn, rng: {"look": {"fog": round(rng.uniform(20, 40))}},
    "shapes": _other_shapes,
    "decoys": _decoys,
    "speed": lambda base, turn, rng: {"truck_speed": round(rng.uniform(2.3, 2.8), 1)},
}


class SceneSpec(Options):
    """A catalog entry: one forest or, with `forests`, a family that takes the `shifts` in turn."""

    name: str
    like: Literal["seen", "unseen"] = "seen"
    seed: Seed | None = None
    look: Look = Look()
    counts: Counts = Counts()
    truck_speed: NonNegativeFloat | None = None
    forests: int | None = Field(default=None, ge=1, le=500)
    shifts: tuple[Shift, ...] = Field(default=tuple(_SHIFTS), min_length=1)  # type: ignore[arg-type]

    def recipes(self) -> list[Recipe]:
        """Each forest of a family has its own layout, so `layout` is the others' reference."""
        given = self.model_dump(exclude_unset=True, exclude={"like", "forests", "shifts"})
        base = BUILT_IN[self.like].amended({k: v for k, v in given.items() if v is not None})
        forests = []
        for index in range(self.forests or 0):
            # NumPy promises that this generator's stream never changes.
            rng = np.random.RandomState([base.seed, index])
            turn, place = divmod(index, len(self.shifts))
            shift = self.shifts[place]
            own = {"name": f"{self.name}-{index + 1:02}-{shift}", "seed": rng.randint(2**30)}
            changes = _SHIFTS[shift](base, base.seed + turn, rng)
            forests.append(base.amended(own | {"shift": shift} | changes))
        return forests or [base]
