"""The other ships that a planned coast must miss."""

import math

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.planning.hulls import members_of, radius_of
from sim3d.controllers.protocol import Vessel

_MOST_SHIPS = 24
_ROOM = 1.3
"""Times the two ships' radii."""
PLANNED_ROOM = 1.6
"""A plan leaves this many times the room that it must."""
_NEARER = 0.9
"""A ship that is already within that room may come to this share of its distance."""


class Bystanders:
    """The nearest ships, as they are now. Places are from the target's center, or else the world's origin.

    One with a pilot may either coast or keep its place, so it counts twice.
    """

    def __init__(self, own: Estimate, target: Vessel | None, ignores_target: bool = True) -> None:
        ignored = members_of(own.ship) + (members_of(target) if target and ignores_target else [])
        others = [own.of(ship) for ship in own.ship.neighbors if ship not in ignored]
        others = sorted(
            (each for each in others if each.known), key=lambda each: math.dist(each.position, own.position)
        )
        origin = (target, own.of(target).stack) if target else None
        self._tracks: list[tuple[Vessel, Coasting, bool]] = []
        radii = []
        for other in others[:_MOST_SHIPS]:
            coasting = Coasting(own.frame, (other.ship, other.stack), origin)
            room = min(
                _ROOM * (radius_of(own) + radius_of(other)), _NEARER * math.dist(other.position, own.position)
            )
            for coasts in (True, False) if other.ship.pilot else (True,):
                self._tracks.append((other.ship, coasting, coasts))
                radii.append(room)
        self.radii = np.array(radii)

    def __bool__(self) -> bool:
        return bool(self._tracks)

    @property
    def ships(self) -> list[Vessel]:
        """In the order of `radii`."""
        return [ship for ship, _, _ in self._tracks]

    def paths(self, times: Array) -> Array:
        """Where each will be (m x n x 3), in the order of `radii`."""
        paths = np.empty((len(self._tracks), len(times), 3))
        for path, (_, coasting, coasts) in zip(paths, self._tracks, strict=True):
            path[:] = coasting.path(times)[:, :3] if coasts else coasting.state[:3]
        return paths

    def within_reach(self, place: Array, seconds: float) -> Vessel | None:
        """A ship that could touch this one, were it at `place` after these seconds."""
        distances = np.linalg.norm(self.paths(np.array([seconds]))[:, 0] - place, axis=1)
        return next((self.ships[k] for k in np.flatnonzero(distances < self.radii / _ROOM)), None)

    def in_the_way(self, times: Array, places: Array) -> Vessel | None:
        """A ship that this path (n x 3) would pass too near, if any."""
        if not self._tracks:
            return None
        apart = places - self.paths(times)
        starts, ways = apart[:, :-1], np.diff(apart, axis=1)
        shares = (-(starts * ways).sum(axis=2) / ((ways * ways).sum(axis=2) + 1e-300)).clip(0.0, 1.0)
        distances = np.linalg.norm(starts + shares[..., None] * ways, axis=2).min(axis=1)
        return next((self._tracks[k][0] for k in np.flatnonzero(distances < self.radii)), None)
