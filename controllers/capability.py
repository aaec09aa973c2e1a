"""What a ship's thrusters can do: its twelve pure motions, and the failures that would cost it one."""

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.controllers.allocation import NO_STEP, new_columns
from sim3d.controllers.array import ThrusterArray
from sim3d.controllers.array_kernels import find_throttles, refresh_all
from sim3d.errors import MAX_MAGNITUDE, Named
from sim3d.propulsion.building import wrenches

Mask = NDArray[np.bool_]

_PAIRS = (
    ("slide_forward", "slide_backward"),
    ("slide_port", "slide_starboard"),
    ("slide_up", "slide_down"),
    ("roll_starboard", "roll_port"),
    ("pitch_down", "pitch_up"),
    ("yaw_port", "yaw_starboard"),
)
MOTIONS: Named[Array] = Named(
    "maneuver",
    {
        name: sign * axis
        for pair, axis in zip(_PAIRS, np.eye(6), strict=True)
        for name, sign in zip(pair, (1.0, -1.0), strict=True)
    },
)
"""The twelve motions, each as a body-frame linear and angular direction."""

_NEGLIGIBLE = 1e-6
"""A push this small, beside the thrust that is spent on it, is no push."""
_IMPURE = 1e-4
"""A stray this large, beside the thrust that is spent, is from a stuck thruster that cannot be canceled."""


class Effort(NamedTuple):
    """The most that the thrusters can do toward one motion, with no other."""

    acceleration: float
    """m/s^2 or rad/s^2; 0 if the motion is out of reach."""
    throttles: Array


class Capability:
    """Puts questions to an array as it is now, without disturbing it. Make a new one after any change."""

    def __init__(self, array: ThrusterArray) -> None:
        self._array, self._count = array, len(array)
        self._hardware, self._states = array.hardware, array.states.copy()
        self._columns = new_columns(len(array))

    def as_built(self) -> "Capability":
        """The same ship with every primary whole, fed and powered, and no auxiliary."""
        whole = copy.copy(self)
        whole._hardware, whole._states = self._hardware.copy(), self._states.copy()
        for field, value in (("health", 1.0), ("fault", 0), ("auxiliary_mode", 0)):
            whole._hardware[field] = value
        whole._states["power_limit"] = whole._states["propellant"] = np.inf
        refresh_all(whole._hardware, whole._states)
        return whole

    def wrench(self, motion: str) -> Array:
        """The force, and torque about the center of mass, that give this motion one unit of acceleration."""
        body, way = self._array.stack[0], MOTIONS[motion]
        return np.concatenate([body.mass * way[:3], body.inertia @ way[3:]])

    def allocate(self, wrench: Array, among: Mask | None = None, main: bool = False) -> tuple[float, Array]:
        """The share of a force and torque that these thrusters (by default all) give, and the throttles."""
        self._columns["excluded"][:-1] = False if among is None else ~among
        rows = self._hardware, self._array.firing, self._states, self._columns, self._array.stack
        throttles = np.empty(self._count)
        return find_throttles(*rows, wrench[:3], wrench[3:], main, NO_STEP, throttles), throttles

    def greatest(self, wrench: Array, among: Mask | None = None, main: bool = False) -> Effort:
        """The greatest multiple of a force and torque that these thrusters can give, with nothing else."""
        stretch = 0.5 * MAX_MAGNITUDE / np.abs(wrench).max()
        share, throttles = self.allocate(wrench * stretch, among, main)
        if share > 0.0 and self._gives(throttles, wrench * share * stretch):
            return Effort(float(share * stretch), throttles)
        return Effort(0.0, np.zeros(self._count))

    def envelope(self, main: bool = False) -> dict[str, Effort]:
        """The greatest pure acceleration in each of the twelve motions."""
        return {motion: self.greatest(self.wrench(motion), main=main) for motion in MOTIONS}

    def critical(self, groups: dict[str, list[int]]) -> dict[str, list[str]]:
        """For each named group of thruster indexes whose loss would cost the ship a motion, those motions."""
        lost: dict[str, list[str]] = {name: [] for name in groups}
        for motion, effort in self.envelope().items():
            if effort.acceleration == 0.0:
                continue
            wrench = self.wrench(motion)
            # A gentle push uses few thrusters, and the ship can do without any of the others.
            used = self.allocate(wrench * effort.acceleration * 1e-4)[1] > 0.0
            for name, group in groups.items():
                if used[group].any():
                    others = np.ones(self._count, dtype=bool)
                    others[group] = False
                    if self.greatest(wrench, others).acceleration == 0.0:
                        lost[name].append(motion)
        return {name: motions for name, motions in lost.items() if motions}

    def _gives(self, throttles: Array, wanted: Array) -> bool:
        thrusts = throttles * self._hardware["available"]
        arms = self._hardware["position"] - self._array.stack["center"]
        spent = thrusts.sum() * np.repeat([1.0, np.abs(arms).max() or 1.0], 3)
        if not (np.abs(wanted) > _NEGLIGIBLE * spent).any():
            return False
        if not self._states["any_stuck_on"].item():
            return True
        stray = thrusts @ wrenches(arms, self._hardware["direction"]) - wanted
        return bool((np.abs(stray) <= _IMPURE * spent).all())
