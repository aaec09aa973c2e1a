"""The run that all clients share, its clock, and the news that it sends them."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from sim3d.errors import InputError
from sim3d.events import Event
from sim3d.remote.client import STATE_BACKLOG, Client
from sim3d.remote.rpc import HALTED, RpcError, notification
from sim3d.saved_state import SavedState
from sim3d.scenario.commands.flying import Coast
from sim3d.scenario.report import ship_state
from sim3d.scenario.run import Run
from sim3d.scenario.schedule import Job

Mode = Literal["realtime", "lockstep"]

MIN_SPEED, MAX_SPEED = 0.001, 10_000.0
MAX_SAVED_STATES = 16
_SLICE_SECONDS = 0.002
"""The longest that stepping keeps the clients waiting."""
_MAX_LAG_SECONDS = 0.25
"""A world that falls further behind the wall clock does not race to catch up."""


class Clock(NamedTuple):
    """In real time the world steps by itself, at `speed` times the wall clock. In lock step it is told to."""

    mode: Mode = "realtime"
    speed: float = 1.0


class Session:
    """Everything here runs on the event loop's thread, so no call sees half a step."""

    run: Run
    halted: str | None
    """Why the world cannot be stepped any further, if so."""
    _news: deque[Event]

    def __init__(self, run: Run, clock: Clock) -> None:
        self.clients: list[Client] = []
        self.clock = self._usual_clock = clock
        self._clock_setter: Client | None = None
        self._clock_changed = asyncio.Event()
        self._states_saved = 0
        self._adopt(run)

    def restart(self, seed: int | None) -> None:
        """Begin the scenario again."""
        old = self.run
        self._adopt(Run(old.scenario, old.world.seed if seed is None else seed))
        old.close()
        self._clock_changed.set()
        self._announce("reset", {"seed": self.run.world.seed})

    def save_state(self) -> int:
        """Keep the run as it is now, under a new number. Only the latest few are kept."""
        if self.halted:
            raise RpcError(HALTED, f"The simulation has stopped: {self.halted}. Call reset")
        self._saved[self._states_saved + 1] = self.run.world.save_state()
        self._states_saved += 1
        self._saved.pop(self._states_saved - MAX_SAVED_STATES, None)
        return self._states_saved

    def restore_state(self, number: int) -> None:
        """Go back to a saved state."""
        if number not in self._saved:
            kept = ", ".join(map(str, self._saved)) or "none"
            raise InputError(f"There is no saved state {number}. Those kept since the last reset: {kept}")
        self.tell_events()
        self.run.world.restore_state(self._saved[number])
        self.halted, self._verdict_told = None, self.run.finished
        # Thrust that was being held then must not outlive the client that held it.
        for ship, job in list(self.run.schedule.piloted.items()):
            was_held = job.command.lasts == math.inf and job.number > len(self.run.jobs)
            if was_held and not any(client.held.get(ship) is job for client in self.clients):
                self.run.give(Coast(ship=ship))
        self._clock_changed.set()
        self._announce("restored", {"state": number, "time": self.run.world.time})

    def set_clock(self, clock: Clock, setter: Client | None) -> None:
        """Change the clock, for as long as `setter` stays connected."""
        self.clock, self._clock_setter = clock, setter
        self._clock_changed.set()

    def part_with(self, client: Client) -> None:
        """Undo what only that client would have ended: its clock, and thrust that it was holding on."""
        self.clients.remove(client)
        if client is self._clock_setter:
            self.set_clock(self._usual_clock, None)
        for ship, job in client.held.items():
            if self.run.schedule.piloted.get(ship) is job:
                self.run.give(Coast(ship=ship))

    def state(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """The time, and these ships or all of them."""
        world = self.run.world
        ships = world.ships.values() if names is None else [world.ships[name] for name in names]
        states = {s.name: ship_state(s) | {"thrusts": s.thrusters.thrusts.tolist()} for s in ships}
        return {"time": world.time, "ships": states}

    def advance(self, steps: int, stop: Callable[[], bool]) -> int:
        """Take `steps` steps, or fewer if `stop()` or if others have waited long. Returns how many."""
        if self.halted:
            raise RpcError(HALTED, f"The simulation has stopped: {self.halted}. Call reset")
        deadline, taken = time.perf_counter() + _SLICE_SECONDS, 0
        while taken < steps and not stop() and (not taken or time.perf_counter() < deadline):
            try:
                self.run.step()
            except Exception as error:  # Whatever went wrong, the clients can hear of it and reset.
                self.halted = str(error) or repr(error)
                self._announce("halted", {"reason": self.halted})
                break
            taken += 1
            self._publish()
        return taken

    async def keep_time(self) -> None:
        """Step the world with the wall clock, whenever the mode is real time."""
        due = time.monotonic()
        while True:
            self._clock_changed.clear()
            if self.clock.mode == "lockstep" or self.halted:
                await self._clock_changed.wait()
                due = time.monotonic()
                continue
            period, now = self.run.world.dt / self.clock.speed, time.monotonic()
            if now < due + period:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._clock_changed.wait(), due + period - now)
                continue
            due = max(due, now - period - _MAX_LAG_SECONDS)
            with contextlib.suppress(RpcError):
                due += period * self.advance(int((now - due) / period), lambda: False)
            await asyncio.sleep(0)

    def tell_events(self) -> None:
        """Send the world's events that have not been sent yet."""
        while self._news:
            self._announce("event", self._news.popleft().as_dict())

    def _adopt(self, run: Run) -> None:
        self.run, self._news, self._verdict_told = run, run.world.events.follow(), False
        self.halted = None
        self._saved: dict[int, SavedState] = {}
        run.schedule.listeners.append(self._tell_job)

    def _tell_job(self, job: Job) -> None:
        self.tell_events()
        # A command that is over as soon as it is given says so in its reply.
        if job.end is not None and (job.pilot is not None or job.number <= len(self.run.jobs)):
            self._announce("job", job.as_dict())

    def _publish(self) -> None:
        self.tell_events()
        if (verdict := self.run.verdict) and not self._verdict_told:
            self._verdict_told = True
            self._announce("verdict", {"ok": verdict.ok, **verdict._asdict(), "time": self.run.world.time})
        for client in self.clients:
            if (feed := client.feed) is None:
                continue
            feed.steps_left -= 1
            if feed.steps_left > 0:
                continue
            feed.steps_left = feed.every
            if client.backlog > STATE_BACKLOG:
                feed.skipped += 1
            else:
                client.post(notification("state", self.state(feed.ships) | {"skipped": feed.skipped}))
                feed.skipped = 0

    def _announce(self, method: str, params: dict[str, Any]) -> None:
        if hearers := [client for client in self.clients if client.hears_events]:
            text = notification(method, params)
            for client in hearers:
                client.post(text)
