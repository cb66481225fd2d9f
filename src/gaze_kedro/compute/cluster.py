"""Run jobs on a dask.distributed cluster. Everything a job needs travels with it."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any

import cloudpickle

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.compute.fingerprint import code_versions, is_installed, source_of
from gaze_kedro.compute.progress import note
from gaze_kedro.compute.worker import Job

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 5
# Enough to keep the workers busy, without holding the whole grid's tables on the scheduler.
_JOBS_AHEAD_PER_WORKER = 2
_versions_when_first_used = cache(code_versions)


def run_on_cluster(jobs: dict[int, Job], address: str) -> Iterator[tuple[int, Any]]:
    """Each job's number and result, as it finishes. Dask gives a lost worker's job to another."""
    if not jobs:
        return
    if not find_spec("distributed"):
        raise InputError("compute.scheduler needs Dask: pip install distributed")
    from distributed import KilledWorker, as_completed

    versions_of, waiting = cache(code_versions), iter(jobs.items())
    with _connect(address) as client:
        _send_plugins(client, {name for job in jobs.values() for name in job.plugins})
        running = as_completed(with_results=True, loop=client.loop)

        def top_up() -> None:
            room = _JOBS_AHEAD_PER_WORKER * max(len(client.nthreads()), 1) - running.count()
            for index, job in islice(waiting, max(room, 0)):
                # As bytes, so that Dask neither searches the tables nor needs their libraries.
                parcel = cloudpickle.dumps((index, job, versions_of(job.modules)))
                running.add(client.submit(_run_parcel, parcel, pure=False))

        top_up()
        try:
            for _, parcel in running:
                top_up()
                yield cloudpickle.loads(parcel)
        except (KilledWorker, OSError, CancelledError) as error:
            raise InputError(
                f"The cluster at {address} failed ({error}). Finished jobs are kept: run again."
            ) from error


def _connect(address: str) -> Client:
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"compute.scheduler is {address!r}, where no Dask scheduler answers ({error})."
        ) from error
    with suppress(TimeoutError):
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    if not client.nthreads():
        note(f"Waiting for a worker to join {address}.")
    return client


def _send_plugins(client: Client, modules: set[str]) -> None:
    """A user's single-file plug-ins. Packages must be installed on the workers."""
    for name in code_versions(modules):
        path = source_of(name) if name.isidentifier() else None
        if path and path.name == f"{name}.py" and not is_installed(path):
            client.upload_file(str(path))


def _run_parcel(parcel: bytes) -> bytes:
    index, job, expected = cloudpickle.loads(parcel)
    found, first = code_versions(job.modules), _versions_when_first_used(job.modules)
    # A worker keeps running the package as it first imported it. Only uploads are reloaded.
    found |= {name: version for name, version in first.items() if "." in name}
    if different := [name for name, version in expected.items() if found.get(name) != version]:
        raise InputError(
            f"A cluster worker has another version of {listing(different, 5)}, so its results "
            "could differ. Install the same versions there, and restart it."
        )
    return cloudpickle.dumps((index, job.run()))
