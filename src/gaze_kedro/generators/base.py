"""The generator contract, and a generator's description in the catalog."""

from collections.abc import Mapping
from typing import Any, Protocol, Self, runtime_checkable

import pandas as pd
from pydantic import Field, PositiveInt

from gaze_kedro.common.options import Options

FEWEST_IN_A_GROUP = 5
POPULATION = "gaze_kedro.generators.population.PopulationGenerator"


@runtime_checkable
class Generator(Protocol):
    """Any class with these two methods. Its constructor takes the entry's `settings`."""

    def fit(self, fixations: pd.DataFrame, seed: int) -> Any:
        """Learn from a fixation table."""

    def sample(self, trials_per_task: Mapping[str, int], seed: int) -> pd.DataFrame:
        """Whole trials: `trial`, `task`, and the x, y, duration and pupil that `fit` saw."""


class GeneratorSpec(Options):
    """`model` is the import path of a `Generator` or of an SDV single-table synthesizer."""

    name: str
    model: str = Field(pattern=r"^\w+(\.\w+)+$")
    settings: dict[str, Any] = Field(default_factory=dict)
    # TVAE has no conditional training, and comes to draw the commonest task alone.
    per_task: bool = Field(default_factory=lambda given: "TVAE" in given.get("model", ""))
    steps: PositiveInt | None = None
    target_ks: float | None = Field(default=None, gt=0, le=1)
    max_steps: PositiveInt | None = None

    @property
    def module(self) -> str:
        return self.model.rpartition(".")[0]

    @property
    def is_slow(self) -> bool:
        """Whether it trains in steps, as SDV's models do, and so cannot be refitted often."""
        return bool(self.steps) or self.model.startswith("sdv.")

    @property
    def can_blur(self) -> bool:
        return self.model == POPULATION

    @property
    def label(self) -> str:
        blur = self.settings.get("blur")
        return f"{self.name} at blur {blur:g}" if self.can_blur and blur else self.name

    def with_settings(self, **settings: Any) -> Self:
        return self.model_copy(update={"settings": self.settings | settings})

    def for_half(self, trials: pd.DataFrame) -> Self:
        """For half the people. Groups that have a model in the whole study must keep theirs."""
        fewest = self.settings.get("fewest_people", FEWEST_IN_A_GROUP)
        groups = [["task"], *([["stimulus"], ["stimulus", "task"]] if "stimulus" in trials else [])]
        sizes = pd.concat(trials.groupby(by)["participant"].nunique() for by in groups)
        at_risk = self.can_blur and sizes.between(fewest, 2 * fewest - 1).any()
        return self.with_settings(fewest_people=-(-fewest // 2)) if at_risk else self
