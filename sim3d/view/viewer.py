"""Shows a running world in a browser."""

import math
import sys
import time
from collections.abc import Callable
from typing import Self

from sim3d.errors import InputError, UnknownNameError
from sim3d.render.cameras import lead_ship
from sim3d.render.snapshot import Snapshot, snapshot_of
from sim3d.scenario.run import Run
from sim3d.view.cockpit import Cockpit
from sim3d.view.screen import FRAME_SECONDS, Screen
from sim3d.view.server import DEFAULT_PORT
from sim3d.world import World

_MAX_LAG = 1.0
"""Seconds. A world that has fallen further behind the clock does not hurry to catch up."""
_DRAWING_SHARE = 0.2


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
        self.world, self._say = world, say
        self.screen = screen = Screen(title, port, speed, camera)
        self.url = screen.server.url
        if ship is None and controls and (lead := lead_ship(snapshot_of(world))):
            ship = lead.name
        if ship is not None:
            screen.choose_ship(ship, world.ships)
        self._cockpit = None
        if controls:
            self._cockpit = Cockpit(screen, controls if isinstance(controls, Run) else Run.of(world))
        screen.add_plots()
        self._shown = self._snapshot()
        self._draw(self._shown)
        self._due = time.monotonic()
        world.observers.append(self._after_step)
        screen.announce(say)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> None:
        """Keep the page alive, with the world as it is, until Ctrl-C."""
        self.screen.pause()
        self.screen.notify("The flight is over.", math.inf)
        try:
            self._say(f"The flight is over. The view stays at {self.url} until Ctrl-C.")
            while True:
                self._draw(self._snapshot())
                self.screen.attend(0.2)
        except KeyboardInterrupt:
            return

    def close(self) -> None:
        """Stop the server, and let the world run freely again."""
        if self._after_step in self.world.observers:
            self.world.observers.remove(self._after_step)
            if self._cockpit:
                self._cockpit.keyboard.let_go()
        self.screen.server.close()

    def _after_step(self) -> None:
        screen, now = self.screen, time.monotonic()
        self._due = (self._due if now - self._due < _MAX_LAG else now) + self.world.dt / screen.speed
        if now >= max(self._next_frame, self._due):
            screen.attend()
            self._draw(self._snapshot())
        if now < self._due or screen.paused:
            self._wait_for_clock()
        if self._cockpit:
            self._cockpit.keyboard.fly()

    def _wait_for_clock(self) -> None:
        """Until the next step is due, draw the ships gliding through the last one."""
        screen, speed = self.screen, self.screen.speed
        span = self.world.dt / speed
        glide = None
        if span > FRAME_SECONDS:
            before, self._shown = self._shown, self._snapshot()
            glide = before if self._shown.time - before.time < 1.5 * self.world.dt else None
        while screen.paused or (screen.speed == speed and time.monotonic() < self._due):
            if screen.steps_asked:
                screen.steps_asked -= 1
                break
            now = time.monotonic()
            if now >= self._next_frame:
                glide = None if screen.paused else glide
                share = 1 - max(0.0, self._due - now) / (span or 1.0)
                self._draw(glide.toward(self._shown, share) if glide else self._snapshot())
            wake = self._next_frame if screen.paused else min(self._next_frame, self._due)
            screen.attend(max(0.0, wake - time.monotonic()))
            if screen.paused:
                self._due = time.monotonic()
                if self._cockpit:
                    self._cockpit.keyboard.forget_taps()
        if screen.speed != speed:
            self._due = time.monotonic()

    def _snapshot(self) -> Snapshot:
        snapshot = snapshot_of(self.world)
        return self._cockpit.with_chosen_ports(snapshot) if self._cockpit else snapshot

    def _draw(self, snapshot: Snapshot) -> None:
        start = time.thread_time()
        if self._cockpit:
            self._cockpit.refresh()
        self.screen.show(snapshot, self.world.events)
        cost = time.thread_time() - start
        self._next_frame = time.monotonic() + min(1.0, max(FRAME_SECONDS, cost / _DRAWING_SHARE))
