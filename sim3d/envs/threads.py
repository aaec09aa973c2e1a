"""Shares a batch out among threads."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

MAX_THREADS = 256
_LEAST_SHARE = 256
"""Environments. Waking a thread for fewer takes longer than flying them."""


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="sim3d")


if hasattr(os, "register_at_fork"):
    # A forked child has the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


class ThreadPool:
    """Runs a job on even shares of `count` environments. `threads=None` uses the cores that help."""

    def __init__(self, count: int, threads: int | None, least_share: int = _LEAST_SHARE) -> None:
        if threads is None:
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
            threads = min(cores or 1, MAX_THREADS, max(1, count // least_share))
        self.size = min(threads, count)
        edges = [count * k // self.size for k in range(self.size + 1)]
        self._shares = [(k, *span) for k, span in enumerate(pairwise(edges))]

    def run(self, job: Callable[[int, int, int], object]) -> list[object]:
        """Call `job(thread, first, last)` for each share, and return all that the calls return."""
        futures = [_pool().submit(job, *share) for share in self._shares[1:]]
        try:
            own = job(*self._shares[0])
        finally:
            others = [future.result() for future in futures]
        return [own, *others]
