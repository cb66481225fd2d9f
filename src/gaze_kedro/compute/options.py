"""The `compute` parameters."""

from typing import Self

import joblib
from pydantic import Field, PositiveFloat

from gaze_kedro.common.options import Options

# A worker with torch loaded takes about 1 GB, so many cores do not mean as many workers.
_MOST_AUTOMATIC_WORKERS = 8


class ComputeOptions(Options):
    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    cache: str | None = None
    cache_gb: PositiveFloat = 10

    @property
    def worker_count(self) -> int:
        return self.workers or min(joblib.cpu_count(), _MOST_AUTOMATIC_WORKERS)

    def on_this_machine(self, **changes: object) -> Self:
        """For jobs that need this machine's files or network."""
        return self.model_copy(update={"scheduler": None, **changes})
