"""Run jobs in this machine's worker processes."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import joblib
from joblib.externals.loky import get_reusable_executor

from gaze_kedro.compute.worker import Job

# glibc otherwise hands each training step's buffers back to the kernel and faults them in again.
_WORKER_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}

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
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
    yield from pool(joblib.delayed(_numbered)(*item) for item in jobs.items())


def _numbered(index: int, job: Job) -> tuple[int, Any]:
    return index, job.run()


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
