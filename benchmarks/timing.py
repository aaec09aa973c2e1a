"""How every benchmark is timed and shown."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Job = Callable[[], int]
"""Does some work, and returns how many steps (or calls) that was."""

ROUNDS = 7


class Row(NamedTuple):
    """One line of the table. `met` is None where there is no target."""

    job: str
    result: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "met", False: "missed", None: ""}[self.met]
        return f"| {self.job} | {self.result} | {self.target} | {verdict} |"


def rates(*jobs: Job, rounds: int = ROUNDS, clock: Callable[[], float] = time.process_time) -> list[float]:
    """Each job's best steps a second. The jobs take turns, so that a busy spell slows all alike."""
    best = [0.0] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = clock()
            count = job()
            best[index] = max(best[index], count / (clock() - start))
    return best


def megabytes(peak: bool = False) -> float:
    """The memory that this process holds, or the most that it has held, on Linux."""
    # `getrusage` would begin at the peak of the parent process.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM" if peak else "VmRSS"].split()[0]) * 1024 / 1e6


def versus(job: str, ours: float, peer: str, theirs: float, target: float | None = None) -> Row:
    """A row that sets our rate beside a peer's."""
    result = f"{ours:,.0f}/s: {ours / theirs:.2f} x {peer} ({theirs:,.0f}/s)"
    return Row(job, result) if target is None else Row(job, result, f"{target:g} x", ours >= target * theirs)
