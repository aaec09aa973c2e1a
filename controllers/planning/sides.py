"""Convex ways to keep every free drift of a transfer out of the sphere, in orbit.

A burn that is cut short leaves the ship between two drifts. It is safe if both keep to one side.
"""

import math
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array

_PHASES = 4
_LONGEST_CHANGE, _CHANGE_SHARE = 1.0, 0.3
"""A ship has this many orbits, or this share of its time, to get onto its helix, and as long to leave it."""


class Side(NamedTuple):
    """Drifts that begin between two times (s from now) stay beyond a plane that touches the sphere.

    Its normal is `way`. With a `rate` (rad/s) that turns about +x, and the ship winds round the orbit's line.
    """

    way: Array
    rate: float = 0.0
    begins: float = -math.inf
    ends: float = math.inf

    def normals(self, times: Array) -> Array:
        """At these seconds from now (n x 3)."""
        cos, sin, (x, y, z) = np.cos(self.rate * times), np.sin(self.rate * times), self.way
        return np.column_stack([np.full(len(times), x), y * cos - z * sin, y * sin + z * cos])

    def later(self, seconds: float) -> "Side":
        """The same side, with its times counted from so much later."""
        return Side(
            self.normals(np.array([seconds]))[0], self.rate, self.begins - seconds, self.ends - seconds
        )

    def kicks(self, times: Array) -> range:
        """Which of the kicks at `times` it binds. Two sides that meet share one, so no burn lies between."""
        first, last = (max(int(np.searchsorted(times, end)) - 1, 0) for end in (self.begins, self.ends))
        return range(first, last + 1 if self.ends > times[0] else 0)


def staying(goal: Array) -> list[list[Side]]:
    """The ways to stay on the side of the sphere where `goal` is."""
    ways = (way / math.hypot(*way) for way in (goal * (1, 0, 0), goal * (0, 0, 1), goal) if way.any())
    return [[Side(way)] for way in {tuple(way): way for way in ways}.values()]


def passing(start: Array, goal: Array, seconds: float, mean_motion: float) -> list[list[Side]]:
    """The ways from behind the target to ahead of it, or back, on a helix. Each has another phase."""
    if start[0] * goal[0] >= 0.0:
        return []
    change = min(_LONGEST_CHANGE * math.tau / mean_motion, _CHANGE_SHARE * seconds)
    ahead = np.array([math.copysign(1.0, goal[0]), 0.0, 0.0])
    return [
        [
            Side(-ahead, ends=change),
            Side(np.array([0.0, math.cos(phase), math.sin(phase)]), mean_motion, change, seconds - change),
            Side(ahead, begins=seconds - change),
        ]
        for phase in np.linspace(0.0, math.tau, _PHASES, endpoint=False)
    ]
