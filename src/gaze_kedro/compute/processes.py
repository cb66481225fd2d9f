"""Run jobs in this machine's worker processes."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from typing import Any

import joblib
from joblib.externals.loky import get_reusable_executor

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.worker import Job

# glibc otherwise hands each training step's buffers back to the kernel and faults them in again.
_WORKER_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}

KILLED = (
    "A worker process was killed, as happens when memory runs out. Finished jobs are kept: run "
    "again, if need be with fewer compute.workers."
)

_first_versions: dict[str, str] = {}
_versions_in_workers: dict[str, str] = {}


def run_in_processes(
    jobs: dict[int, Job], versions: dict[str, str], workers: int
) -> Iterator[tuple[int, Any]]:
    """Each job's number and result, as it finishes."""
    os.environ.update(_WORKER_ENVIRONMENT | dict(os.environ))
    workers = _workers_running(versions, workers)
    if not jobs:
        return
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=_end_with, initargs=(os.getpid(),)
    ):
        pool = joblib.Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
    try:
        yield from pool(joblib.delayed(_numbered)(*item) for item in jobs.items())
    except BrokenExecutor as error:
        raise InputError(KILLED) from error


def release_workers() -> None:
    get_reusable_executor(reuse=True).shutdown()


def _end_with(parent: int) -> None:
    """After `kill -9` the parent cannot stop its workers, so they watch for it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _numbered(index: int, job: Job) -> tuple[int, Any]:
    return index, job.run()


def _workers_running(versions: dict[str, str], wanted: int) -> int:
    """Code edited since a process imported it would store old results under the new key."""
    if any(_versions_in_workers.get(name, new) != new for name, new in versions.items()):
        release_workers()
    _versions_in_workers.update(versions)
    edited = [
        name for name, new in versions.items() if _first_versions.setdefault(name, new) != new
    ]
    # One worker means this very process, which cannot import anything afresh.
    return max(wanted, 2) if any(name in sys.modules for name in edited) else wanted
