"""Judges a ship's true motion by the rules of an approach, whoever flies it."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Record, Rows, kernel
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.planning.kick_search import speed_allowed
from sim3d.controllers.rules import TIP, Rules, checked_rules, is_in_corridor, zones_of
from sim3d.docking.conditions import PortFrame, port_offset
from sim3d.docking.port import Port
from sim3d.dynamics.body import Body
from sim3d.dynamics.coast import nearest_on_segment
from sim3d.errors import InputError
from sim3d.events import Event
from sim3d.spatial import IDENTITY, add_scaled, dot, norm, sub, vec

if TYPE_CHECKING:
    from sim3d.ship import Ship

_ZONE, _SPEED, _THRUST = 1, 2, 4
_THRUSTING, _COASTING = 1.0, 60.0
"""Seconds between predictions of the free drift."""
_QUIET_TIME = 10.0
"""Seconds. Breaches of one rule that follow each other more closely are one violation."""
_HOLD_BAND, _LEAST_BAND, _STOPPED = 0.05, 0.5, 0.02
"""A hold lasts while the ship is within this share of its range or these meters, once below this speed."""


class ApproachRow(Record):
    """One approach, in meters and radians."""

    radius: float
    slope: float  # of the cone
    length: float  # of the corridor; 0 if there is none
    mouth: float  # the offset that the contact limits allow
    dt: float
    # As they are now.
    distance: float  # from center to center, at its least in the last step
    range: float  # from port to port
    closing_speed: float
    speed: float
    angle: float  # off the axis
    in_corridor: bool
    # So far.
    least_distance: float
    worst_angle: float  # -1 until there is one
    has_entered: bool


@kernel
def _look(rows: Rows, own: tuple[Rows, Rows, Rows], other: tuple[Rows, Rows, Rows], limit: Array) -> int:
    """`own` and `other` are each a ship's body, its stack and its port's frame."""
    row: ApproachRow = rows[0]
    stack: Body = own[1][0]
    target: Body = other[1][0]
    place, _, velocity, _ = port_offset(own[0][0], own[2][0], other[0][0], other[2][0])
    aside, apart = math.hypot(place[1], place[2]), sub(vec(stack.position), vec(target.position))
    row.range, row.speed = norm(place), norm(velocity)
    row.closing_speed = -dot(place, velocity) / (row.range + 1e-300)
    row.in_corridor = row.length > 0.0 and is_in_corridor(place, row.slope, row.mouth, row.length)
    # In a long step a ship could pass right through the sphere.
    before = add_scaled(apart, sub(vec(stack.velocity), vec(target.velocity)), -row.dt)
    row.distance = norm(nearest_on_segment(before, apart))
    inside = row.distance < row.radius
    row.has_entered = inside and (row.has_entered or row.in_corridor)
    if not row.in_corridor:
        row.least_distance = min(row.least_distance, row.distance)
    row.angle = math.atan2(aside, place[0])
    if inside and row.length > 0.0 and row.range > TIP:
        row.worst_angle = max(row.worst_angle, row.angle)
    too_fast = row.range > TIP and row.closing_speed > speed_allowed(limit, row.range)
    thrusts = norm(vec(own[0][0].force)) + norm(vec(other[0][0].force)) > 1e-9 * stack.mass
    return _ZONE * (inside and not row.in_corridor) + _SPEED * too_fast + _THRUST * thrusts


class Judge:
    """Reports each breach of `rules` as a `violation` event, and keeps the approach's figures.

    `target` is a port, or a ship if there is no corridor. With no `port`, the ship's center of mass stands
    for it. Nothing is judged from first contact on, while the two are engaged.
    """

    def __init__(self, ship: "Ship", rules: Rules, target: "Ship | Port", port: Port | None) -> None:
        self.ship, self.rules, self.port = ship, rules, port
        self.pilot: object = None
        self.target_port = target if isinstance(target, Port) else None
        self.target: Ship = target.ship if isinstance(target, Port) else target
        self.zones = zones = zones_of(rules, ship, self.target)
        self.violations, self.delta_v, self.least_miss = 0, 0.0, math.inf
        self._rows = ApproachRow.rows(1)
        row, world = self._rows[0], ship.world
        row.radius, row.slope, row.dt = zones.radius, math.tan(zones.half_angle), world.dt
        row.length, row.mouth = zones.length if self.target_port else 0.0, world.limits.lateral_offset
        row.least_distance, row.worst_angle = math.inf, -1.0
        self._keeps_out = bool(rules.keep_out or (rules.corridor_deg and self.target_port))
        self._impulse, self._propellant = ship.thrusters.impulse, self._propellant_left()
        self._mass: float = ship.stack["mass"].item()
        self._last_breaches: dict[str, float] = {}
        self._holds: list[tuple[float, float]] | None = None
        self._held: float | None = None
        self._reviewed = self._predicted = -math.inf
        self._has_thrust = self._is_before_hold = False
        self._bind()

    @property
    def is_at_work(self) -> bool:
        """A pilot's rules lapse when another takes over, but not when the ship is left to drift."""
        return self.pilot is None or self.ship.pilot is None or self.ship.pilot is self.pilot

    def coasting(self) -> Coasting:
        """The two ships' true motion, from which to predict their drift."""
        ship, target = self.ship, self.target
        return Coasting(ship.world.frame, (ship, ship.world_stack), (target, target.world_stack))

    def end_hold(self) -> None:
        if self._held is not None:
            self._held = math.inf

    def figures(self) -> dict[str, Any]:
        """Since the rules were given. Distances are between centers. What has not been measured is None."""
        self._add_delta_v()
        row = self._rows[0]
        return {
            "target": str(self.target_port or self.target.name),
            "violations": self.violations,
            "propellant_used": self._propellant - self._propellant_left(),
            "delta_v": self.delta_v,
            "least_range": float(row.least_distance) if row.least_distance < math.inf else None,
            "worst_corridor_deg": math.degrees(row.worst_angle) if row.worst_angle >= 0.0 else None,
            "least_miss": self.least_miss if self.least_miss < math.inf else None,
        }

    def after_step(self) -> None:
        ship, target = self.ship, self.target
        if ship.pilot is not self.pilot and not self.is_at_work:
            return
        if ship.world_stack is not self._stacks[0] or target.world_stack is not self._stacks[1]:
            self._bind()
        if self._docked or (self.target_port and self.target_port.stage != "free" and self._is_engaged()):
            return
        found, now = self._look(), ship.world.time
        self._has_thrust |= found >= _THRUST
        if found & _ZONE and self._keeps_out:
            row = self._rows[0]
            if row.has_entered:
                self._breach("corridor", math.degrees(row.angle), math.degrees(self.zones.half_angle))
            else:
                self._breach("keep_out", row.distance, self.zones.radius)
        if found & _SPEED:
            row = self._rows[0]
            self._breach("speed_limit", row.closing_speed, self.zones.speed_at(row.range))
        if now >= self._reviewed + _THRUSTING - 1e-9:
            self._review(now)

    def _bind(self) -> None:
        self._add_delta_v()
        self._stacks = self.ship.world_stack, self.target.world_stack
        self._docked = self.target in self.ship.docked_ships
        sides = []
        for ship, port in ((self.ship, self.port), (self.target, self.target_port)):
            center = PortFrame.rows(1)
            center[0] = ship.center_of_mass, IDENTITY
            sides.append(
                (port.ship.world_body, ship.world_stack, port.frame)
                if port
                else (ship.world_body, ship.world_stack, center)
            )
        self._look = bound(_look, self._rows, *sides, np.array([self.zones.ranges, self.zones.speeds]))

    def _is_engaged(self) -> bool:
        return any(port.stage != "free" for port in ([self.port] if self.port else self.ship.ports.values()))

    def _review(self, now: float) -> None:
        elapsed, self._reviewed = now - self._reviewed, now
        if self._has_thrust:
            self._add_delta_v()
        if self.zones.holds:
            self._judge_holds(elapsed)
        if self._rows["in_corridor"].item():
            self._has_thrust, self._predicted = False, -math.inf
        elif self._has_thrust or now >= self._predicted + _COASTING:
            self._has_thrust, self._predicted = False, now
            self._judge_drift()

    def _judge_drift(self) -> None:
        seconds = self.rules.passive_safety
        if seconds is None:
            return
        miss = self.coasting().miss(seconds)
        self.least_miss = min(self.least_miss, miss)
        if miss < self.zones.radius:
            self._breach("passive_safety", miss, self.zones.radius, _COASTING + _QUIET_TIME)

    def _judge_holds(self, elapsed: float) -> None:
        distance, speed = self._rows["range"].item(), self._rows["speed"].item()
        in_corridor, was_before = self._rows["in_corridor"].item(), self._is_before_hold
        if self._holds is None:
            self._holds = [hold for hold in self.zones.holds if hold[0] < distance or not in_corridor]
        if not self._holds:
            return
        at, seconds = self._holds[0]
        band = max(_HOLD_BAND * at, _LEAST_BAND)
        self._is_before_hold = in_corridor and distance >= at - band
        # A ship on its way round may cross the corridor. It has passed a hold only by flying down that.
        has_passed = in_corridor and distance < at - band and (was_before or self._rows["has_entered"].item())
        if abs(distance - at) <= band and (speed < _STOPPED or self._held is not None):
            self._held = (self._held or 0.0) + min(elapsed, max(_THRUSTING, self.ship.world.dt))
        elif has_passed:
            asked = seconds if seconds < math.inf else 0.0
            if self._held is None or self._held + _THRUSTING < asked:
                self._breach("holds", self._held or 0.0, asked, 0.0)
            self._holds, self._held = self._holds[1:], None

    def _breach(self, rule: str, value: float, limit: float, quiet_time: float = _QUIET_TIME) -> None:
        world = self.ship.world
        if world.time - self._last_breaches.get(rule, -math.inf) > quiet_time + 1.5 * world.dt:
            self.violations += 1
            ships, distance = (self.ship.name, self.target.name), self._rows["range"].item()
            world.events.append(
                Event(
                    kind="violation",
                    time=world.time,
                    ships=ships,
                    rule=rule,
                    range=distance,
                    value=float(value),
                    limit=limit,
                )
            )
        self._last_breaches[rule] = world.time

    def _add_delta_v(self) -> None:
        impulse = self.ship.thrusters.impulse
        self.delta_v += (impulse - self._impulse) / self._mass
        self._impulse, self._mass = impulse, self.ship.stack["mass"].item()

    def _propellant_left(self) -> float:
        """Not counting what has been loaded or drained by hand."""
        return (
            sum(tank.propellant for tank in self.ship.tanks.values()) - self.ship.thrusters.propellant_loaded
        )


def judges_with(ship: "Ship", rules: Rules, target: Any, port: Any, pilot: object) -> dict[str, Judge]:
    """A ship's judges, once these rules are given. One that has just the same goes on, with its figures."""
    checked_rules(rules)
    other = target.ship if isinstance(target, Port) else target
    ship.world.ships.check_has(other)
    if other is ship:
        raise InputError(f"The target of the rules must be another ship than {ship.name!r}, or a port of one")
    if port is not None and not (isinstance(port, Port) and port.ship in (ship, *ship.docked_ships)):
        raise InputError(f"port must be one of {ship.name!r}, such as ship.ports['nose'], not {port!r}")
    if rules.holds and other is target:
        raise InputError("Holds are in a corridor, so the target of these rules must be a port")
    if rules.corridor_deg and other is target and pilot is None:
        raise InputError("A corridor is about a port's axis, so the target of these rules must be a port")
    asked, role = (rules, target, port), "user" if pilot is None else "pilot"
    same = {key: j for key, j in ship.judges.items() if (j.rules, j.target_port or j.target, j.port) == asked}
    others = {key: judge for key, judge in ship.judges.items() if key not in same and key != role}
    if "user" in same:
        return others | {"user": same["user"]}
    judge = same.get("pilot") or Judge(ship, rules, target, port)
    judge.pilot = pilot
    return others | {role: judge}
