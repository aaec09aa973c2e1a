"""The engine client in which solids touch. It holds one island at a time.

Loading a shape is slow, so loaded bodies are kept, parked far away, and shared by ships that are alike.
"""

from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.physics.engine import Engine, Link, Point
from sim3d.physics.shape import Shape
from sim3d.physics.solid import Solid
from sim3d.physics.touch import Place, Touch
from sim3d.physics.twin import Twin, fits, twin_row
from sim3d.spatial import IDENTITY, quat

_DISTANCE = itemgetter(8)
_MAX_PARKED = 8
_PARKING_PITCH = 1e13
_SMALL_CHANGE, _BIG_CHANGE = 0.005, 0.05
"""Changes in stiffness: below the one the engine is not told, and above the other a step is done again."""


@dataclass(eq=False)
class _Loaded:
    shape: Shape
    handle: int
    row: Rows


class Stage:
    """Stands the solids of an island in the engine, and translates between the two."""

    def __init__(self) -> None:
        self.engine = Engine()
        self.twins: list[Twin] = []
        self.springs: dict[Place, tuple[float, float]] = {}
        self._parked: list[_Loaded] = []
        self._cast: dict[Solid, _Loaded] = {}
        self._surfaces: dict[Solid, tuple[int, ...]] = {}
        self._links: dict[Place, Link] = {}
        self._places: dict[Link, Place] = {}
        self._velocities: dict[int, Array] = {}
        self._muted: list[tuple[Place, Place]] = []
        # The engine caps impulses at 1e10, so it is given masses in units of the lightest body's.
        self._mass_unit = 1.0

    def set(self, solids: dict[Solid, tuple[int, ...]]) -> None:
        """Make these surfaces of these solids all that is on the stage."""
        if solids != self._surfaces or not all(fits(twin.body, twin.row) for twin in self.twins):
            self.clear()
            self._cast = {
                solid: self._take(solid, solid.shape.subset(some)) for solid, some in solids.items()
            }
            self._surfaces = solids
            self._links = {
                (solid, surface): (self._cast[solid].handle, link)
                for solid, some in solids.items()
                for link, surface in enumerate(some, -1)
            }
            self._velocities = {at.handle: solid.body["velocity"][0] for solid, at in self._cast.items()}
            self._places = {link: place for place, link in self._links.items()}
            self.twins = [
                Twin(at.handle, solid.body, at.row, touchable=True) for solid, at in self._cast.items()
            ]
            self._mass_unit = min(float(twin.row["mass"][0]) for twin in self.twins)
            for twin in self.twins:
                mass, moments = twin.row["mass"][0], twin.row["moments"][0]
                self.engine.set_mass(twin.handle, mass / self._mass_unit, moments / self._mass_unit)
        self.place()

    def clear(self) -> None:
        self.mute([])
        self.set_springs({})
        for loaded in self._cast.values():
            self.engine.place(loaded.handle, (_PARKING_PITCH * (1 + loaded.handle), 0.0, 0.0), IDENTITY)
            self._parked.append(loaded)
        self._cast, self._surfaces = {}, {}
        while len(self._parked) > _MAX_PARKED:
            self.engine.remove(self._parked.pop(0).handle)
        if self.engine.worn:
            self.engine.close()
            self.engine, self._parked = Engine(), []

    def place(self) -> None:
        """Put each twin where its solid is."""
        for twin in self.twins:
            self.engine.place(twin.handle, *twin.pose())

    def mute(self, pairs: list[tuple[Place, Place]]) -> None:
        """Let just these pairs of surfaces pass through each other."""
        if pairs != self._muted:
            for on, changed in ((True, self._muted), (False, pairs)):
                for first, second in changed:
                    self.engine.set_collisions(self._links[first], self._links[second], on)
            self._muted = pairs

    def set_springs(self, springs: dict[Place, tuple[float, float]]) -> bool:
        """Give just these surfaces a stiffness and damping a point. Return whether that is a big change."""
        hardened = [place for place in self.springs if place not in springs]
        for solid, surface in hardened:
            self.engine.make_rigid(self._links[solid, surface], solid.shape.surfaces[surface].restitution)
            del self.springs[solid, surface]
        changed, unit = hardened, self._mass_unit
        for place, (stiffness, damping) in springs.items():
            old_stiffness, old_damping = self.springs.get(place, (0.0, 0.0))
            change = max(abs(old_stiffness / stiffness - 1), abs(old_damping / damping - 1) if damping else 0)
            if change > _SMALL_CHANGE:
                self.engine.make_springy(self._links[place], stiffness / unit, damping / unit)
                self.springs[place] = stiffness, damping
            if change > _BIG_CHANGE:
                changed.append(place)
        for place in changed:
            self.engine.forget_contacts(self._links[place])
        return bool(changed)

    def touches(self) -> list[Touch]:
        """The contacts of the engine's last step, summed for each pair of surfaces."""
        found: dict[tuple[int, ...], list[Point]] = {}
        for point in self.engine.contact_points():
            if point[8] <= 0:
                found.setdefault(point[1:5], []).append(point)
        return [self._sum(points) for points in found.values()]

    def _sum(self, points: list[Point]) -> Touch:
        _, a, b, link_a, link_b, origin, _, normal, deepest = min(points, key=_DISTANCE)[:9]
        fx = fy = fz = mx = my = mz = springs = dampers = head_on = 0.0
        vx, vy, vz = (self._velocities[a] - self._velocities[b]).tolist()
        # Written out, since this runs for each point of each short step.
        for _, _, _, _, _, at, _, n, distance, push, rub, r, slide, s in points:
            x, y, z = (
                n[0] * push + r[0] * rub + s[0] * slide,
                n[1] * push + r[1] * rub + s[1] * slide,
                n[2] * push + r[2] * rub + s[2] * slide,
            )
            dx, dy, dz = at[0] - origin[0], at[1] - origin[1], at[2] - origin[2]
            fx, fy, fz = fx + x, fy + y, fz + z
            mx, my, mz = mx + dy * z - dz * y, my + dz * x - dx * z, mz + dx * y - dy * x
            share = distance / deepest if deepest else 1.0
            parallel = (n[0] * normal[0] + n[1] * normal[1] + n[2] * normal[2]) ** 2
            springs += share
            head_on += (n[0] * vx + n[1] * vy + n[2] * vz) ** 2
            dampers += parallel + (1 - parallel) * share
        dampers = max(dampers, head_on / (vx * vx + vy * vy + vz * vz or 1.0))
        unit, places = self._mass_unit, (self._places[a, link_a], self._places[b, link_b])
        force, moment = (fx * unit, fy * unit, fz * unit), (mx * unit, my * unit, mz * unit)
        return Touch(*places, origin, normal, force, moment, -deepest, springs, dampers)

    def _take(self, solid: Solid, shape: Shape) -> _Loaded:
        row = twin_row(solid.body)
        for loaded in self._parked:
            if loaded.shape is shape and all(
                np.abs(loaded.row[name] - row[name]).max() < 1e-12 for name in ("center", "axes")
            ):
                self._parked.remove(loaded)
                return _Loaded(shape, loaded.handle, row)
        handle = self.engine.add_shaped_body(shape, row["center"][0], quat(row["axes"][0]))
        return _Loaded(shape, handle, row)
