"""The engine client in which colliders touch. It holds one island at a time.

Loading a shape is slow, so loaded bodies are kept, parked far away, and shared by ships that are alike.
"""

from dataclasses import dataclass

import numpy as np

from sim3d.bullet.client import BulletClient, Link, get_pose, get_velocity, set_velocity, step
from sim3d.bullet.proxy import ContactProxy, fits, proxy_row
from sim3d.collision.collider import Collider, SurfaceId
from sim3d.collision.shape import Shape
from sim3d.compiled import Rows
from sim3d.contact.sums import ContactSum
from sim3d.contact.touch import Touch
from sim3d.spatial import IDENTITY, quat

_MAX_PARKED = 8
_PARKING_PITCH = 1e13
_LEAST_ROUNDS, _ROUNDS_PER_RATIO, _MOST_ROUNDS = 50, 20, 100_000
_SMALL_CHANGE = 0.005
"""The engine is not told of a smaller change in stiffness or damping."""
_TOO_SOFT, _TOO_HARD = 0.95, 1.015
"""A step whose springs were farther off is done again. Too hard is the worse, since it makes a false peak."""


@dataclass(eq=False)
class _Loaded:
    shape: Shape
    handle: int
    row: Rows


class ContactScene:
    """Stands the colliders of an island in the engine, and translates between the two."""

    def __init__(self) -> None:
        self.engine = BulletClient()
        self.proxies: list[ContactProxy] = []
        self.springs: dict[SurfaceId, tuple[float, float]] = {}
        self._parked: list[_Loaded] = []
        self._cast: dict[Collider, _Loaded] = {}
        self._surfaces: dict[Collider, tuple[int, ...]] = {}
        self._links: dict[SurfaceId, Link] = {}
        self._surface_ids: dict[Link, SurfaceId] = {}
        self._contact_sums: dict[tuple[int, ...], ContactSum] = {}
        self._muted: list[tuple[SurfaceId, SurfaceId]] = []
        # The engine caps impulses at 1e10, so it is given masses in units of the lightest body's.
        self._mass_unit = 1.0

    def set(self, colliders: dict[Collider, tuple[int, ...]]) -> None:
        """Make these surfaces of these colliders all that is on the scene."""
        if colliders != self._surfaces or not all(fits(proxy.body, proxy.row) for proxy in self.proxies):
            self.clear()
            self._cast = {
                collider: self._take(collider, collider.shape.subset(some))
                for collider, some in colliders.items()
            }
            self._surfaces = colliders
            self._links = {
                (collider, surface): (self._cast[collider].handle, link)
                for collider, some in colliders.items()
                for link, surface in enumerate(some, -1)
            }
            self._surface_ids = {link: place for place, link in self._links.items()}
            self.proxies = [
                ContactProxy(at.handle, collider.body, at.row) for collider, at in self._cast.items()
            ]
            masses = sorted(float(proxy.row["mass"][0]) for proxy in self.proxies)
            self._mass_unit = masses[0]
            # Each round passes a blow through a light body between two heavy ones only by their mass ratio.
            rounds = _ROUNDS_PER_RATIO * masses[-2] / masses[0]
            self.engine.set_solver_rounds(int(min(max(rounds, _LEAST_ROUNDS), _MOST_ROUNDS)))
            for proxy in self.proxies:
                mass, moments = proxy.row["mass"][0], proxy.row["moments"][0]
                self.engine.set_mass(proxy.handle, mass / self._mass_unit, moments / self._mass_unit)
        self.place()

    def clear(self) -> None:
        self.mute([])
        self.set_springs({})
        for loaded in self._cast.values():
            self.engine.place(loaded.handle, (_PARKING_PITCH * (1 + loaded.handle), 0.0, 0.0), IDENTITY)
            self._parked.append(loaded)
        self._cast, self._surfaces, self._contact_sums = {}, {}, {}
        while len(self._parked) > _MAX_PARKED:
            self.engine.remove(self._parked.pop(0).handle)
        if self.engine.worn:
            self.engine.close()
            self.engine, self._parked = BulletClient(), []

    def place(self) -> None:
        """Put each proxy where its collider is."""
        for proxy in self.proxies:
            self.engine.place(proxy.handle, *proxy.pose())

    def mute(self, pairs: list[tuple[SurfaceId, SurfaceId]]) -> None:
        """Let just these pairs of surfaces pass through each other."""
        if pairs != self._muted:
            for on, changed in ((True, self._muted), (False, pairs)):
                for first, second in changed:
                    self.engine.set_collisions(self._links[first], self._links[second], on)
            self._muted = pairs

    def set_springs(self, springs: dict[SurfaceId, tuple[float, float]]) -> bool:
        """Give just these surfaces a stiffness and damping a point. Return whether that is a big change."""
        present, changed, unit = self.springs, [], self._mass_unit
        if present.keys() != springs.keys():
            changed = [place for place in present if place not in springs]
            for collider, surface in changed:
                self.engine.make_rigid(
                    self._links[collider, surface], collider.shape.surfaces[surface].restitution
                )
                del present[collider, surface]
        for place, spring in springs.items():
            if (old := present.get(place, (0.0, 0.0))) is spring:
                continue
            stiffness, damping = spring
            low, high = sorted((old[0] / stiffness, old[1] / damping if damping else 1.0))
            if low < 1 - _SMALL_CHANGE or high > 1 + _SMALL_CHANGE:
                self.engine.make_springy(self._links[place], stiffness / unit, damping / unit)
                present[place] = spring
                if low < _TOO_SOFT or high > _TOO_HARD:
                    changed.append(place)
        for place in changed:
            self.engine.forget_contacts(self._links[place])
        return bool(changed)

    def step(self, length: float) -> list[Touch]:
        """Run the engine once. The colliders stay as they were until `follow`, and so are their touches."""
        engine, client = self.engine, self.engine.client
        for proxy in self.proxies:
            velocity, rate = proxy.aim(length)
            set_velocity(proxy.handle, velocity, rate, client)
        engine.set_step_length(length)
        step(client)
        touching = []
        for point in engine.contact_points():
            if point[8] <= 0:
                contact_sum = self._contact_sums.get(point[1:5]) or self._new_contact_sum(*point[1:5])
                if contact_sum.add(point):
                    touching.append(contact_sum)
        return list(map(ContactSum.touch, touching))

    def follow(self) -> None:
        """Bring the colliders to where the engine's last step took their proxies."""
        client = self.engine.client
        for proxy in self.proxies:
            proxy.follow(get_pose(proxy.handle, client), get_velocity(proxy.handle, client))

    def _new_contact_sum(self, body: int, other: int, link: int, other_link: int) -> ContactSum:
        contact_sum = ContactSum(
            self._surface_ids[body, link], self._surface_ids[other, other_link], self._mass_unit
        )
        self._contact_sums[body, other, link, other_link] = contact_sum
        return contact_sum

    def _take(self, collider: Collider, shape: Shape) -> _Loaded:
        row = proxy_row(collider.body)
        for loaded in self._parked:
            if loaded.shape is shape and all(
                np.abs(loaded.row[name] - row[name]).max() < 1e-12 for name in ("center", "axes")
            ):
                self._parked.remove(loaded)
                return _Loaded(shape, loaded.handle, row)
        handle = self.engine.add_shaped_body(shape, row["center"][0], quat(row["axes"][0]))
        return _Loaded(shape, handle, row)
