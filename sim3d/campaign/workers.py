"""Flies runs in processes on this machine, so that one which dies takes no other run with it."""

import contextlib
import itertools
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from sim3d.campaign.batch import ATTEMPTS, Batch
from sim3d.campaign.folder import Row
from sim3d.errors import Sim3dError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_GONE = (EOFError, BrokenPipeError, pickle.UnpicklingError)


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    """One process, started when it is needed and again when it has died.

    multiprocessing's pools would run the user's script again in each worker, and cannot say which run died.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115

    def fly(self, run: int) -> Row:
        """A death may be no fault of the run, so it is recorded only if it happens every time."""
        for _ in range(ATTEMPTS):
            ready = self._process is not None
            try:
                ready = ready or self._start()
                row: Row = self._ask(run)
                return row
            except _GONE:
                status = self._reap()
        if not ready:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Sim3dError(f"A worker process cannot start (status {status}). {last_words}")
        return self._batch.lost(run)

    def dismiss(self) -> None:
        """End the process at once, from any thread."""
        self._dismissed = True
        if (process := self._process) is not None:
            process.kill()

    def close(self) -> None:
        self._reap()
        self._errors.close()

    def _start(self) -> bool:
        # In a session of its own, Ctrl-C reaches only the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        return bool(self._ask(self._batch))

    def _ask(self, message: object) -> Any:
        process = self._process
        if self._dismissed or not (process and process.stdin and process.stdout):
            raise EOFError
        process.stdin.write(pickle.dumps(message))
        process.stdin.flush()
        answer = pickle.load(process.stdout)
        if isinstance(answer, OSError):
            raise answer
        return answer

    def _reap(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with contextlib.suppress(BrokenPipeError), process:
            process.kill()
        return process.wait()


def fly_here(batch: Batch, runs: Iterable[int], count: int) -> Generator[Row]:
    """The rows of these runs, as `count` processes finish them."""
    workers, waiting = [Worker(batch) for _ in range(count)], iter(runs)
    threads = ThreadPoolExecutor(count)
    flying: dict[Future[Row], Worker] = {}

    def hand_out(worker: Worker) -> None:
        for run in itertools.islice(waiting, 1):
            flying[threads.submit(worker.fly, run)] = worker

    try:
        for worker in workers:
            hand_out(worker)
        while flying:
            for finished in wait(flying, return_when=FIRST_COMPLETED).done:
                hand_out(flying.pop(finished))
                yield finished.result()
    finally:
        for worker in workers:
            worker.dismiss()
        threads.shutdown()
        for worker in workers:
            worker.close()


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
        except OSError as error:
            answer = error


if __name__ == "__main__":
    _serve()
