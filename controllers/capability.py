"""What a ship's thrusters can do: its twelve pure motions, and the failures that would cost it one."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.binding import bound
from sim3d.compiled import Array
from sim3d.controllers.allocation.allocator import NO_STEP, new_columns
from sim3d.controllers.array.kernels import find_throttles, refresh_all
from sim3d.controllers.array.thruster_array import ThrusterArray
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

MASS_CHANGE = 0.005
"""Pilots measure the thrusters again when the mass has changed by this share."""

_NEGLIGIBLE = 1e-4
"""A push this small, beside the thrust that is spent on it, is rounding in the model file."""
_EASED, _WORTH_EASING = 0.995, 0.8
"""A push is eased to the first share if it then takes no more than the second share of the thrust."""
_IMPURE = 1e-4
"""A stray this large, beside the thrust that is spent, is from a stuck thruster that cannot be canceled."""


class Effort(NamedTuple):
    """The most that the thrusters can do toward one motion, with no other."""

    acceleration: float
    """m/s^2 or rad/s^2; 0 if the motion is out of reach."""
    throttles: Array


class Capability:
    """Puts questions to an array without disturbing it.

    It follows the ship's mass, but a new one is needed after any change to the thrusters. With `as_built`, it
    answers as if every primary were whole, fed and powered, and every auxiliary off. It uses only the
    thrusters that `among` marks, by default all.
    """

    def __init__(self, array: ThrusterArray, as_built: bool = False, among: Mask | None = None) -> None:
        hardware, states, columns = array.hardware, array.states.copy(), new_columns(len(array))
        if as_built:
            hardware = hardware.copy()
            hardware["health"], hardware["fault"], hardware["auxiliary_mode"] = 1.0, 0, 0
            states["power_limit"] = states["propellant"] = np.inf
            refresh_all(hardware, states)
        self._hardware, self._available = hardware, hardware["available"].copy()
        self._any_stuck_on = bool(states["any_stuck_on"].item())
        self._excluded = columns["excluded"][:-1]
        self._excluded[:] = False if among is None else ~among
        self._mass, self._center, self._inertia = (array.stack[key] for key in ("mass", "center", "inertia"))
        self._longest_arm = float(np.abs(hardware["position"] - self._center).max(initial=0.0)) or 1.0
        example = self._available, self._available, False, NO_STEP, self._available
        self.rows = hardware, array.firing, states, columns, array.stack
        self._solve = bound(find_throttles, *self.rows, then=example)

    def wrench(self, motion: str) -> Array:
        """The force, and torque about the center of mass, that give this motion one unit of acceleration."""
        way = MOTIONS[motion]
        return np.concatenate([self._mass * way[:3], self._inertia[0] @ way[3:]])

    def greatest(self, wrench: Array, main: bool = False) -> Effort:
        """The greatest multiple of a force and torque that the thrusters can give, with nothing else."""
        parts = wrench.tolist()
        stretch = 0.5 * MAX_MAGNITUDE / (max(map(abs, parts)) or 1.0)
        share, throttles = self._allocate(wrench * stretch, main)
        multiple, spent = share * stretch, throttles @ self._available
        push = multiple * (math.hypot(*parts[:3]) + math.hypot(*parts[3:]) / self._longest_arm)
        if push > _NEGLIGIBLE * spent and self._stray(throttles, wrench, multiple) <= _IMPURE * spent:
            return Effort(multiple, throttles)
        return Effort(0.0, np.zeros_like(throttles))

    def worthwhile(self, wrench: Array, main: bool = False) -> float:
        """The `greatest` multiple, or a little less if the last of it is very costly. A nozzle that is a hair
        out of square adds a hair to a push across it, for its whole flow and that of another to cancel it."""
        most, throttles = self.greatest(wrench, main)
        eased = self._allocate(wrench * most * _EASED, main)[1]
        return most * _EASED if (eased - _WORTH_EASING * throttles) @ self._available < 0.0 else most

    def envelope(self, main: bool = False) -> dict[str, Effort]:
        """The greatest pure acceleration in each of the twelve motions."""
        return {motion: self.greatest(self.wrench(motion), main) for motion in MOTIONS}

    def critical(self, groups: dict[str, list[int]]) -> dict[str, list[str]]:
        """For each named group of thruster indexes whose loss would cost the ship a motion, those motions."""
        lost: dict[str, list[str]] = {name: [] for name in groups}
        left_out = self._excluded.copy()
        for motion, effort in self.envelope().items():
            if effort.acceleration == 0.0:
                continue
            wrench = self.wrench(motion)
            # A gentle push uses few thrusters, and the ship can do without any of the others.
            used = self._allocate(wrench * effort.acceleration * 1e-4)[1] > 0.0
            for name, group in groups.items():
                if used[group].any():
                    self._excluded[group] = True
                    if self.greatest(wrench).acceleration == 0.0:
                        lost[name].append(motion)
                    self._excluded[:] = left_out
        return {name: motions for name, motions in lost.items() if motions}

    def _allocate(self, wrench: Array, main: bool = False) -> tuple[float, Array]:
        force, torque = np.ascontiguousarray(wrench, np.float64).reshape(2, 3)
        throttles = np.empty(len(self._available))
        return self._solve(force, torque, main, NO_STEP, throttles), throttles

    def _stray(self, throttles: Array, wrench: Array, multiple: float) -> float:
        """The newtons by which these throttles miss, which only a stuck thruster can make them do."""
        if not self._any_stuck_on:
            return 0.0
        effects = wrenches(self._hardware["position"] - self._center, self._hardware["direction"])
        miss = np.abs(throttles * self._available @ effects - wrench * multiple)
        return float(max(miss[:3].max(), miss[3:].max() / self._longest_arm))
