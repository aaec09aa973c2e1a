"""Shows a running world in a browser."""

import contextlib
import math
import queue
import sys
import time
from collections.abc import Callable
from typing import Any, Self

from sim3d.errors import InputError, UnknownNameError
from sim3d.render.cameras import check_view, lead_ship
from sim3d.render.capture import snapshot_of
from sim3d.render.marks import MAX_HULLS
from sim3d.scenario.run import Run
from sim3d.view import actions
from sim3d.view.changes import end_event
from sim3d.view.clock import Clock
from sim3d.view.cockpit import Cockpit
from sim3d.view.feed import Feed
from sim3d.view.history import History, Mark
from sim3d.view.server import DEFAULT_PORT, Server
from sim3d.view.stick import Sticks
from sim3d.view.warm_up import warm_up
from sim3d.world import World

_FRAME_SECONDS = 1 / 30
_IDLE_SECONDS = 0.2
_PUBLISHING_SHARE = 0.2
"""Of the time, at most, so that a crowd of ships still moves on."""
_NOTICE_SECONDS = 8.0
_MAX_WAITING_ACTIONS = 1024
_PREPARING = "Getting the controls ready. After installing, this compiles them, which can take a minute."


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Viewer:
    """Attach it to a world, and step the world as usual. Each step then waits for the page's clock.

    `speed` is the time warp to start with; `math.inf` never waits. `camera` is "tracking", "chase", "free"
    or "port", and `ship` names the ship to follow. `controls` adds the cockpit: True, or the `Run` whose
    world this is. The page is on loopback, at `url`.
    """

    def __init__(
        self,
        world: World,
        *,
        speed: float = 1.0,
        camera: str = "tracking",
        ship: str | None = None,
        controls: bool | Run = False,
        port: int = DEFAULT_PORT,
        title: str = "",
        say: Callable[[str], object] = _tell,
    ) -> None:
        if not isinstance(world, World):
            raise InputError(f"A viewer shows a World, not {world!r}")
        if ship is not None and ship not in world.ships:
            raise UnknownNameError("ship", ship, world.ships)
        check_view(camera)
        self.clock = Clock(speed)
        self._camera, self._title, self._say = camera, title, say
        self._notice, self._notice_ends = "", 0.0
        self._actions: queue.Queue[actions.Action] = queue.Queue(_MAX_WAITING_ACTIONS)
        self._sticks, self._feed = Sticks(), Feed()
        self._server = Server(port, self._feed, self._hear)
        self.url = self._server.url
        with contextlib.ExitStack() as on_error:
            on_error.callback(self.close)
            self._attach(world, ship, controls)
            self._server.announce(say)
            if controls:
                self._feed.amend(notice=_PREPARING)
                warm_up()
                self.clock.pause(False)
                self._publish()
            on_error.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self, verdict: tuple[bool, str] | None = None) -> None:
        """Keep the page alive, with the world as it is, until Ctrl-C. `verdict` is whether the flight went
        well, and why."""
        try:
            if verdict:
                self._note_verdict(*verdict)
            self._over = True
            self._publish()
            self._say(f"The flight is over. The view stays at {self.url} until Ctrl-C.")
            while True:
                self._attend(_IDLE_SECONDS)
                self._publish()
        except KeyboardInterrupt:
            return

    def close(self) -> None:
        """Stop the server, and let the world run freely again."""
        self._detach()
        self._server.close()

    def _attach(self, world: World, ship: str | None, controls: bool | Run) -> None:
        self.world, self._ship, self._over = world, ship, False
        self._cockpit = None
        world.observers.append(self._after_step)
        if controls:
            lead = lead_ship(snapshot_of(world))
            run = controls if isinstance(controls, Run) else Run.of(world)
            self._cockpit = Cockpit(run, ship or (lead.name if lead else None), self._notify)
        self._news = world.events.follow(since=world.time)
        self._now = snapshot_of(world)
        self._history = History(self._now)
        self._publish()

    def _detach(self) -> None:
        if self._after_step in self.world.observers:
            self._publish()
            self.world.observers.remove(self._after_step)
            if self._cockpit:
                self._cockpit.close()

    def _after_step(self) -> None:
        self.clock.note_step(self.world.dt)
        if time.monotonic() >= self._next_frame:
            self._publish()
        elif len(self.world.ships) <= MAX_HULLS or self._news:
            self._record()
        self._wait_for_clock()

    def _wait_for_clock(self) -> None:
        """Do what the user asks, until the next step is due."""
        self._attend(0.0)
        while left := self.clock.wait_left():
            if self.clock.paused:
                self._sticks.take()  # A tap during a pause is not saved up.
            if left > _FRAME_SECONDS or time.monotonic() >= self._next_frame:
                self._publish()
            self._attend(min(left, _IDLE_SECONDS))
        if self._cockpit and (stick := self._sticks.take()) != self._cockpit.stick:
            self._try(stick)

    def _hear(self, page: int, action: actions.Action) -> None:
        """On a page's thread. A flood of actions is dropped."""
        if isinstance(action, actions.Stick):
            self._sticks.hear(page, action)
        else:
            with contextlib.suppress(queue.Full):
                self._actions.put_nowait(action)

    def _attend(self, seconds: float) -> None:
        """Do what is waiting, or wait up to `seconds` for one thing. A step comes before what follows it."""
        for _ in range(self._actions.qsize() or int(seconds > 0)):
            try:
                action = self._actions.get(timeout=seconds)
            except queue.Empty:
                return
            self._try(action)
            self._next_frame = 0.0
            if isinstance(action, actions.Step | actions.Start | actions.Rewind):
                return

    def _try(self, action: actions.Action) -> None:
        try:
            self._act(action)
        except InputError as error:
            self._notify(str(error))

    def _act(self, action: actions.Action) -> None:
        match action:
            case actions.Pause(paused):
                self.clock.pause(paused)
                self._notify("")
            case actions.Step():
                self.clock.step()
            case actions.Speed(speed):
                self.clock.set_speed(speed or math.inf)
            case _ if self._cockpit:
                self._cockpit.act(action)

    def _notify(self, text: str) -> None:
        self._notice, self._notice_ends = text, time.monotonic() + _NOTICE_SECONDS

    def _note_verdict(self, ok: bool, reason: str) -> None:
        self._news.append(end_event(self.world.time, ok, reason))

    def _record(self) -> list[Mark]:
        before, self._now = self._now, snapshot_of(self.world)
        if self._now.time < before.time:  # The world was restored, or began another episode.
            self._history = History(self._now)
        events = [self._news.popleft() for _ in range(len(self._news))]
        with self._feed.lock:
            # At every step, since the user's program may stop stepping after any of them.
            self._feed.publish(self._history, self._now)
            return self._history.add(self._now, events)

    def _publish(self) -> None:
        start = time.thread_time()
        self._record()
        self._feed.publish(self._history, self._now, self._state())
        cost = time.thread_time() - start
        self._next_frame = time.monotonic() + min(1.0, max(_FRAME_SECONDS, cost / _PUBLISHING_SHARE))

    def _state(self) -> dict[str, Any]:
        cockpit, speed = self._cockpit, self.clock.speed
        ship = self._now.find(cockpit.name if cockpit else self._ship) or lead_ship(self._now)
        if cockpit and ship and ship.name != cockpit.name:
            cockpit.act(actions.Watch(ship.name))
        elif ship and (ship.stage or ship.thrusts):
            self._ship = ship.name
        return {
            "title": self._title,
            "camera": self._camera,
            "ship": ship and ship.name,
            "dt": self.world.dt,
            "live": not self._over,
            "paused": self.clock.paused,
            "speed": speed if speed < math.inf else None,
            "notice": self._notice if time.monotonic() < self._notice_ends else "",
            "cockpit": cockpit.state() if cockpit and not self._over else None,
        }
