"""The colliders of one island, as they stand in pybullet while they may touch."""

from collections.abc import Iterable
from typing import Any

from sim3d.bullet.client import Link, get_pose, get_velocity, set_pose, set_velocity, step
from sim3d.bullet.proxy import Proxy, fits, proxy_row
from sim3d.bullet.shape_cache import LoadedBody, ShapeCache
from sim3d.collision.collider import Collider, SurfaceId
from sim3d.compiled import Rows
from sim3d.contact.sums import ContactSum
from sim3d.contact.touch import Touch
from sim3d.errors import DivergenceError
from sim3d.spatial import Vec, dot, scale

_LEAST_ROUNDS, _ROUNDS_PER_RATIO, _MOST_ROUNDS = 50, 20, 100_000
MAX_CRUSH_RATIO = _MOST_ROUNDS // _ROUNDS_PER_RATIO
"""The most times heavier that two bodies may be than one that is squeezed between them."""
_OPPOSED = -0.5
"""The cosine between two contacts' normals, below which they squeeze."""


class ContactScene:
    """Puts one island at a time into pybullet, and translates between the two."""

    def __init__(self) -> None:
        self.cache = ShapeCache()
        self._surfaces: dict[Collider, tuple[int, ...]] = {}
        self._rows: dict[Collider, Rows] = {}
        self._forget_bodies()

    def _forget_bodies(self) -> None:
        self._bodies: list[LoadedBody] = []
        self._proxies: list[Proxy] = []
        self._links: dict[SurfaceId, Link] = {}
        self._contact_sums: dict[tuple[int, ...], ContactSum] = {}
        self._muted: list[tuple[SurfaceId, SurfaceId]] = []
        self._mass_unit = 1.0
        self._touching = self._has_touched = False

    def __getstate__(self) -> dict[str, Any]:
        """The rows are state, since the masses in them may lag the true ones. The bodies are loaded again."""
        return {"cache": self.cache, "_surfaces": self._surfaces, "_rows": self._rows}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget_bodies()

    def set(self, surfaces: dict[Collider, tuple[int, ...]]) -> None:
        """Make these surfaces of these colliders all that is in the scene, each where it now is."""
        if surfaces != self._surfaces or not all(fits(c.body, row) for c, row in self._rows.items()):
            self.unload()
            self._surfaces, self._rows = surfaces, {c: proxy_row(c.body) for c in surfaces}
        elif self._has_touched and not (self._touching or self._muted):
            self.unload()  # So that what pybullet remembers of one contact cannot change the next.
        if not self._proxies:
            self._load()
        self.place()

    def unload(self) -> None:
        """Give the bodies back to the cache, as they were taken."""
        self.mute([])
        self.cache.park(self._bodies)
        self._forget_bodies()

    def note_clear(self, colliders: Iterable[Collider]) -> None:
        """Hear that these colliders have taken a step in which they could touch nothing."""
        if self._touching and not self._surfaces.keys().isdisjoint(colliders):
            self._touching = False

    def place(self) -> None:
        """Put each proxy where its collider is."""
        for proxy in self._proxies:
            set_pose(proxy.handle, *proxy.pose(), self._client.id)

    def mute(self, pairs: list[tuple[SurfaceId, SurfaceId]]) -> None:
        """Let the first surface of just these pairs pass through the whole collider of the second."""
        if pairs != self._muted:
            for on, changed in ((True, self._muted), (False, pairs)):
                for head, (target, _) in changed:
                    for index in self._surfaces[target] if head in self._links else ():
                        self._client.set_collisions(self._links[head], self._links[target, index], on)
            self._muted, self._has_touched = pairs, True

    def step(self, length: float) -> list[Touch]:
        """Step pybullet once. The colliders stay as they were until `follow`, and so are their touches."""
        client = self._client
        for proxy in self._proxies:
            velocity, rate = proxy.begin(length)
            set_velocity(proxy.handle, velocity, rate, client.id)
        client.set_step_length(length)
        client.keep_only_close_points(True)
        step(client.id)
        client.keep_only_close_points(False)
        touching = []
        for point in client.contact_points():
            if point[8] <= 0:
                contact_sum = self._contact_sums.get(point[1:5]) or self._new_contact_sum(*point[1:5])
                if contact_sum.add(point):
                    touching.append(contact_sum)
        self._touching = bool(touching)
        self._has_touched |= self._touching
        touches = list(map(ContactSum.touch, touching))
        if len(touches) > 1:
            _refuse_crush(touches)
        return touches

    def follow(self) -> None:
        """Bring the colliders to where pybullet's last step took their proxies."""
        client = self._client.id
        for proxy in self._proxies:
            proxy.finish(get_pose(proxy.handle, client), get_velocity(proxy.handle, client))

    def _new_contact_sum(self, body: int, other: int, link: int, other_link: int) -> ContactSum:
        contact_sum = ContactSum(
            self._surface_ids[body, link], self._surface_ids[other, other_link], self._mass_unit
        )
        self._contact_sums[body, other, link, other_link] = contact_sum
        return contact_sum

    def _load(self) -> None:
        self._client = self.cache.client
        masses = sorted(float(row["mass"][0]) for row in self._rows.values())
        # pybullet caps impulses at 1e10, so it is given masses in units of the lightest body's.
        unit = self._mass_unit = masses[0]
        # Each round passes a blow through a light body between two heavy ones only by their mass ratio.
        rounds = _ROUNDS_PER_RATIO * masses[-2] / masses[0]
        self._client.set_solver_rounds(int(min(max(rounds, _LEAST_ROUNDS), _MOST_ROUNDS)))
        for collider, surfaces in self._surfaces.items():
            row = self._rows[collider]
            body = self.cache.take(collider.shape.subset(surfaces), row)
            self._client.set_mass(body.handle, row["mass"][0] / unit, row["moments"][0] / unit)
            self._bodies.append(body)
            self._proxies.append(Proxy(body.handle, collider.body, row))
            self._links |= {(collider, index): (body.handle, link) for link, index in enumerate(surfaces, -1)}
        self.cache.trim()
        self._surface_ids = {link: surface for surface, link in self._links.items()}
        for link in self._surface_ids:
            # This also gives pybullet the links in our order, on which its rounding depends.
            self._client.forget_contacts(link)


def _refuse_crush(touches: list[Touch]) -> None:
    """Raise an error rather than let two heavy bodies sink through a light one between them."""
    pushes: dict[Collider, list[tuple[Collider, Vec]]] = {}
    for touch in touches:
        (first, _), (second, _) = touch.surfaces
        for light, heavy, normal in (
            (first, second, touch.normal),
            (second, first, scale(touch.normal, -1.0)),
        ):
            if touch.strength > 0 and heavy.body["mass"].item() > MAX_CRUSH_RATIO * light.body["mass"].item():
                for other, other_normal in pushes.setdefault(light, []):
                    if other is not heavy and dot(normal, other_normal) < _OPPOSED:
                        raise DivergenceError(
                            f"{light.name} is crushed between {other.name} and {heavy.name}, "
                            f"each over {MAX_CRUSH_RATIO:,} times its mass. Hard hulls cannot carry that: "
                            f"remove {light.name} first, or make it heavier"
                        )
                pushes[light].append((heavy, normal))
