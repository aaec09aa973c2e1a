"""What a ship's thrusters can do: its twelve pure motions, and the failures that would cost it one."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.allocation.allocator import NO_STEP, Thrusters, throttle_of, use_only
from sim3d.controllers.allocation.authority import authority
from sim3d.controllers.array.kernels import find_throttles
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.navigation.model import STUCK_ON, wrenches
from sim3d.errors import Named
from sim3d.spatial import vec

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

_WAYS = dict(
    zip(
        MOTIONS,
        (
            f"{kind} {sign}{axis}"
            for kind in ("force along", "torque about")
            for axis in "xyz"
            for sign in "+-"
        ),
        strict=True,
    )
)

MASS_CHANGE = 0.005
"""Pilots measure the thrusters again when the mass has changed by this share."""

_GENTLE_PUSH = 1e-4
"""As a share of the greatest."""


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
        self.thrusters = thrusters = array.as_built() if as_built else array.estimate.scratch()
        self._stack = array.stack
        self._among = np.ones(len(array), bool) if among is None else among
        use_only(thrusters, self._among)

    @functools.cached_property
    def _measure(self) -> Callable[..., float]:
        return bound(_measure, self.thrusters, self._stack, then=(np.zeros(6), False, False, np.zeros(6)))

    def wrench(self, motion: str) -> Array:
        """The force, and torque about the center of mass, that give this motion one unit of acceleration."""
        way, body = MOTIONS[motion], self._stack[0]
        return np.concatenate([body.mass * way[:3], body.inertia @ way[3:]])

    def greatest(self, wrench: Array, main: bool = False, economical: bool = False) -> Effort:
        """The greatest multiple of a force and torque that the thrusters can give, with nothing else.
        An `economical` one gives up the last of it where that is very costly."""
        throttles = np.empty(len(self.thrusters.units))
        return Effort(self._measure(np.array(wrench, float), main, economical, throttles), throttles)

    def envelope(self, main: bool = False) -> dict[str, Effort]:
        """The greatest pure acceleration in each of the twelve motions."""
        return {motion: self.greatest(self.wrench(motion), main) for motion in MOTIONS}

    def critical(self, groups: dict[str, list[int]]) -> dict[str, list[str]]:
        """For each named group of thruster indexes whose loss would cost the ship a motion, those motions."""
        lost: dict[str, list[str]] = {name: [] for name in groups}
        throttles = np.empty(len(self.thrusters.units))
        for motion, effort in self.envelope().items():
            if effort.acceleration == 0.0:
                continue
            wrench = self.wrench(motion)
            # A gentle push uses few thrusters, and the ship can do without any of the others.
            force, torque = np.split(wrench * effort.acceleration * _GENTLE_PUSH, 2)
            find_throttles(self.thrusters, self._stack, force, torque, False, NO_STEP, throttles)
            for name, group in groups.items():
                if throttles[group].any():
                    others = self._among.copy()
                    others[group] = False
                    use_only(self.thrusters, others)
                    if self.greatest(wrench).acceleration == 0.0:
                        lost[name].append(motion)
                    use_only(self.thrusters, self._among)
        return {name: motions for name, motions in lost.items() if motions}


def why_lacking(array: ThrusterArray, motions: list[str]) -> str | None:
    """In one sentence, why an array cannot give these of the `MOTIONS`. None if there are none."""
    if not motions:
        return None
    units, states = array.estimate.units, array.estimate.states
    helps = (
        wrenches(units["position"] - array.stack["center"], units["direction"])
        @ np.array([MOTIONS[m] for m in motions]).T
    )
    starved = set(units["tank"][(helps > 0.0).any(axis=1) & ~units["main"]].tolist())
    empty = [
        repr(name) for i, name in enumerate(array.tanks) if i in starved and states["propellant"][0, i] <= 0.0
    ]
    if empty:
        return (
            f"the tank {empty[0]} is empty"
            if len(empty) == 1
            else f"the tanks {' and '.join(empty)} are empty"
        )
    named = [f"{motion} ({_WAYS[motion]})" for motion in motions]
    if len(named) == len(MOTIONS):
        named[1:] = ["any other motion"]
    lack = f"the thrusters cannot give {' or '.join(named)}"
    stuck = [repr(array[i].name) for i in np.flatnonzero(units["fault"] == STUCK_ON).tolist()]
    if states["power_limit"].item() == 0.0:
        return f"the power limit is 0, so {lack}"
    return f"with {' and '.join(stuck)} stuck on, {lack}" if stuck else lack


@kernel
def _measure(
    thrusters: Thrusters, stacks: Rows, wrench: Array, main: bool, economical: bool, throttles: Array
) -> float:
    multiple = authority(thrusters, vec(stacks[0].center), vec(wrench), vec(wrench[3:]), main, economical)
    for i in range(len(throttles)):
        throttle = 1.0 if thrusters.units[i].fault == STUCK_ON else throttle_of(thrusters, i)
        throttles[i] = throttle if multiple > 0.0 else 0.0
    return multiple
