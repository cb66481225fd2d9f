"""The `decoding` and `predict` parameters, and a decoder's description in the catalog."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from gaze_kedro.common.options import Options, UserPath
from gaze_kedro.scanpaths.families import FAMILIES, Family

ENSEMBLE = "gaze_kedro.decoders.ensemble.Ensemble"
_INCEPTION_TIME = "gaze_kedro.decoders.inception_time.InceptionTime"


@dataclass(frozen=True)
class Aid:
    """How to use the synthetic trials in a table, which otherwise count like real ones.

    `probabilities` replace their labels. Together they count `weight` times as much as the real.
    """

    probabilities: np.ndarray
    weight: float


def _modules_of(plugins: Iterable[Any]) -> tuple[str, ...]:
    return tuple(
        path.rpartition(".")[0] for path in plugins if isinstance(path, str) and "." in path
    )


class DecoderSpec(Options):
    """`model` is an import path or, from Python, the model itself.

    `shared` is what a run sets for all its decoders; see `DecodingOptions.bind`.
    """

    name: str
    model: Any
    settings: dict[str, Any] = Field(default_factory=dict)
    shared: dict[str, Any] = Field(default_factory=dict)

    @property
    def modules(self) -> tuple[str, ...]:
        return _modules_of([self.model, *self.shared.get("own_features", ())])

    @property
    def has_stand_in(self) -> bool:
        """Whether it can answer for hundreds of shuffles at the cost of one fit."""
        return self.model == ENSEMBLE

    @property
    def pretrains(self) -> bool:
        """Whether it learns from synthetic trials first, and so has no weight to choose."""
        return self.model == _INCEPTION_TIME


class InceptionOptions(Options):
    networks: PositiveInt = 1
    epochs: PositiveInt = 12
    max_steps: int = Field(default=800, ge=10)
    pretraining_steps: int = Field(default=900, ge=10)
    window: PositiveInt = 32
    filters: PositiveInt = 24
    depth: PositiveInt = 3


class PredictOptions(Options):
    path: UserPath | None = None
    model: UserPath | None = None
    design: UserPath | None = None
    abstain: bool = True
    trusted: tuple[str, ...] = ()


class DecodingOptions(Options):
    decoders: tuple[str, ...] = ()
    headline: str = "ensemble"
    features: Literal["scanpath", "means"] = "scanpath"
    families: tuple[Family, ...] = FAMILIES
    own_features: tuple[str | Callable[..., Any], ...] = ()
    centre_people: bool = False
    positive: str | None = None
    people_curve: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = (0.25, 0.5)
    forest_trees: PositiveInt = 300
    boosting_rounds: PositiveInt = 100
    inception_time: InceptionOptions = InceptionOptions()
    resamples: int = Field(default=2000, ge=100)
    permutations: NonNegativeInt = 999
    refits: PositiveInt = 39

    @property
    def own_modules(self) -> tuple[str, ...]:
        return _modules_of(self.own_features)

    def shuffle_count(self, headline: DecoderSpec) -> int:
        return self.permutations if headline.has_stand_in else min(self.permutations, self.refits)

    def bind(self, spec: DecoderSpec, target: str) -> DecoderSpec:
        """The choice of features holds for every decoder."""
        shared = {
            "feature_set": self.features,
            "families": self.families,
            "own_features": self.own_features,
            "target": target,
        }
        return spec.model_copy(update={"shared": shared})
