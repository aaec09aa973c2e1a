"""Held keys, turned into commands."""

import threading
import time
from collections.abc import Set
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.controllers.capability import Capability
from sim3d.errors import InputError
from sim3d.scenario.run import Run
from sim3d.view.screen import Actions, Screen

if TYPE_CHECKING:
    from sim3d.ship import Ship

MANEUVER_KEYS = {
    "KeyW": "slide_forward",
    "KeyS": "slide_backward",
    "KeyA": "slide_port",
    "KeyD": "slide_starboard",
    "KeyR": "slide_up",
    "KeyF": "slide_down",
    "KeyQ": "roll_port",
    "KeyE": "roll_starboard",
    "ArrowUp": "pitch_up",
    "ArrowDown": "pitch_down",
    "ArrowLeft": "yaw_port",
    "ArrowRight": "yaw_starboard",
}
MAIN_KEY = "Space"
FINE_KEYS = frozenset({"ShiftLeft", "ShiftRight"})
FINE_LEVEL = 0.1
_FLYING_KEYS = frozenset({*MANEUVER_KEYS, MAIN_KEY})
_SILENCE = 1.5
"""Seconds. A page repeats its held keys four times a second, so after this long it has been lost."""
_LEGEND = {
    "fore, aft": {"KeyW": "W", "KeyS": "S"},
    "sideways": {"KeyA": "A", "KeyD": "D"},
    "up, down": {"KeyR": "R", "KeyF": "F"},
    "roll": {"KeyQ": "Q", "KeyE": "E"},
    "pitch": {"ArrowUp": "↑", "ArrowDown": "↓"},
    "yaw": {"ArrowLeft": "←", "ArrowRight": "→"},
    "main engine": {MAIN_KEY: "Space"},
    "fine": {"ShiftLeft": "Shift"},
    "stop spin": {"KeyX": "X"},
    "hold": {"KeyH": "H"},
    "camera": {"KeyC": "C"},
    "pause": {"KeyP": "P"},
    "step": {"Period": "."},
}


class Keyboard:
    """Flies the watched ship while keys are held, and does each of `actions` when its key goes down."""

    def __init__(self, screen: Screen, run: Run, actions: Actions) -> None:
        self._screen, self._run, self._actions = screen, run, actions
        self.always_fine = False
        self._lock = threading.Lock()
        self._pages: dict[int, tuple[frozenset[str], float]] = {}
        self._taps: set[str] = set()
        self._flown: tuple[str, frozenset[str], float] | None = None
        self._pilot: object = None
        screen.server.on_keys(self._hear)
        screen.server.call("listen", sorted({*_FLYING_KEYS, *FINE_KEYS, *actions}))

    @property
    def held(self) -> frozenset[str]:
        """The keys that are down in any page that is still heard from."""
        recent = time.monotonic() - _SILENCE
        with self._lock:
            return frozenset(key for keys, heard in self._pages.values() if heard > recent for key in keys)

    def fly(self) -> None:
        """Before a step: command what the keys ask for. A key that was only tapped acts for this one step."""
        keys = self.held | self.forget_taps()
        level = FINE_LEVEL if self.always_fine or keys & FINE_KEYS else 1.0
        ship = self._run.world.ships.get(self._screen.ship.value)
        wanted = (ship.name, keys & _FLYING_KEYS, level) if ship and keys & _FLYING_KEYS else None
        if wanted == self._flown:
            return
        self.let_go()
        self._flown = wanted
        if ship and wanted:
            try:
                self._pilot = self._run.give({"ship": ship.name} | command_for(ship, *wanted[1:])).pilot
            except InputError as error:
                self._screen.notify(str(error))

    def let_go(self) -> None:
        """End what the keys began, unless another pilot has taken over."""
        ship = self._run.world.ships.get(self._flown[0]) if self._flown else None
        if ship and self._pilot is not None and ship.pilot is self._pilot:
            self._run.give({"do": "coast", "ship": ship.name})
        self._flown = self._pilot = None

    def forget_taps(self) -> set[str]:
        """Forget, and return, the keys that have gone down since the last call."""
        with self._lock:
            taps, self._taps = self._taps, set()
        return taps

    def legend(self) -> str:
        """HTML that names the keys, with the held ones lit."""
        held = self.held
        groups = (
            "".join(f'<kbd class="{"held" * (code in held)}">{cap}</kbd>' for code, cap in keys.items()) + job
            for job, keys in _LEGEND.items()
        )
        return f'<div class="keys"><span>{"</span><span>".join(groups)}</span></div>'

    def _hear(self, page: int, codes: str) -> None:
        keys = frozenset(codes.split()) & {*_FLYING_KEYS, *FINE_KEYS, *self._actions}
        with self._lock:
            pressed = keys - self._pages.pop(page, (frozenset(), 0.0))[0]
            self._taps |= pressed
            if keys:
                self._pages[page] = keys, time.monotonic()
        for key in pressed & self._actions.keys():
            self._screen.later(self._actions[key])


def command_for(ship: "Ship", keys: Set[str], level: float) -> dict[str, Any]:
    """One key is a standard maneuver. Several are the sum of what each would give alone."""
    motions = [MANEUVER_KEYS[key] for key in sorted(keys) if key != MAIN_KEY]
    if len(keys) == 1 and motions:
        return {"do": "maneuver", "name": motions[0], "level": level}
    capability, wrench = Capability(ship.thrusters), np.zeros(6)
    for unit in map(capability.wrench, motions):
        wrench += unit * capability.greatest(unit).acceleration
    if MAIN_KEY in keys:
        layout = ship.thrusters.configuration
        if not layout.main.any():
            raise InputError(f"{ship.name} has no main engine")
        wrench[:3] += layout.available_thrusts[layout.main] @ layout.directions[layout.main]
    force, torque = (level * wrench).reshape(2, 3).tolist()
    return {"do": "thrust", "force": force, "torque": torque, "main": MAIN_KEY in keys}
