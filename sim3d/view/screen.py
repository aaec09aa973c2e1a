"""The page that shows a live world or a recording: the scene, cameras, time controls and plots."""

import contextlib
import math
import os
import queue
import sys
import time
import webbrowser
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sim3d.errors import InputError, UnknownNameError, positive
from sim3d.events import Event
from sim3d.render import cameras
from sim3d.render.snapshot import Figure, Snapshot
from sim3d.view import overlay
from sim3d.view.plots import Plots
from sim3d.view.scene import Scene
from sim3d.view.server import Server

Actions = dict[str, Callable[[], object]]

FRAME_SECONDS = 1 / 30
_SPEEDS = (0.1, 0.25, 1.0, 2.0, 5.0, 10.0, 25.0, 50.0, 100.0, math.inf)
_PLOT_SECONDS = 0.5
_NOTICE_SECONDS = 8.0
_MAX_WAITING_ACTIONS = 256


class Screen:
    """What the user does in the page is queued, and done by `attend` on the thread that owns the screen."""

    def __init__(self, title: str, port: int, speed: float, camera: str) -> None:
        self.speed = math.inf if speed == math.inf else positive("speed", speed)
        cameras.check_view(camera)
        self.paused, self.steps_asked = False, 0
        self.footer = ""
        """More HTML for the overlay."""
        self._actions: queue.Queue[Callable[[], object]] = queue.Queue(_MAX_WAITING_ACTIONS)
        self._notice, self._notice_ends = "", 0.0
        self._shot: object = None
        self._ship_chosen, self._next_plot = False, 0.0

        self.server = Server(port)
        self.server.call("title", f"{title} · sim3d" if title else "sim3d")
        gui: Any = self.server.viser.gui  # its controls' values are wrongly typed as read-only
        self.gui = gui
        self._scene = Scene(self.server.viser)
        self.ship = gui.add_dropdown("Ship", [""])
        self.on(self.ship.on_update, lambda: setattr(self, "_ship_chosen", True))
        self.camera = gui.add_dropdown("Camera", cameras.VIEWS, initial_value=camera)
        speeds = {_speed_name(value): value for value in sorted({*_SPEEDS, self.speed})}
        warp = gui.add_dropdown("Time warp", list(speeds), initial_value=_speed_name(self.speed))
        self.on(warp.on_update, lambda: setattr(self, "speed", speeds.get(warp.value, self.speed)))
        self.buttons("Time", {"Pause": self.pause, "Step": self.step, "Play": self.play})
        self.tabs = gui.add_tab_group(order=1e6)
        self._plots: Plots | None = None

    def add_plots(self) -> None:
        """Give the plots their tab, after any others."""
        with self.tabs.add_tab("Plots"):
            self._plots = Plots(self.gui)

    def announce(self, say: Callable[[str], object]) -> None:
        """Tell the user where the page is, and open it if they are at a desktop."""
        say(f"The view is at {self.server.url}")
        desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        if desktop and sys.stderr.isatty():
            webbrowser.open(self.server.url)

    def pause(self) -> None:
        self.paused = True

    def play(self) -> None:
        self.paused, self.steps_asked = False, 0

    def step(self) -> None:
        self.paused, self.steps_asked = True, self.steps_asked + 1

    def notify(self, text: str, seconds: float = _NOTICE_SECONDS) -> None:
        """Show a few words for a while."""
        self._notice, self._notice_ends = text, time.monotonic() + seconds

    def later(self, action: Callable[[], object]) -> None:
        """Queue an action, from any thread. A flood of them is dropped."""
        with contextlib.suppress(queue.Full):
            self._actions.put_nowait(action)

    def on(self, register: Callable[[Any], object], action: Callable[[], object]) -> None:
        """Have `action` follow each use of a control by a page, given the control's `on_update`."""

        async def heard(event: Any) -> None:
            if event.client_id is not None:
                self.later(action)

        register(heard)

    def buttons(self, label: str, actions: Actions) -> None:
        """Add a row of buttons."""
        row = self.gui.add_button_group(label, list(actions))

        async def clicked(_: object) -> None:
            if row.value in actions:
                self.later(actions[row.value])

        row.on_click(clicked)

    def attend(self, seconds: float = 0.0) -> None:
        """Do what the user has asked for, waiting up to `seconds` for the first thing."""
        with contextlib.suppress(queue.Empty):
            for place in range(self._actions.qsize() + 1):
                action = self._actions.get(block=place == 0 and seconds > 0, timeout=seconds)
                try:
                    action()
                except InputError as error:
                    self.notify(str(error))

    def show(self, snapshot: Snapshot, events: Sequence[Event]) -> None:
        """Draw a moment, with the events up to it."""
        ship, now = self._watched(snapshot), time.monotonic()
        pace = "paused" if self.paused else _speed_name(self.speed)
        notice = self._notice if now < self._notice_ends else ""
        html = overlay.instruments(ship, snapshot.time, pace, events, notice) + self.footer
        with self.server.viser.atomic():
            camera = cameras.camera_for(self.camera.value, ship, snapshot)
            if (shot := (self.camera.value, self.ship.value, camera.near)) != self._shot:
                self._shot = shot
                self._scene.cut(camera)
            self._scene.show(snapshot, camera)
            self.server.call("show", html + (overlay.RETICLE if camera.inside else ""))
        if ship and self._plots:
            self._plots.add(snapshot.time, ship)
            if now >= self._next_plot:
                self._next_plot = now + _PLOT_SECONDS
                self._plots.refresh(ship.docking is not None)

    def choose_ship(self, name: str, names: Iterable[str]) -> None:
        """Watch this ship, one of `names`, from now on."""
        if name not in (choices := list(names)):
            raise UnknownNameError("ship", name, choices)
        offer(self.ship, choices)
        self.ship.value, self._ship_chosen = name, True

    def _watched(self, snapshot: Snapshot) -> Figure | None:
        """Until one is chosen, the first ship that is seen to do something."""
        offer(self.ship, [figure.name for figure in snapshot.figures])
        if not self._ship_chosen and (lead := cameras.lead_ship(snapshot)):
            self.ship.value, self._ship_chosen = lead.name, bool(lead.stage or lead.thrusts)
        return snapshot.find(self.ship.value)


def offer(dropdown: Any, options: Sequence[str]) -> None:
    """Set a drop-down's options, keeping its choice if that is still among them."""
    choices = tuple(options) or ("",)
    if dropdown.options != choices:
        dropdown.options = choices


def _speed_name(speed: float) -> str:
    return "fastest" if speed == math.inf else f"{speed:g}x"
