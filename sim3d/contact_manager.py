"""What it means when ships touch: collisions, dockings, and the stacks that latched ships make."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

from sim3d.collision.collider import Collider, SurfaceId
from sim3d.compiled import Array, Rows
from sim3d.contact.orbital_space import OrbitalSpace
from sim3d.contact.space import Space
from sim3d.contact.stack import Stack
from sim3d.contact.touch import Touch
from sim3d.docking.conditions import Conditions, ContactLimits, measure
from sim3d.docking.coupling import mismatch
from sim3d.docking.engagement import Engagement
from sim3d.docking.hard_latches import HardLatches
from sim3d.docking.load_limits import LoadLimits
from sim3d.docking.loads import PHASES, Loads
from sim3d.docking.port import Port, active_first
from sim3d.dynamics.orbit import Orbit
from sim3d.events import Contact, Event, EventLog
from sim3d.spatial import add, cross, dot, sub, vec

_QUIET_TIME = 1.0
"""Seconds. Touches of the same two ships that follow each other more closely are one collision."""
_CRASH_SPEED = 5.0
"""m/s. Ports that meet faster than this collide, as hulls do."""
_LOAD_FIELDS = "peak_force", "peak_torque", "hit_stop", "peaks", "exceeded"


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
    """Hears of each touch in one world. `mechanisms` holds the engagements between separate bodies."""

    def __init__(
        self,
        dt: float,
        contact_step: float,
        limits: ContactLimits,
        load_limits: LoadLimits | None,
        orbit: Orbit | None,
    ) -> None:
        self.limits, self.load_limits = limits, load_limits
        self.space = OrbitalSpace(dt, contact_step, self, orbit) if orbit else Space(dt, contact_step, self)
        self.mechanisms: list[Engagement] = []
        self.events = EventLog()
        self.mishaps: dict[str, Event] = {}
        """By ship, its latest collision, or broken or refused latch, which outlasts a clearing of the
        events."""
        self.touches: dict[tuple[Vehicle | Port, Vehicle | Port], Touch] = {}
        """The hardest of the last step, for each two hulls or ports."""
        self._unreported: list[Event] = []
        self._busy = False
        self._dt = dt
        self._last_collisions: dict[frozenset[Vehicle], float] = {}
        self._within_stacks: list[Engagement] = []
        """Those that are open between two ships of one stack, and wait for it to come apart."""
        self._recent_loads: list[Loads] = []
        self._latches = HardLatches()

    @property
    def contacts(self) -> list[Contact]:
        return [
            Contact((_ship_of(first).name, _ship_of(second).name), touch.point, touch.force, touch.depth)
            for (first, second), touch in self.touches.items()
        ]

    @property
    def needs_every_load(self) -> bool:
        return bool(self._latches.breakable)

    def advance(self) -> None:
        """Move everything on by one control step, under its thrust and outside loads."""
        if self._busy:
            self.touches = {}
            while self._recent_loads:
                self._recent_loads.pop().totals["latest"] = 0.0
            if self._latches.breakable:
                self._latches.try_each_part(self.space.forces, self.space.time, self._dt)
        self.space.advance()
        if self._busy or self.mechanisms:
            self._close_step()

    def finish_step(self, first: Vehicle, second: Vehicle, left: float, until_touch: bool) -> None:
        """See `Space.finish_step`."""
        self.space.finish_step(first.collider, second.collider, left, until_touch)
        self._review_mechanisms()
        self._report()

    def rewind(self, steps: int) -> None:
        """Set the clock, and forget all that has touched or pushed. No ships may be latched."""
        for engagement in self.mechanisms:
            engagement.enter("over")
        for memory in (self.mechanisms, self.events, self.mishaps, self.touches, self._last_collisions):
            memory.clear()
        self.space.steps = steps
        self.space.forces.clear()

    def engage(self, first: SurfaceId, second: SurfaceId, time: float) -> bool:
        ports = _ready_to_engage(first[0].owners[first[1]], second[0].owners[second[1]])
        if ports is None:
            return False
        engagement = Engagement(*ports, time, self._announce)
        self.mechanisms.append(engagement)
        conditions = engagement.loads.conditions
        exceeded = self.limits.exceeded(conditions)
        self._announce(engagement, "contact", time, **conditions._asdict(), exceeded=exceeded)
        return True

    def touched(self, touch: Touch, time: float, dt: float) -> None:
        self._busy = True
        first, second = owners = touch.owners
        ships = _ship_of(first), _ship_of(second)
        for ship, sign in zip(ships, (1, -1), strict=True):
            if ship.member_of:
                self._latches.add_blow(ship.collider, touch, sign, time, dt)
        engagement = first.engagement if isinstance(first, Port) else None
        if engagement is None or engagement.other(first) is not second:
            self._collide(touch, ships, time)
        elif not engagement.is_touching:
            return
        known = self.touches.get(owners)
        if known is None or touch.strength > known.strength:
            self.touches[owners] = self.space.shown(touch, time)

    def _close_step(self) -> None:
        """Close the hard latches that are ready, and break those that are overloaded."""
        self._recent_loads = [engagement.loads for engagement in self.mechanisms]
        self._review_mechanisms()
        for engagement, time in self._latches.take_broken(self.space.time).items():
            self._unlatch(engagement, 0.0)
            self._announce(engagement, "latch_broke", time)
        for engagement in self.mechanisms.copy():
            if engagement.phase == "seated":
                self._latch(engagement)
        self._sort_mechanisms()
        self._last_collisions = {
            k: t for k, t in self._last_collisions.items() if t > self.space.time - _QUIET_TIME
        }
        self._busy = bool(self.mechanisms or self._latches.breakable or self.touches or self._recent_loads)
        self._report()

    def _review_mechanisms(self) -> None:
        """Report what the step did to the mechanisms, and end those that have come clear."""
        for engagement in self.mechanisms:
            while engagement.strays:
                self.touched(*engagement.strays.pop())
            loads = engagement.loads
            if loads.is_over_a_limit and (exceeded := loads.exceeded) != engagement.overloads:
                engagement.overloads = exceeded
                self._announce(engagement, "overload", loads.end_time)
            if engagement.is_clear():
                engagement.enter("over")

    def _sort_mechanisms(self) -> None:
        """Drop those that are done, and set aside those whose two ships are now one body."""
        known = dict.fromkeys([*self.mechanisms, *self._within_stacks])
        open_ones = [each for each in known if each.phase not in ("latched", "over")]
        self._within_stacks = [each for each in open_ones if each.surfaces[0][0] is each.surfaces[1][0]]
        self.mechanisms[:] = [each for each in open_ones if each not in self._within_stacks]

    def _report(self) -> None:
        """Islands are stepped one after another, so their events are not found in order."""
        for event in sorted(self._unreported, key=lambda event: event.time):
            self.events.append(event)
        # Of one step's mishaps the broken latch comes last, so that a later scrape cannot hide it.
        for kind in ("collision", "latch_refused", "latch_broke") if self._unreported else ():
            self.mishaps |= {ship: e for e in self._unreported if e.kind == kind for ship in e.ships}
        self._unreported.clear()

    def load_on(self, port: Port) -> tuple[Array, Array]:
        return self._latches.load_on(port, self.space.time)

    def undock(self, engagement: Engagement, speed: float) -> None:
        self.space.check_open()
        if engagement.phase == "latched":
            self._unlatch(engagement, speed)
        else:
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
                    self._unlatch(engagement, 0.0)
                    self._announce(engagement, "undocked", self.space.time)
                engagement.enter("over")
        self._sort_mechanisms()
        self._report()

    def replace_collider(self, ship: Vehicle, collider: Collider) -> None:
        """Give a ship a new shape."""
        group = _linked(ship)
        self._split(group)
        self.space.remove(ship.collider)
        ship.collider = collider
        self.space.add(collider)
        self._join(group)

    def resume(self, first: Port, second: Port, head: Rows) -> None:
        """Take up, with no event, a docking that is not yet captured, given the one row of its `Head`."""
        engagement = Engagement(*active_first(first, second), self.space.time, self._announce)
        engagement.head[:] = head
        engagement.enter(PHASES[head["phase"].item()])
        self.mechanisms.append(engagement)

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
        if kind not in ("contact", "undocked"):
            fields = {name: getattr(engagement.loads, name) for name in _LOAD_FIELDS}
        ships, names = tuple(port.ship.name for port in ports), tuple(port.name for port in ports)
        self._unreported.append(Event(kind=kind, time=time, ships=ships, ports=names, **fields))

    def _latch(self, engagement: Engagement) -> None:
        for port in (engagement.port, engagement.target):
            self._split(_linked(port.ship))
        self._close_latch(engagement)
        self._join(_linked(engagement.target.ship))
        for other in self.mechanisms:
            # It would close a ring of ships, which can no longer move.
            if other.port.stage in ("contact", "captured") and other.surfaces[0][0] is other.surfaces[1][0]:
                if other.is_mated():
                    self._close_latch(other)
                else:
                    other.part(0.0)
                    self._announce(other, "latch_refused", self.space.time)

    def _close_latch(self, engagement: Engagement) -> None:
        engagement.enter("latched")
        engagement.loads.time_to_latch = self.space.time - engagement.loads.contact_time
        self._latches.close(engagement)
        self._announce(engagement, "docked", self.space.time)

    def _unlatch(self, engagement: Engagement, speed: float) -> None:
        self._split(_linked(engagement.port.ship))
        engagement.part(speed)
        first, second = _linked(engagement.port.ship), _linked(engagement.target.ship)
        for group in [first] if second[0] in first else [first, second]:
            self._join(group)
        self._latches.open(engagement)
        self.mechanisms.append(engagement)
        self._sort_mechanisms()
        self._busy = True

    def _split(self, group: list[Vehicle]) -> None:
        if group[0].member_of is not None:
            self.space.split(group[0].member_of)
            self._latches.forget_blows(ship.collider for ship in group)

    def _join(self, group: list[Vehicle]) -> None:
        stack = self.space.join([ship.collider for ship in group]) if len(group) > 1 else None
        for ship in group:
            ship.join(stack, [other for other in group if other is not ship])


def _ship_of(owner: Vehicle | Port) -> Vehicle:
    ship: Vehicle = owner.ship if isinstance(owner, Port) else owner
    return ship


def _ready_to_engage(first: object, second: object) -> tuple[Port, Port] | None:
    """The active port and its target, if the two are free, match, and meet face to face."""
    if not (isinstance(first, Port) and isinstance(second, Port)):
        return None
    if first.engagement is not None or second.engagement is not None or mismatch(first.spec, second.spec):
        return None
    port, target = active_first(first, second)
    now = Conditions(*measure(*port.on_collider, *target.on_collider))
    facing = now.pitch_yaw_deg < 90 and now.lateral_offset <= target.mechanism.diameter
    slow = math.hypot(now.closing_speed, now.lateral_speed) <= _CRASH_SPEED
    return (port, target) if facing and slow else None


def _linked(ship: Vehicle) -> list[Vehicle]:
    """A ship and all that are latched to it."""
    group = [ship]
    for member in group:
        mates = (port.docked_to for port in member.ports.values())
        group += dict.fromkeys(mate.ship for mate in mates if mate is not None and mate.ship not in group)
    return group
