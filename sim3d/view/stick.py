"""Flying by thrust: the keys and gamepads that pages hold, and the pilot that fires as they ask."""

import threading
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.controllers.capability import MOTIONS, Capability
from sim3d.scenario.commands import parse_command
from sim3d.scenario.commands.base import PilotCommand
from sim3d.view.actions import Stick

if TYPE_CHECKING:
    from sim3d.ship import Ship

FINE_LEVEL = 0.1
_SILENCE = 1.5
"""Seconds. A page repeats what it holds four times a second, so after this long it has been lost."""


class Sticks:
    """What all pages hold. `hear` may be called from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[int, tuple[Stick, float]] = {}
        self._tap: Stick | None = None

    def hear(self, page: int, stick: Stick) -> None:
        with self._lock:
            before = self._held.pop(page, None)
            if not stick.idle:
                self._held[page] = stick, time.monotonic()
                if before is None:
                    self._tap = stick

    def take(self) -> Stick:
        """Their sum, for the coming step. What was let go before any step saw it acts for this one."""
        recent = time.monotonic() - _SILENCE
        with self._lock:
            tap, self._tap = self._tap, None
            sticks = [stick for stick, heard in self._held.values() if heard > recent]
        if len(sticks) < 2:
            return sticks[0] if sticks else tap or Stick()
        axes = np.sum([stick.axes for stick in sticks], axis=0).clip(-1, 1)
        return Stick(tuple(axes.tolist()), any(s.main for s in sticks), any(s.fine for s in sticks))


class ByHand:
    """The pilot that gives one stick's thrust until it is replaced."""

    stage = "by hand"

    def __init__(self, ship: "Ship", stick: Stick) -> None:
        command = parse_command({"ship": ship.name} | _command_for(ship, stick))
        assert isinstance(command, PilotCommand)
        self._pilot: Any = command.pilot(ship)

    @property
    def done(self) -> bool:
        return bool(self._pilot.done)

    @property
    def failure(self) -> str | None:
        return self._pilot.failure or None

    def update(self, ship: Any, dt: float) -> None:
        self._pilot.update(ship, dt)


def _command_for(ship: "Ship", stick: Stick) -> dict[str, Any]:
    """One axis is a standard maneuver. Several are the sum of what each would give alone."""
    scale = FINE_LEVEL if stick.fine else 1.0
    levels = {name: scale * level for name, way in MOTIONS.items() if (level := float(way @ stick.axes)) > 0}
    if len(levels) == 1 and not stick.main:
        ((name, level),) = levels.items()
        return {"do": "maneuver", "name": name, "level": level}
    capability, wrench = Capability(ship.thrusters), np.zeros(6)
    for name, level in levels.items():
        unit = capability.wrench(name)
        wrench += level * unit * capability.greatest(unit).acceleration
    if stick.main:
        layout = ship.thrusters.configuration
        wrench[:3] += scale * layout.available_thrusts[layout.main] @ layout.directions[layout.main]
    force, torque = wrench.reshape(2, 3).tolist()
    return {"do": "thrust", "force": force, "torque": torque, "main": stick.main}
