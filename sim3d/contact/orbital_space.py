"""A space that falls round a planet."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sim3d.binding import bound
from sim3d.collision.collider import Collider
from sim3d.contact.space import Space
from sim3d.contact.touch import ContactListener, Touch
from sim3d.dynamics.forces import clear_load
from sim3d.dynamics.local_frame import LocalFrame
from sim3d.dynamics.orbit import Orbit
from sim3d.dynamics.tide import LONGEST_STEP, pull
from sim3d.spatial import unrotate

_VECTORS = "point", "normal", "force", "moment"


class OrbitalSpace(Space):
    """Adds the orbit's load to each collider. A stack takes it as one body."""

    frame: LocalFrame

    def __init__(self, dt: float, contact_step: float, listener: ContactListener, orbit: Orbit) -> None:
        # A power of two, so that the parts add up to the step exactly.
        self._parts = range(2 ** max(0, math.ceil(math.log2(dt / LONGEST_STEP))))
        part = dt / len(self._parts)
        super().__init__(part, contact_step, listener, LocalFrame(orbit, part))
        self._clears: dict[Collider, Callable[[], None]] = {}
        self._pulls: dict[Collider, Callable[[], bool]] = {}
        self._grounded: set[Collider] = set()

    def add(self, collider: Collider) -> None:
        super().add(collider)
        drag_area = 0.0
        if self.frame.reference.field.layers:
            drag_area = sum(getattr(owner, "effective_drag_area", 0.0) for owner in collider.owners)
        self._clears[collider] = bound(clear_load, collider.body)
        self._pulls[collider] = bound(pull, self.frame.rows, collider.body, drag_area, self._dt)

    def remove(self, collider: Collider) -> None:
        super().remove(collider)
        self._clears.pop(collider)()
        del self._pulls[collider]
        self._grounded.discard(collider)

    def advance(self) -> None:
        for _ in self._parts:
            self.frame.advance()
            for clear in self._clears.values():
                clear()
            Space.advance(self)

    def shown(self, touch: Touch, time: float) -> Touch:
        axes = self.frame.orientation_at(time)
        vectors: dict[str, Any] = {name: unrotate(axes, getattr(touch, name)) for name in _VECTORS}
        return replace(touch, **vectors)

    def _add_orbit_loads(self) -> None:
        for collider, pull_on in self._pulls.items():
            if not pull_on():
                self._grounded.discard(collider)
            elif collider not in self._grounded:
                self._grounded.add(collider)
                self.impacts.append((collider, self.time))
