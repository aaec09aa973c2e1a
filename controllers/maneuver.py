"""The twelve standard maneuvers."""

import math

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.array import ThrusterArray
from sim3d.controllers.capability import MOTIONS, Capability, Mask
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError, UnknownNameError, number
from sim3d.spatial import cross, dot, norm, quat, unrotate, vec

MANEUVERS = tuple(MOTIONS)

STANDARD_PODS = {
    "bow": (1.0, 0.0, 0.0),
    "port_front": (1.0, 1.0, 0.0),
    "starboard_front": (1.0, -1.0, 0.0),
    "port_rear": (-1.0, 1.0, 0.0),
    "starboard_rear": (-1.0, -1.0, 0.0),
    "stern": (-1.0, 0.0, 0.0),
}
"""The side of the center of mass on which each pod lies."""


class Maneuver:
    """Accelerate in one of the twelve `MANEUVERS`, for `seconds` or until replaced.

    `level` is a share of the most that the ship can do. A balanced maneuver holds the stronger thrusters
    back, so that the ship makes no other motion. An unbalanced one fires as if nothing were damaged.
    """

    def __init__(
        self, name: str, seconds: float | None = None, level: float = 1.0, balanced: bool = True
    ) -> None:
        if not isinstance(name, str) or name not in MOTIONS:
            raise UnknownNameError("maneuver", name, MOTIONS)
        if not isinstance(balanced, bool | np.bool_):
            raise InputError(f"balanced must be true or false, not {balanced!r}")
        self.name = self.stage = name
        self.seconds = None if seconds is None else number("seconds", seconds, 0)
        self.level, self.balanced = number("level", level, 0, 1), bool(balanced)
        self.done = False
        self.failure: str | None = None
        self._time_left = math.inf if self.seconds is None else self.seconds
        self._plan: _Plan | None = None

    def update(self, ship: Vessel, dt: float) -> None:
        """Fire for the coming step."""
        if self.done:
            return
        array = ship.thrusters
        if self._plan is None or not self._plan.suits(array):
            self._plan = _Plan(array, self.name, self.level, self.balanced, self._plan)
        if not self._plan.possible:
            self.done, self.failure = True, f"the thrusters cannot give {self.name} with no other motion"
            return
        span = min(dt, self._time_left)
        if span > 0.0:
            array.hold(self._plan.throttles(span), span)
        self._time_left -= span
        self.done = self._time_left < 1e-6 * dt


def standard_row(array: ThrusterArray, name: str) -> Mask | None:
    """Which nozzles the six standard pods fire for a maneuver, or None on a ship without those pods."""
    if not STANDARD_PODS.keys() <= array.pods.keys():
        return None
    slide, turn = np.split(MOTIONS[name], 2)
    row = np.zeros(len(array), dtype=bool)
    for pod, (fore, port, _) in STANDARD_PODS.items():
        # A pod exhausts against the way that it is to move. Only roll takes its lever from the beam.
        push = slide + cross(vec(turn), (0.0, port, 0.0) if turn[0] else (fore, 0.0, 0.0))
        if push.any():
            row[[array.index(nozzle.name) for nozzle in array.pods[pod].nozzles(-push)]] = True
    return row & ~array.configuration.main


class _Plan:
    """The throttles of one maneuver, for as long as the thrusters and the ship's mass stay as they are."""

    def __init__(
        self, array: ThrusterArray, name: str, level: float, balanced: bool, last: "_Plan | None"
    ) -> None:
        self._array, self._hardware, self._key = array, array.hardware, _key(array)
        same_layout = last is not None and last._hardware is array.hardware
        self._row: Mask | None = last._row if last and same_layout else standard_row(array, name)
        self._axis, self._sway = vec(MOTIONS[name][3:]), None
        if not balanced and self._row is not None and self._row.any():
            self.possible = True
            self._throttles: Array = np.where(self._row, level, 0.0)
            return

        self._capability = Capability(array) if balanced else Capability(array).as_built()
        self._among, wrench = self._row, self._capability.wrench(name)
        effort = self._capability.greatest(wrench, self._among)
        if effort.acceleration == 0.0 and self._among is not None:
            self._among, effort = None, self._capability.greatest(wrench)
        self.possible = effort.acceleration > 0.0
        # With a thruster stuck on, doing nothing takes thrust too.
        self._idle = self._capability.allocate(np.zeros(6), self._among)[1]
        self._throttles = self._between(effort.throttles, level)

        self._acceleration = effort.acceleration * level
        self._wrench = wrench * self._acceleration
        sway = cross(self._axis, vec(wrench[3:]))
        if balanced and level > 0.0 and norm(sway) > 1e-9 * norm(vec(wrench[3:])):
            self._sway = np.array([0.0, 0.0, 0.0, *sway])

    def suits(self, array: ThrusterArray) -> bool:
        return array is self._array and _key(array) == self._key

    def throttles(self, seconds: float) -> Array:
        if self._sway is None:
            return self._throttles
        # About any but a principal axis, it takes torque to keep a spin from wandering.
        body = self._array.stack[0]
        rate = dot(unrotate(quat(body.orientation), vec(body.angular_velocity)), self._axis)
        rate += 0.5 * self._acceleration * seconds
        multiple, throttles = self._capability.greatest(self._wrench + self._sway * rate**2, self._among)
        return self._between(throttles, min(1.0, 1.0 / multiple)) if multiple > 0.0 else self._throttles

    def _between(self, throttles: Array, level: float) -> Array:
        return np.minimum(self._idle + level * (throttles - self._idle), 1.0)


def _key(array: ThrusterArray) -> tuple[int, bytes, bytes]:
    return array.version, array.stack["center"].tobytes(), array.stack["inertia"].tobytes()
