"""The twelve standard maneuvers."""

import math

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.array import ThrusterArray
from sim3d.controllers.capability import MOTIONS, Capability, Mask
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError, UnknownNameError, number
from sim3d.spatial import ZERO, cross, dot, norm, quat, scale, unrotate, vec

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
        array, span = ship.thrusters, min(dt, self._time_left)
        if self._plan is None or not self._plan.suits(array):
            self._plan = _Plan(array, self.name, self.level, self.balanced)
        throttles = self._plan.throttles(span)
        if throttles is None:
            self.done, self.failure = True, f"the thrusters cannot give {self.name} with no other motion"
            return
        if span > 0.0:
            array.hold(throttles, span)
        self._time_left -= span
        self.done = self._time_left < 1e-6 * dt


def _standard_row(array: ThrusterArray, name: str) -> Mask | None:
    """Which nozzles the six standard pods fire for a maneuver, or None on a ship that lacks them."""
    if not STANDARD_PODS.keys() <= array.pods.keys():
        return None
    slide, turn = np.split(MOTIONS[name], 2)
    row = np.zeros(len(array), dtype=bool)
    for pod, (fore, port, _) in STANDARD_PODS.items():
        # A pod exhausts against the way that it is to move. Only roll takes its lever from the beam.
        push = slide + cross(vec(turn), (0.0, port, 0.0) if turn[0] else (fore, 0.0, 0.0))
        if push.any():
            row[[array.index(nozzle.name) for nozzle in array.pods[pod].nozzles(-push)]] = True
    row &= ~array.configuration.main
    return row if row.any() else None


class _Plan:
    """The throttles of one maneuver, for as long as the thrusters stay as they are."""

    def __init__(self, array: ThrusterArray, name: str, level: float, balanced: bool) -> None:
        self._array, self._stack, self._version = array, array.stack, array.version
        self._name, self._level, self._balanced = name, level, balanced
        self._row = _standard_row(array, name)
        self._capability = Capability(array, as_built=not balanced)
        self._axis = vec(MOTIONS[name][3:].tolist())
        self._center, self._inertia = array.stack["center"], array.stack["inertia"]
        self._mass_aimed_for = b""
        self._throttles: Array | None = None
        self._sway = ZERO

    def suits(self, array: ThrusterArray) -> bool:
        return array is self._array and array.stack is self._stack and array.version == self._version

    def throttles(self, seconds: float) -> Array | None:
        """For the coming `seconds`; None if the motion is out of reach."""
        mass = self._center.tobytes() + self._inertia.tobytes()
        if mass != self._mass_aimed_for:
            self._mass_aimed_for = mass
            self._aim()
        if self._throttles is None or self._sway == ZERO:
            return self._throttles
        # About any but a principal axis, it takes torque to keep a spin from wandering.
        spin = unrotate(quat(self._stack["orientation"][0]), vec(self._stack["angular_velocity"][0]))
        rate = dot(spin, self._axis) + 0.5 * self._acceleration * seconds
        wanted = self._wrench * self._acceleration + (ZERO + scale(self._sway, rate**2))
        multiple, throttles = self._capability.greatest(wanted, self._among)
        return self._scaled(throttles, min(1.0, 1.0 / multiple)) if multiple > 0.0 else self._throttles

    def _aim(self) -> None:
        if not self._balanced and self._row is not None:
            self._throttles = np.where(self._row, self._level, 0.0)
            return
        self._among, self._wrench = self._row, self._capability.wrench(self._name)
        most, throttles = self._capability.greatest(self._wrench, self._among)
        if most == 0.0 and self._among is not None:
            self._among, (most, throttles) = None, self._capability.greatest(self._wrench)
        self._idle, self._acceleration = self._capability.idle(self._among), most * self._level
        self._throttles = self._scaled(throttles, self._level) if most > 0.0 else None

        torque = vec(self._wrench[3:].tolist())
        sway = cross(self._axis, torque)
        sways = self._balanced and self._level > 0.0 and norm(sway) > 1e-9 * norm(torque)
        self._sway = sway if sways else ZERO

    def _scaled(self, throttles: Array, level: float) -> Array:
        """From doing nothing, which takes thrust if a thruster is stuck on, `level` of the way to these."""
        return throttles if level == 1.0 else np.minimum(self._idle + level * (throttles - self._idle), 1.0)
