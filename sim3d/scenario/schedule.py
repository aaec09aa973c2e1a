"""Starts commands when they are due, and notices when they end."""

import heapq
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from sim3d.errors import InputError
from sim3d.saved_state import Callbacks
from sim3d.scenario.commands.base import Command, PilotCommand
from sim3d.scenario.own_code import CodeError
from sim3d.world import World

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Pilot

Status = Literal["waiting", "running", "done", "failed", "replaced", "canceled"]


@dataclass(eq=False)
class Job:
    """One command, and how far it has got. `start` and `end` are world times (s)."""

    command: Command
    number: int
    status: Status = "waiting"
    start: float | None = None
    end: float | None = None
    failure: str | None = None
    result: Any = None
    pilot: "Pilot | None" = field(default=None, repr=False)

    def as_dict(self) -> dict[str, Any]:
        """Plain values that JSON can hold."""
        names = {"job": self.number, "ship": self.command.ship, "do": self.command.do}
        return names | {"status": self.status, "start": self.start, "end": self.end, "failure": self.failure}


class Schedule:
    """The jobs of one world. Each of `listeners` is called with a job when it starts and when it ends."""

    def __init__(self, world: World) -> None:
        self.listeners: list[Callable[[Job], None]] = Callbacks()
        self.piloted: dict[str, Job] = {}
        """By ship, the job whose pilot is not yet done."""
        self._world, self._jobs_made = world, 0
        self._followers: dict[Job, Job] = {}
        """What starts when a job is done, and is canceled if it fails or is replaced."""
        self._alarms: list[tuple[float, bool, int, Job]] = []
        """When jobs start or end by the clock."""
        self._slack = 1e-6 * world.dt

    def plan(self, commands: Iterable[Command]) -> list[Job]:
        """Queue commands: each starts at its `at`, or else when its ship's previous one is done."""
        jobs = [self._new_job(command) for command in commands]
        latest: dict[str, Job] = {}
        for job in jobs:
            previous = latest.get(job.command.ship)
            if previous is not None and job.command.at is None:
                self._followers[previous] = job
            else:
                self._set_alarm(job.command.at or 0.0, job)
            latest[job.command.ship] = job
        return jobs

    def give(self, command: Command) -> Job:
        """Start a command now, or raise an error and change nothing. Only a pilot's job goes on running."""
        result = command.apply(self._world.ships[command.ship])
        job = self._new_job(command)
        self._begin(job, result)
        if job.pilot is None:
            self._end(job, "done")
        return job

    def advance(self, now: float) -> None:
        """Bring the jobs up to `now`, which is the world's time."""
        for name, job in tuple(self.piloted.items()) if self.piloted else ():
            ship, pilot = self._world.ships.get(name), job.pilot
            if ship is None or pilot is None or ship.pilot is not pilot:
                self._end(job, "replaced")
            elif pilot.done or pilot.failure:
                failure = str(pilot.failure) if pilot.failure else None
                self._end(job, "failed" if failure else "done", failure)
        while self._alarms and self._alarms[0][0] <= now + self._slack:
            job = heapq.heappop(self._alarms)[-1]
            if job.status == "running":
                self._end(job, "done")
            else:
                self._start(job)

    def _new_job(self, command: Command) -> Job:
        self._jobs_made += 1
        return Job(command, self._jobs_made)

    def _set_alarm(self, time: float, job: Job) -> None:
        step = math.ceil(time / self._world.dt - 1e-6)
        heapq.heappush(self._alarms, (step * self._world.dt, job.status == "waiting", job.number, job))

    def _start(self, job: Job) -> None:
        try:
            result = job.command.apply(self._world.ships[job.command.ship])
        except CodeError:
            raise
        except InputError as error:
            job.start = self._world.time
            self._end(job, "failed", str(error))
            return
        self._begin(job, result)
        if job.pilot is None:
            self._set_alarm(self._world.time + job.command.lasts_in(self._world.dt), job)

    def _begin(self, job: Job, result: Any) -> None:
        job.status, job.start, job.result = "running", self._world.time, result
        name = job.command.ship
        if isinstance(job.command, PilotCommand):
            if name in self.piloted:
                self._end(self.piloted[name], "replaced")
            job.pilot = self._world.ships[name].pilot
            if job.pilot is not None:
                self.piloted[name] = job
        self._tell(job)

    def _end(self, job: Job, status: Status, failure: str | None = None) -> None:
        job.status, job.end, job.failure = status, self._world.time, failure
        if self.piloted.get(job.command.ship) is job:
            del self.piloted[job.command.ship]
        self._tell(job)
        follower = self._followers.get(job)
        if follower is not None and status == "done":
            self._set_alarm(self._world.time, follower)
            return
        while follower is not None:
            follower.status, follower.end = "canceled", job.end
            self._tell(follower)
            follower = self._followers.get(follower)

    def _tell(self, job: Job) -> None:
        for listener in self.listeners:
            listener(job)
