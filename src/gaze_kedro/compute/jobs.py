"""Run independent jobs in worker processes, and never the same job twice."""

import logging
import os
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import joblib
from joblib.externals.loky import get_reusable_executor
from pydantic import Field, PositiveFloat
from threadpoolctl import threadpool_limits

from gaze_kedro.compute.fingerprint import DataHasher, code_versions
from gaze_kedro.compute.progress import track
from gaze_kedro.options import Options

# A worker with torch loaded takes about 1 GB, so many cores do not mean as many workers.
_MOST_AUTOMATIC_WORKERS = 8
# glibc otherwise hands each training step's buffers back to the kernel and faults them in again.
_WORKER_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}

_first_versions: dict[str, str] = {}
_versions_in_workers: dict[str, str] = {}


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


def call_by_name(function: str, arguments: dict[str, Any]) -> Job:
    """A job whose module, with its heavy libraries, only the worker imports."""
    module = function.rpartition(".")[0]
    return Job(_call, {"function": function, "arguments": arguments}, (module,))


def _call(function: str, arguments: dict[str, Any]) -> Any:
    return pkgutil.resolve_name(function)(**arguments)


def run_jobs(
    jobs: Sequence[Job],
    compute: ComputeOptions,
    description: str,
    arrived: Callable[[Any], object] = id,
) -> list[Any]:
    """The jobs' results, in order. Each is stored as it arrives, so a stopped run resumes.

    `arrived` sees each result early, for a caller that must keep them if a later job fails.
    """
    memory = joblib.Memory(compute.cache, verbose=0)
    stored = memory.cache(_produce, ignore=["produce"])
    keys, versions = _keys(jobs) if compute.cache else ([""] * len(jobs), {})
    workers = _workers_running(versions, compute.worker_count)
    results = {
        index: stored(key, lambda job=job: _execute(0, job)[1])
        for index, (key, job) in enumerate(zip(keys, jobs, strict=True))
        if stored.check_call_in_cache(key, None)
    }
    for result in results.values():
        arrived(result)
    missing = [joblib.delayed(_execute)(i, job) for i, job in enumerate(jobs) if i not in results]
    os.environ.update(_WORKER_ENVIRONMENT | dict(os.environ))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        for index, result in track(pool(missing), description, len(jobs), done=len(results)):
            results[index] = stored(keys[index], partial(_identity, result))
            arrived(result)
    if missing:
        memory.reduce_size(bytes_limit=int(compute.cache_gb * 2**30))
    return [results[index] for index in range(len(jobs))]


def _keys(jobs: Sequence[Job]) -> tuple[list[str], dict[str, str]]:
    """Each job's key, and the version of every module behind them."""
    hash_data, versions_of, keys = DataHasher(), cache(code_versions), []
    versions: dict[str, str] = {}
    hash_code = cache(lambda modules: hash_data(versions_of(modules)))
    for job in jobs:
        modules = (job.function.__module__, *job.plugins)
        versions |= versions_of(modules)
        keys.append(hash_data((job.function.__name__, job.arguments, hash_code(modules))))
    return keys, versions


def _workers_running(versions: dict[str, str], wanted: int) -> int:
    """Code edited since a process imported it would store old results under the new key."""
    if any(_versions_in_workers.get(name, new) != new for name, new in versions.items()):
        get_reusable_executor(reuse=True).shutdown()
    _versions_in_workers.update(versions)
    edited = [
        name for name, new in versions.items() if _first_versions.setdefault(name, new) != new
    ]
    # One worker means this very process, which cannot import anything afresh.
    return max(wanted, 2) if any(name in sys.modules for name in edited) else wanted


def _produce(key: str, produce: Callable[[], Any]) -> Any:
    """What joblib memoises: `key` stands for the job's data, settings, seed and code."""
    return produce()


def _identity(value: Any) -> Any:
    return value


def _execute(index: int, job: Job) -> tuple[int, Any]:
    # One thread each: faster on busy cores, and results do not depend on the machine's size.
    with quietly(), threadpool_limits(1), joblib.parallel_config("sequential"):
        return index, job.function(**job.arguments)


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the libraries' logs and warnings."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(record=True):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)
