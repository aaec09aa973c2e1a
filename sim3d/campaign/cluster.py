"""Flies runs on a Ray cluster."""

import contextlib
import functools
import itertools
import logging
import pickle
import socket
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from sim3d.campaign.batch import ATTEMPTS, Batch, code_digest
from sim3d.campaign.folder import Row
from sim3d.errors import InputError, Sim3dError

_QUEUED_PER_CORE = 2
_SPARE_RUNS = 8
"""Runs that wait beyond the cores, which are what makes an autoscaling cluster grow."""
_CONNECT_SECONDS = 10


def fly_on_ray(batch: Batch, runs: Iterable[int], address: str) -> Generator[Row]:
    """The rows of these runs, as the cluster finishes them. Its nodes need sim3d, and no other file."""
    with _connected(address) as ray:
        # With any retries of its own, Ray would retry for ever a run that it kills for memory.
        task = ray.remote(num_cpus=1, max_retries=0)(_task(code_digest()))
        parcel, waiting = ray.put(pickle.dumps(batch)), iter(runs)
        flying: dict[Any, int] = {}
        deaths = Counter[int]()
        try:
            while True:
                room = (
                    int(ray.cluster_resources().get("CPU", 0)) * _QUEUED_PER_CORE + _SPARE_RUNS - len(flying)
                )
                flying |= {task.remote(parcel, run): run for run in itertools.islice(waiting, max(room, 0))}
                if not flying:
                    return
                for finished in ray.wait(list(flying), num_returns=len(flying), timeout=0.1)[0]:
                    run = flying.pop(finished)
                    if row := _row(ray, finished):
                        yield row
                        continue
                    deaths[run] += 1
                    if deaths[run] < ATTEMPTS:
                        flying[task.remote(parcel, run)] = run
                    else:
                        yield batch.lost(run)
        finally:
            for unfinished in flying:
                ray.cancel(unfinished)


def fly_parcel(parcel: bytes, run: int) -> Row:
    """On a node: fly one run of a pickled batch."""
    return _unpacked(parcel).fly(run)


@functools.lru_cache(maxsize=1)
def _unpacked(parcel: bytes) -> Batch:
    batch: Batch = pickle.loads(parcel)
    return batch


def _task(code: str) -> Any:
    # A nested function is sent whole, so it can speak even from a node that has no sim3d, or another one.
    def sim3d_run(parcel: bytes, run: int) -> Any:
        from sim3d.campaign import batch, cluster

        if batch.code_digest() != code:
            raise ImportError("its sim3d is not the same version as this one")
        return cluster.fly_parcel(parcel, run)

    return sim3d_run


def _row(ray: Any, finished: Any) -> Row | None:
    """None if the run's process died."""
    errors = ray.exceptions
    try:
        row: Row = ray.get(finished)
    except (errors.WorkerCrashedError, errors.NodeDiedError, errors.OutOfMemoryError, MemoryError):
        return None
    except errors.RayError as error:
        raise Sim3dError(
            f"A node of the Ray cluster cannot fly runs: {getattr(error, 'cause', error)}"
        ) from None
    return row


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Ray, joined to the cluster. A connection that the user's program has made is used, and left open."""
    try:
        import ray
    except ImportError:
        raise InputError(
            'Running on a cluster needs Ray. In the sim3d folder: pip install ".[ray]"'
        ) from None
    if ray.is_initialized():
        yield ray
        return
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join the Ray cluster at {address!r}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself would go on trying a wrong address for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not parts.hostname or not parts.port:
        raise ValueError('give HOST:PORT, ray://HOST:PORT or "auto"')
    socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
