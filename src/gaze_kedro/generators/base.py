"""The generator contract, and a generator's description in the catalog."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import pandas as pd
from pydantic import Field, PositiveInt

from gaze_kedro.common.options import Options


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
