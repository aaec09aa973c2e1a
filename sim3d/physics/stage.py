"""The engine client in which solids touch. It holds one island at a time.

Loading a shape is slow, so loaded bodies are kept, parked far away, and shared by ships that are alike.
"""

from dataclasses import dataclass

import numpy as np

from sim3d.compiled import Rows
from sim3d.physics.engine import Engine
from sim3d.physics.shape import Shape
from sim3d.physics.solid import Solid
from sim3d.physics.touch import Place, Touch
from sim3d.physics.twin import Twin, fits, twin_row
from sim3d.spatial import IDENTITY, add, add_scaled, cross, quat, scale, sub

_MAX_PARKED = 8
_PARKING_PITCH = 1e13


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
        self._solids: dict[int, Solid] = {}
        self._muted: list[tuple[Place, Place]] = []
        # The engine caps impulses at 1e10, so it is given masses in units of the lightest body's.
        self._mass_unit = 1.0

    def set(self, solids: list[Solid]) -> None:
        """Make these the only solids on the stage."""
        if solids != list(self._cast) or not all(fits(s.body, self._cast[s].row) for s in solids):
            self.clear()
            self._cast = {solid: self._take(solid) for solid in solids}
            self._solids = {loaded.handle: solid for solid, loaded in self._cast.items()}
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
        self._cast = {}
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
                for (solid, surface), (other, other_surface) in changed:
                    handle, other_handle = self._cast[solid].handle, self._cast[other].handle
                    self.engine.set_collisions(handle, surface, other_handle, other_surface, on)
            self._muted = pairs

    def set_springs(self, springs: dict[Place, tuple[float, float]]) -> bool:
        """Give just these surfaces a stiffness and damping a point. Return whether that is a big change."""
        hardened = [place for place in self.springs if place not in springs]
        for solid, surface in hardened:
            self.engine.make_rigid(
                self._cast[solid].handle, surface, solid.shape.surfaces[surface].restitution
            )
            del self.springs[solid, surface]
        changed, unit = hardened, self._mass_unit
        for (solid, surface), (stiffness, damping) in springs.items():
            old_stiffness, old_damping = self.springs.get((solid, surface), (0.0, -1.0))
            if (old_stiffness, old_damping) != (stiffness, damping):
                self.engine.make_springy(self._cast[solid].handle, surface, stiffness / unit, damping / unit)
                self.springs[solid, surface] = stiffness, damping
                if abs(old_stiffness / stiffness - 1) > 0.05 or old_damping != damping:
                    changed.append((solid, surface))
        for solid, surface in changed:
            self.engine.forget_contacts(self._cast[solid].handle, surface)
        return bool(changed)

    def touches(self) -> list[Touch]:
        """The contacts of the engine's last step, summed for each pair of surfaces."""
        found: dict[tuple[int, ...], Touch] = {}
        unit = self._mass_unit
        for point in self.engine.contact_points():
            _, a, b, link_a, link_b, at, _, normal, distance, push, rub, rub_axis, slide, slide_axis = point
            if distance > 0:
                continue
            touch = found.get(point[1:5])
            if touch is None:
                places = (self._solids[a], link_a + 1), (self._solids[b], link_b + 1)
                touch = found[point[1:5]] = Touch(*places, at, normal)
            force = add_scaled(
                add_scaled(scale(normal, push * unit), rub_axis, rub * unit), slide_axis, slide * unit
            )
            if touch.count:
                touch.moment = add(touch.moment, cross(sub(at, touch.point), force))
                force = add(touch.force, force)
            touch.force = force
            touch.depth = max(touch.depth, -distance)
            touch.total_depth -= distance
            touch.count += 1
        return list(found.values())

    def _take(self, solid: Solid) -> _Loaded:
        row = twin_row(solid.body)
        for loaded in self._parked:
            if loaded.shape is solid.shape and all(
                np.abs(loaded.row[name] - row[name]).max() < 1e-12 for name in ("center", "axes")
            ):
                self._parked.remove(loaded)
                return _Loaded(solid.shape, loaded.handle, row)
        handle = self.engine.add_shaped_body(solid.shape, row["center"][0], quat(row["axes"][0]))
        return _Loaded(solid.shape, handle, row)
