"""Keeps a ship in the corridor to the holds and the speed limit."""

import math

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.rules import SPEED_SHARE, TIP, Zones

_LOOK_AHEAD = 6.0
"""Seconds, besides those of braking. The ship keeps to the speed limit as that will then be."""
CORRIDOR_SECONDS, _STRETCH_SECONDS, _SLOWEST = 600.0, 300.0, 2.0
"""A corridor that would take longer at docking speed is flown faster. A short way between stops is flown
slower, down to this many times the contact speed."""
_AT_HOLD, _STOPPED = 0.01, 0.01
"""A share of a hold's range, and m/s."""
_JUST_PASSED = 1.2
"""A ship that joins the corridor goes back to a hold within this many times its range."""
_SPARE_SECONDS = 2.0
_AT_TIP = 0.95 * TIP


class CorridorRules:
    """One pilot's holds, from the first time that it joins the corridor."""

    def __init__(self, corridors: Rows) -> None:
        self._corridors, self._contact_speed = corridors, float(corridors["contact_speed"][0])
        self._holds: list[tuple[float, float]] | None = None
        self._stretch = -1.0, 0.0
        """Where the ship is next to stop, and how far that was when it set out."""
        self._hold_ends: float | None = None

    @property
    def is_holding(self) -> bool:
        return self._hold_ends is not None

    @property
    def waits_for_resume(self) -> bool:
        return self._hold_ends == math.inf

    @property
    def makes_for_hold(self) -> bool:
        return bool(self._holds and self._holds[0][0] == self._corridors["stop_at"].item())

    def join(self, zones: Zones, distance: float) -> None:
        if self._holds is None:
            self._holds = [hold for hold in zones.holds if hold[0] < _JUST_PASSED * distance]

    def go_on(self) -> None:
        """End the hold that the ship is at, if any."""
        if self._holds and self.is_holding:
            self._holds.pop(0)
        self._hold_ends = None

    def start_again(self) -> None:
        self._holds = self._hold_ends = None

    def watch_holds(self, now: float, distance: float, speed: float, stop_at: float) -> None:
        """Begin a hold once the ship has stopped there, and end it when its time is up."""
        if not self._holds or not self.makes_for_hold:
            return
        at, seconds = self._holds[0]
        if self._hold_ends is None:
            if abs(distance - at) < _AT_HOLD * at and speed < _STOPPED:
                self._hold_ends = math.inf if stop_at == at else now + seconds + _SPARE_SECONDS
        elif now >= self._hold_ends:
            self.go_on()

    def govern(self, zones: Zones, distance: float, docking_speed: float, stop_at: float | None) -> None:
        """Set where the ship is next to stop, and how fast it may go. `stop_at` is None in a retreat."""
        corridor, speed = self._corridors[0], max(docking_speed, zones.entry / CORRIDOR_SECONDS)
        if stop_at is not None:
            stop_at = corridor.stop_at = max(stop_at, self._holds[0][0] if self._holds else 0.0)
            if self._stretch[0] != stop_at:
                self._stretch = stop_at, abs(distance - stop_at)
            speed = min(speed, max(self._stretch[1] / _STRETCH_SECONDS, _SLOWEST * self._contact_speed))
            ahead = np.linspace(0.0, speed * (_LOOK_AHEAD + speed / corridor.axial_acceleration), 4)
            speed = min(speed, *(SPEED_SHARE * zones.speed_at(max(distance - way, 0.0)) for way in ahead))
        corridor.top_speed = speed
        corridor.contact_speed = min(self._contact_speed, speed if distance > _AT_TIP else math.inf)
