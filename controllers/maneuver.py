"""The twelve standard maneuvers."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.allocation.allocator import (
    NO_STEP,
    Thrusters,
    allocate,
    cost_of,
    throttle_of,
    thrust_of,
)
from sim3d.controllers.allocation.authority import greatest_multiple
from sim3d.controllers.array.pulses import time_pulse
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.capability import MASS_CHANGE, MOTIONS, Capability, Mask, why_lacking
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import body_rate
from sim3d.controllers.pilots.mishaps import MishapWatch
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError, UnknownNameError, number
from sim3d.spatial import ZERO, Vec, add_scaled, cross, dot, norm, scale, times, vec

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
_WORTH_CHOOSING = 1.001
"""A gentle maneuver is allocated afresh if the hardest one, scaled down, costs this many times as much."""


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
        self._mishaps: MishapWatch | None = None

    def update(self, ship: Vessel, dt: float) -> None:
        """Fire for the coming step."""
        if self.done:
            return
        self._mishaps = self._mishaps or MishapWatch(ship.estimate)
        array, span = ship.thrusters, min(dt, self._time_left)
        if self._plan is None or not self._plan.suits(array):
            self._plan = _Plan(array, self.name, self.level, self.balanced)
        if self._plan.fire is None:
            self.done, self.failure = True, why_lacking(array, [self.name])
            return
        if span > 0.0:
            self._plan.fire(span)
        self._time_left -= span
        self.done = self._time_left < 1e-6 * dt
        if self.done:
            self.failure = self._mishaps.news()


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


class Order(NamedTuple):
    """A maneuver, as compiled code reads it."""

    motion: Array
    level: float
    ease: float
    """The share of the greatest push that is economical."""
    balanced: bool
    by_table: bool
    """Whether the standard pods fire it, all together."""


class _Plan:
    """How to fire one maneuver, for as long as the thrusters stay as they are."""

    fire: Callable[[float], object] | None = None
    """Starts the pulses for this many seconds. None if the motion is out of reach."""

    def __init__(self, array: ThrusterArray, name: str, level: float, balanced: bool) -> None:
        self._stack, self._version, self._mass = array.stack, array.version, array.stack["mass"].item()
        row = _standard_row(array, name)
        if row is not None and not balanced:
            self.fire = functools.partial(array.hold, row * level)
            return
        for among in (None,) if row is None else (row, None):
            capability = Capability(array, as_built=not balanced, among=among)
            wrench = capability.wrench(name)
            if most := capability.greatest(wrench).acceleration:
                ease = capability.greatest(wrench, economical=True).acceleration / most
                rows = capability.thrusters, array.stack, np.zeros((2, len(array)))
                self.fire = bound(
                    _fire, *rows, Order(MOTIONS[name], level, ease, balanced, among is not None), then=(0.0,)
                )
                return

    def suits(self, array: ThrusterArray) -> bool:
        same = array.stack is self._stack and array.version == self._version
        return same and abs(array.stack["mass"].item() - self._mass) <= MASS_CHANGE * self._mass


@rule
def _push_hard(thrusters: Thrusters, center: Vec, force: Vec, torque: Vec, ease: float) -> float:
    """Allocate `ease` of the greatest multiple of this force and torque, and return that multiple."""
    most = ease * greatest_multiple(thrusters, center, force, torque, False)
    if ease < 1.0:
        allocate(thrusters, center, scale(force, most), scale(torque, most), False, NO_STEP)
    return most


@kernel
def _fire(thrusters: Thrusters, stacks: Rows, work: Array, order: Order, seconds: float) -> None:
    """Start the pulses of one step, for the ship's mass as it is now. `work` (2 x n) is working space."""
    idle, scaled = work[0], work[1]
    motion, level, ease, balanced, by_table = order
    body: BodyEstimate = stacks[0]
    center, force, axis = vec(body.center), vec(motion), vec(motion[3:])
    # Doing nothing takes thrust if a thruster is stuck on, and `level` is measured from there.
    if thrusters.states[0].any_stuck_on:
        allocate(thrusters, center, ZERO, ZERO, False, NO_STEP)
        for i in range(len(idle)):
            idle[i] = throttle_of(thrusters, i)
    torque = times(body.inertia, axis)
    acceleration = level * _push_hard(thrusters, center, force, torque, ease)

    # About any but a principal axis, it takes torque to keep a spin from wandering.
    sway, share, force = cross(axis, torque), level, scale(force, acceleration)
    wanted = scale(torque, acceleration)
    if balanced and acceleration > 0.0 and norm(sway) > 1e-9 * norm(torque):
        rate = dot(body_rate(body), axis) + 0.5 * acceleration * seconds
        steadied = add_scaled(wanted, sway, rate * rate)
        multiple = _push_hard(thrusters, center, ZERO, steadied, ease)
        if multiple > 0.0:
            share, wanted = min(1.0, 1.0 / multiple), steadied
        else:
            _push_hard(thrusters, center, vec(motion), torque, ease)
    cost = 0.0
    for i in range(len(idle)):
        scaled[i] = idle[i] + share * (throttle_of(thrusters, i) - idle[i])
        cost += scaled[i] * thrusters.units[i].available * cost_of(thrusters, i)

    # The hardest push may need thrusters that a gentle one can do without. If not, all share the work.
    cheaper = False
    if share < 1.0 and acceleration > 0.0 and not by_table:
        allocate(thrusters, center, force, wanted, False, NO_STEP)
        for i in range(len(idle)):
            cost -= _WORTH_CHOOSING * thrust_of(thrusters, i) * cost_of(thrusters, i)
        cheaper = cost > 0.0
    for i in range(len(idle)):
        throttle = throttle_of(thrusters, i) if cheaper else scaled[i]
        time_pulse(thrusters.units[i], thrusters.firing[i], min(throttle, 1.0), seconds)
