"""What it means when ships touch: collisions, dockings, and the stacks that latched ships make."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from sim3d.collision.collider import Collider
from sim3d.compiled import Array, Rows
from sim3d.contact.orbital_space import OrbitalSpace
from sim3d.contact.space import Space
from sim3d.contact.stack import Stack
from sim3d.contact.touch import Spring, Touch
from sim3d.docking.conditions import Conditions, ContactLimits, measure
from sim3d.docking.coupling import mismatch
from sim3d.docking.engagement import Engagement
from sim3d.docking.latched_load import latched_load
from sim3d.docking.port import Port
from sim3d.dynamics.orbit import Orbit
from sim3d.events import Contact, Event, EventLog
from sim3d.spatial import add, cross, dot, sub, vec

_QUIET_TIME = 1.0
"""Seconds. Touches of the same two ships that follow each other more closely are one collision."""


class Vehicle(Protocol):
    """What the contact manager needs of a ship."""

    name: str
    collider: Collider
    stack: Rows
    member_of: Stack | None

    @property
    def ports(self) -> Mapping[str, Port]: ...

    def join(self, stack: Stack | None, others: list[Any]) -> None: ...


class ContactManager:
    """Hears of each touch in one world. `mechanisms` holds the engagements that are at work."""

    def __init__(self, dt: float, contact_step: float, limits: ContactLimits, orbit: Orbit | None) -> None:
        self.limits = limits
        self.space = OrbitalSpace(dt, contact_step, self, orbit) if orbit else Space(dt, contact_step, self)
        self.mechanisms: list[Engagement] = []
        self.events = EventLog()
        self.touches: dict[tuple[Vehicle | Port, Vehicle | Port], Touch] = {}
        """The hardest of the last step, for each two hulls or ports."""
        self._unreported: list[Event] = []
        self._busy = False
        self._dt = dt
        self._breakable: list[Engagement] = []
        self._last_collisions: dict[frozenset[Vehicle], float] = {}
        self._contact_loads: dict[Collider, Array] = {}

    @property
    def contacts(self) -> list[Contact]:
        return [
            Contact((_ship_of(first).name, _ship_of(second).name), touch.point, touch.force, touch.depth)
            for (first, second), touch in self.touches.items()
        ]

    def advance(self) -> None:
        """Move everything on by one control step, under its thrust and outside loads."""
        if self._busy:
            self.touches, self._contact_loads = {}, {}
        self.space.advance()
        if self._busy or self.mechanisms:
            self._close_step()

    def finish_step(self, first: Vehicle, second: Vehicle, left: float, until_touch: bool) -> None:
        """See `Space.finish_step`."""
        self.space.finish_step(first.collider, second.collider, left, until_touch)
        self._report()

    def rewind(self, steps: int) -> None:
        """Set the clock, and forget all that has touched or pushed. No ships may be latched."""
        for engagement in self.mechanisms:
            engagement.enter("over")
        for memory in (self.mechanisms, self.events, self.touches, self._last_collisions):
            memory.clear()
        self.space.steps = steps
        self.space.forces.clear()

    def spring(self, touch: Touch) -> Spring | None:
        first, second = touch.owners
        if not (isinstance(first, Port) and isinstance(second, Port)):
            return None
        if first.engagement is not None:
            return first.engagement.coupling.spring if first.engagement is second.engagement else None
        ports = _ready_to_engage(first, second)
        return ports[0].coupling(ports[1]).spring if ports else None

    def touched(self, touch: Touch, time: float, dt: float) -> None:
        self._busy = True
        first, second = owners = touch.owners
        known = self.touches.get(owners)
        if known is None or touch.strength > known.strength:
            self.touches[owners] = self.space.shown(touch, time)
        ships = _ship_of(first), _ship_of(second)
        if ships[0].member_of or ships[1].member_of:
            mean = np.array([touch.force, add(touch.moment, cross(touch.point, touch.force))]) * dt / self._dt
            for ship, sign in zip(ships, (1, -1), strict=True):
                self._contact_loads[ship.collider] = self._contact_loads.get(ship.collider, 0.0) + sign * mean
        if isinstance(first, Port) and isinstance(second, Port):
            if first.engagement is None and (ports := _ready_to_engage(first, second)):
                self._engage(*ports, time)
            if first.engagement is not None and first.engagement is second.engagement:
                first.engagement.touched(touch, time, dt)
                return
        for owner in owners:
            if isinstance(owner, Port) and owner.engagement is not None and owner.stage == "contact":
                owner.engagement.loads.hit_stop = True
        self._collide(touch, ships, time)

    def _close_step(self) -> None:
        """Close the hard latches that are ready, and break those that are overloaded."""
        for engagement in self._breakable.copy():
            if engagement.coupling.breaks(*self.load_on(engagement.target)):
                self._unlatch(engagement, "broken")
                self._announce(engagement, "latch_broke", self.space.time)
        for engagement in self.mechanisms:
            if engagement.phase == "seated":
                self._latch(engagement)
        self._drop_idle()
        self._last_collisions = {
            k: t for k, t in self._last_collisions.items() if t > self.space.time - _QUIET_TIME
        }
        self._busy = bool(self.mechanisms or self._breakable or self.touches)
        self._report()

    def _drop_idle(self) -> None:
        self.mechanisms[:] = [each for each in self.mechanisms if each.phase not in ("latched", "over")]

    def _report(self) -> None:
        """Islands are stepped one after another, so their events are not found in order."""
        for event in sorted(self._unreported, key=lambda event: event.time):
            self.events.append(event)
        self._unreported.clear()

    def load_on(self, port: Port) -> tuple[Array, Array]:
        side = [ship.collider for ship in _linked(port.ship, cut=port)]
        members = [ship.collider for ship in _linked(port.ship)]
        return latched_load(
            port,
            side,
            {collider: self._contact_loads.get(collider, np.zeros((2, 3))) for collider in members},
        )

    def undock(self, engagement: Engagement, speed: float) -> None:
        self.space.check_open()
        if engagement.phase == "latched":
            self._unlatch(engagement, "parting")
        engagement.part(speed)
        self._announce(engagement, "undocked", self.space.time)
        self._report()

    def add(self, ship: Vehicle) -> None:
        self.space.add(ship.collider)

    def remove(self, ship: Vehicle) -> None:
        self.disengage(list(ship.ports.values()))
        self.space.remove(ship.collider)

    def disengage(self, ports: list[Port]) -> None:
        """End whatever these ports are part of, with no push."""
        for port in ports:
            if (engagement := port.engagement) is not None:
                if engagement.phase == "latched":
                    self._unlatch(engagement, "over")
                    self._announce(engagement, "undocked", self.space.time)
                engagement.enter("over")
        self._drop_idle()
        self._report()

    def replace_collider(self, ship: Vehicle, collider: Collider) -> None:
        """Give a ship a new shape."""
        group = _linked(ship)
        self._split(group)
        self.space.remove(ship.collider)
        ship.collider = collider
        self.space.add(collider)
        self._join(group)

    def resume(self, first: Port, second: Port, within_since: float) -> None:
        """Take up, with no event, a docking whose ports have touched and are not yet captured."""
        port, target = _active_first(first, second)
        self.mechanisms.append(Engagement(port, target, self.space.time, self._announce, within_since))

    def _engage(self, port: Port, target: Port, time: float) -> None:
        engagement = Engagement(port, target, time, self._announce)
        self.mechanisms.append(engagement)
        conditions = engagement.loads.conditions
        self._announce(
            engagement, "contact", time, **conditions._asdict(), exceeded=self.limits.exceeded(conditions)
        )

    def _collide(self, touch: Touch, ships: tuple[Vehicle, Vehicle], time: float) -> None:
        pair = frozenset(ships)
        if time - self._last_collisions.get(pair, -math.inf) > _QUIET_TIME:
            first, second = (
                add(
                    vec(body.velocity),
                    cross(vec(body.angular_velocity), sub(touch.point, vec(body.position))),
                )
                for body in (collider.body[0] for collider, _ in touch.surfaces)
            )
            parts = tuple(owner.name if isinstance(owner, Port) else "hull" for owner in touch.owners)
            speed = float(dot(sub(second, first), touch.normal))
            names = tuple(ship.name for ship in ships)
            self._unreported.append(
                Event(
                    kind="collision",
                    time=time,
                    ships=names,
                    parts=parts,
                    point=self.space.shown(touch, time).point,
                    speed=speed,
                )
            )
        self._last_collisions[pair] = time

    def _announce(self, engagement: Engagement, kind: str, time: float, **fields: object) -> None:
        ports = engagement.port, engagement.target
        if kind in ("capture", "docked", "bounce", "latch_broke"):
            fields = {
                name: getattr(engagement.loads, name) for name in ("peak_force", "peak_torque", "hit_stop")
            }
        ships, names = tuple(port.ship.name for port in ports), tuple(port.name for port in ports)
        self._unreported.append(Event(kind=kind, time=time, ships=ships, ports=names, **fields))

    def _latch(self, engagement: Engagement) -> None:
        for port in (engagement.port, engagement.target):
            self._split(_linked(port.ship))
        engagement.enter("latched")
        engagement.loads.time_to_latch = self.space.time - engagement.loads.contact_time
        self._join(_linked(engagement.target.ship))
        if engagement.coupling.breakable:
            self._breakable.append(engagement)
        self._announce(engagement, "docked", self.space.time)
        for mechanism in self.mechanisms:
            if mechanism.phase != "latched" and mechanism.surfaces[0][0] is mechanism.surfaces[1][0]:
                mechanism.enter("over")

    def _unlatch(self, engagement: Engagement, phase: str) -> None:
        self._split(_linked(engagement.port.ship))
        ships = engagement.port.ship, engagement.target.ship
        engagement.enter(phase)
        for ship in ships:
            self._join(_linked(ship))
        self._breakable = [other for other in self._breakable if other is not engagement]
        self.mechanisms.append(engagement)
        self._busy = True

    def _split(self, group: list[Vehicle]) -> None:
        if group[0].member_of is not None:
            self.space.split(group[0].member_of)

    def _join(self, group: list[Vehicle]) -> None:
        stack = self.space.join([ship.collider for ship in group]) if len(group) > 1 else None
        for ship in group:
            ship.join(stack, [other for other in group if other is not ship])


def _ship_of(owner: Vehicle | Port) -> Vehicle:
    ship: Vehicle = owner.ship if isinstance(owner, Port) else owner
    return ship


def _active_first(first: Port, second: Port) -> tuple[Port, Port]:
    """The probe, or the lighter ship's ring, and then its target."""
    if first.spec.kind == "ring":
        in_order = first.ship.stack["mass"].item() <= second.ship.stack["mass"].item()
    else:
        in_order = first.spec.kind == "probe"
    return (first, second) if in_order else (second, first)


def _ready_to_engage(first: Port, second: Port) -> tuple[Port, Port] | None:
    """The active port and its target, if the two are free, match, and meet face to face."""
    if first.engagement is not None or second.engagement is not None or mismatch(first.spec, second.spec):
        return None
    port, target = _active_first(first, second)
    now = Conditions(*measure(*port.on_collider, *target.on_collider))
    facing = now.pitch_yaw_deg < 90 and now.lateral_offset <= target.mechanism.diameter
    return (port, target) if facing else None


def _linked(ship: Vehicle, cut: Port | None = None) -> list[Vehicle]:
    """A ship and all that are latched to it, other than through the port `cut`."""
    group = [ship]
    for member in group:
        mates = (port.docked_to for port in member.ports.values() if port is not cut)
        group += [mate.ship for mate in mates if mate is not None and mate.ship not in group]
    return group
