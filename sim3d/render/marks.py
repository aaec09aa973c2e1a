"""What is drawn beside the hulls, the same way in the browser as in pictures: colors, trails and labels."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from sim3d.compiled import Array
from sim3d.events import Contact
from sim3d.render.snapshot import Figure, Snapshot
from sim3d.spatial import Vec
from sim3d.units import quantity

Color = tuple[int, int, int]

JET: Color = (110, 185, 255)
MAIN_JET: Color = (255, 150, 60)
TRAIL: Color = (40, 160, 175)
CONTACT: Color = (255, 225, 70)
KEEP_OUT: Color = (255, 110, 100)
CORRIDOR: Color = (100, 225, 155)
DRIFT: Color = (200, 160, 255)
WEAK: Color = (255, 125, 0)
DEAD: Color = (255, 20, 10)
PLUME_WIDTH = 0.13
"""The greatest radius of a plume, as a share of its length."""
DAMAGE_MARK = 0.024
"""The radius of the mark on a damaged thruster, as a share of its ship's."""
MAX_HULLS = 48
FAR_RADII = 30
"""A ship that is further off than this many of its radii gets a label."""
_TRAIL_POINTS = 240
_LEAST_FORCE = 0.005
"""Newtons. Less would be labeled as none."""


class Trails:
    """The recent path of each ship's center of mass, in the world frame."""

    def __init__(self) -> None:
        self.paths: dict[str, deque[Vec]] = {}
        self._time = -math.inf

    def extend(self, snapshot: Snapshot) -> None:
        """Add a moment. An earlier one than the last starts the trails afresh."""
        known = self.paths if snapshot.time >= self._time else {}
        self.paths, self._time = {}, snapshot.time
        for figure in snapshot.figures:
            path = known.get(figure.name) or deque([figure.position], _TRAIL_POINTS)
            if math.dist(path[-1], figure.position) > 0.2 * figure.look.radius:
                path.append(figure.position)
            self.paths[figure.name] = path


def near_and_far(figures: Iterable[Figure], origin: Array) -> tuple[list[Figure], list[Figure]]:
    """The ships that are drawn in full, which are the nearest, and the rest, which are dots."""
    place = origin.tolist()
    by_range = sorted(figures, key=lambda figure: math.dist(figure.position, place))
    return by_range[:MAX_HULLS], by_range[MAX_HULLS:]


def damage_color(lost: float) -> Color:
    """For a thruster that has lost this share of its thrust."""
    return DEAD if lost >= 1.0 else WEAK


def hardest_contacts(snapshot: Snapshot) -> tuple[Contact, ...]:
    """For each pair of ships that push on each other, the touch with the greatest force."""
    pressing = [contact for contact in snapshot.contacts if math.hypot(*contact.force) >= _LEAST_FORCE]
    pressing.sort(key=lambda contact: math.hypot(*contact.force))
    return tuple({frozenset(contact.ships): contact for contact in pressing}.values())


def contact_arrow(contact: Contact, snapshot: Snapshot) -> tuple[Array, str]:
    """The two ends of an arrow along a contact's force, and the size of that force in words."""
    force = math.hypot(*contact.force)
    radii = [figure.look.radius for name in contact.ships if (figure := snapshot.find(name))]
    span = np.multiply(contact.force, 0.5 * min(radii, default=1.0) / (force or 1.0))
    return np.array([contact.point, contact.point + span]), quantity(force, "N")


def far_label(figure: Figure, origin: Array) -> str | None:
    """A ship's name and range, if it is too far off to be made out."""
    distance = math.dist(figure.position, origin)
    return f"{figure.name}  {quantity(distance, 'm')}" if distance > FAR_RADII * figure.look.radius else None
