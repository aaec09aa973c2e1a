"""Flies runs in processes on this machine, so that one which dies takes no other run with it."""

import itertools
import os
import pickle
import queue
import sys
import tempfile
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from sim3d.campaign.batch import ATTEMPTS, Batch
from sim3d.campaign.folder import Row
from sim3d.errors import Sim3dError
from sim3d.processes import reader_may_have_ended, start_module

_GONE = (EOFError, pickle.UnpicklingError)
_LONGEST_WAIT = 0.2
"""Seconds. On Windows, Ctrl-C does not end a wait for a thread."""


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    """One process, which starts at once so as to be ready sooner, and again when it has died.

    No library's pool is quicker, and none fits. Those of multiprocessing and pebble run the user's script
    again in each worker. That of loky fails every run when one dies, and its workers outlive a killed parent.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._dismissed = self._has_batch = False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = start_module(__name__, self._errors)

    def fly(self, run: int) -> Row:
        """A death may be no fault of the run, so it is recorded only if it happens every time."""
        for _ in range(ATTEMPTS):
            if self._process.returncode is not None and not self._dismissed:
                self._process, self._has_batch = start_module(__name__, self._errors), False
            try:
                self._has_batch = self._has_batch or self._ask(self._batch)
                row: Row = self._ask(run)
                return row
            except _GONE:
                self._reap()
        if not self._has_batch:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Sim3dError(
                f"A worker process cannot start (status {self._process.returncode}). {last_words}"
            )
        return self._batch.lost(run)

    def dismiss(self) -> None:
        """End the process at once, from any thread."""
        self._dismissed = True
        self._process.kill()

    def close(self) -> None:
        self._reap()
        self._errors.close()

    def _ask(self, message: object) -> Any:
        process = self._process
        if self._dismissed or not (process.stdin and process.stdout):
            raise EOFError
        with reader_may_have_ended():
            process.stdin.write(pickle.dumps(message))
            process.stdin.flush()
        answer = pickle.load(process.stdout)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _reap(self) -> None:
        with reader_may_have_ended(), self._process:
            self._process.kill()
        self._process.wait()


def fly_here(workers: list[Worker], runs: Iterable[int]) -> Generator[Row]:
    """The rows of these runs, as the workers finish them. At the end the workers are dismissed."""
    waiting, threads = iter(runs), ThreadPoolExecutor(len(workers))
    flying: dict[Future[Row], Worker] = {}

    def hand_out(worker: Worker) -> None:
        for run in itertools.islice(waiting, 1):
            flying[threads.submit(worker.fly, run)] = worker

    try:
        for worker in workers:
            hand_out(worker)
        while flying:
            for finished in wait(flying, _LONGEST_WAIT, FIRST_COMPLETED).done:
                hand_out(flying.pop(finished))
                yield finished.result()
    finally:
        for worker in workers:
            worker.dismiss()
        threads.shutdown()


def _serve() -> None:
    """A worker's life. It ends as soon as its parent does, even in the middle of a run."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    batch: Batch = pickle.load(sys.stdin.buffer)
    runs: queue.SimpleQueue[int] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                runs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    answer: object = True
    while True:
        answers.write(pickle.dumps(answer))
        answers.flush()
        try:
            answer = batch.fly(runs.get())
        except (OSError, Sim3dError) as error:
            answer = error
        except MemoryError:
            os._exit(1)  # A new process may have room.


if __name__ == "__main__":
    _serve()
