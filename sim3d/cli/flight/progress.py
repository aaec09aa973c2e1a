"""Tells of a flight as it goes: commands, stages and events, and on a terminal a live line."""

import contextlib
import math
import time
from collections.abc import Iterator

from rich.live import Live
from rich.text import Text

from sim3d.cli.output import messages
from sim3d.controllers.pilots.rendezvous import Dock
from sim3d.events import Event
from sim3d.scenario.run import Run
from sim3d.scenario.schedule import Job

_STAGED = ("dock", "approach", "pilot", "policy")
_MAX_LINES = 300
_REFRESH_SECONDS = 0.1


@contextlib.contextmanager
def show_progress(run: Run) -> Iterator[None]:
    """While the block runs, report on standard error."""
    with Live(console=messages, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        narrator = _Narrator(run, live)
        for job in run.jobs:
            if job.start is not None:
                narrator.tell_start(job)
        run.schedule.listeners.append(narrator.note_job)
        run.world.observers.append(narrator.after_step)
        try:
            yield
        finally:
            run.schedule.listeners.remove(narrator.note_job)
            run.world.observers.remove(narrator.after_step)


class _Narrator:
    def __init__(self, run: Run, live: Live) -> None:
        self._run, self._live = run, live
        self._stages: dict[Job, str] = {}
        self._news, self._lines = run.world.events.follow(), 0
        self._next_refresh = 0.0

    def note_job(self, job: Job) -> None:
        self._tell_events()
        if job.status == "running":
            self.tell_start(job)
        elif job.status != "done":
            why = f": {job.failure}" if job.failure else ""
            self._say(
                self._run.world.time, f"{job.command.ship}: {job.command.do} {job.status}{why}", "yellow"
            )

    def tell_start(self, job: Job) -> None:
        given = job.command.model_dump(mode="json", exclude_unset=True, exclude={"do", "ship", "at"})
        values = ", ".join(f"{key} = {_plain(value)}" for key, value in given.items())
        self._say(job.start or 0.0, f"{job.command.ship}: {job.command.do}" + f" ({values})" * bool(values))

    def after_step(self) -> None:
        run = self._run
        if self._news:
            self._tell_events()
        for name, job in run.schedule.piloted.items():
            stage = getattr(job.pilot, "stage", "")
            if job.command.do in _STAGED and stage and stage != self._stages.get(job):
                self._stages[job] = stage
                self._say(run.world.time, f"{name}:   {stage}{_distance(job)}", "dim")
        if messages.is_terminal and time.monotonic() >= self._next_refresh:
            self._next_refresh = time.monotonic() + _REFRESH_SECONDS
            self._live.update(Text(self._status(), style="cyan", no_wrap=True), refresh=True)

    def _status(self) -> str:
        run = self._run
        line = f"{run.world.time:8.1f} s  of at most {run.scenario.duration:g} s"
        for name, job in list(run.schedule.piloted.items())[:2]:
            speed = math.hypot(*run.world.ships[name].velocity)
            line += f" | {name}: {getattr(job.pilot, 'stage', '')}{_distance(job)}, {speed:.2f} m/s"
        return line

    def _tell_events(self) -> None:
        while self._news:
            event = self._news.popleft()
            self._say(event.time, _described(event), "red" if event.kind == "collision" else "bold")

    def _say(self, when: float, text: str, style: str | None = None) -> None:
        self._lines += 1
        if self._lines <= _MAX_LINES:
            messages.print(f"{when:8.1f} s  {text}", style=style)
        elif self._lines == _MAX_LINES + 1:
            messages.print("And so on. --json lists every command and event.", style="dim")


def _plain(value: object) -> str:
    if isinstance(value, list):
        return _plain(value[0]) if len(value) == 1 else f"[{', '.join(map(_plain, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _distance(job: Job) -> str:
    distance = job.pilot.distance if isinstance(job.pilot, Dock) else math.inf
    return f", {distance:.2f} m to go" if distance < math.inf else ""


def _described(event: Event) -> str:
    if hasattr(event, "thruster"):
        fault = f" is {event.fault.replace('_', ' ')}" if event.kind == "fault_detected" else ""
        return f"{event.kind.replace('_', ' ')}: {event.ships[0]}.{event.thruster}{fault}"
    parts = getattr(event, "ports", None) or getattr(event, "parts", None)
    names = map(".".join, zip(event.ships, parts, strict=True)) if parts else event.ships
    return f"{event.kind.replace('_', ' ')}: {' and '.join(names)}"
