"""Run independent jobs in worker processes, and never the same job twice."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import joblib
from pydantic import Field, PositiveFloat
from threadpoolctl import threadpool_limits

from gaze_kedro.compute.fingerprint import DataHasher, code_fingerprint
from gaze_kedro.compute.progress import track
from gaze_kedro.options import Options

# A worker with torch loaded takes about 1 GB, so many cores do not mean as many workers.
_MOST_AUTOMATIC_WORKERS = 8


class ComputeOptions(Options):
    workers: int | None = Field(default=None, ge=1)
    cache: str | None = None
    cache_gb: PositiveFloat = 10

    @property
    def worker_count(self) -> int:
        return self.workers or min(joblib.cpu_count(), _MOST_AUTOMATIC_WORKERS)


@dataclass(frozen=True)
class Job:
    """A call of a pure function. `plugins` names the modules that it loads by name."""

    function: Callable[..., Any]
    arguments: dict[str, Any]
    plugins: tuple[str, ...] = ()


def run_jobs(jobs: Sequence[Job], compute: ComputeOptions, description: str) -> list[Any]:
    """The jobs' results, in order. Each is stored as it arrives, so a stopped run resumes."""
    memory = joblib.Memory(compute.cache, verbose=0)
    stored = memory.cache(_produce, ignore=["produce"])
    keys = _keys(jobs) if compute.cache else [""] * len(jobs)
    results = {
        index: stored(key, lambda job=job: _execute(0, job)[1])
        for index, (key, job) in enumerate(zip(keys, jobs, strict=True))
        if stored.check_call_in_cache(key, None)
    }
    missing = [joblib.delayed(_execute)(i, job) for i, job in enumerate(jobs) if i not in results]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(
            compute.worker_count, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        for index, result in track(pool(missing), description, len(jobs), done=len(results)):
            results[index] = stored(keys[index], partial(_identity, result))
    if missing:
        memory.reduce_size(bytes_limit=int(compute.cache_gb * 2**30))
    return [results[index] for index in range(len(jobs))]


def _keys(jobs: Sequence[Job]) -> list[str]:
    hash_data, hash_code = DataHasher(), cache(code_fingerprint)
    return [
        hash_data(
            (
                job.function.__name__,
                job.arguments,
                hash_code((job.function.__module__, *job.plugins)),
            )
        )
        for job in jobs
    ]


def _produce(key: str, produce: Callable[[], Any]) -> Any:
    """What joblib memoises: `key` stands for the job's data, settings, seed and code."""
    return produce()


def _identity(value: Any) -> Any:
    return value


def _execute(index: int, job: Job) -> tuple[int, Any]:
    # One thread each: faster on busy cores, and results do not depend on the machine's size.
    with _quiet(), threadpool_limits(1), joblib.parallel_config("sequential"):
        return index, job.function(**job.arguments)


@contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(record=True):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)
