"""The ships near enough to matter to a pilot, and whether a track keeps clear of them."""

import math
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.navigation.estimate import DEVIATIONS, Estimate
from sim3d.controllers.planning.conflicts import Mover, first_conflict
from sim3d.controllers.planning.forecast import POSITION, Pace, burn_track, course_track
from sim3d.controllers.planning.hulls import joint_shape, members_of, radius_about, spin_of, swept_ball
from sim3d.controllers.protocol import DockingPort, Vessel
from sim3d.errors import InputError
from sim3d.spatial import ZERO, cross, dot, scale, sub

LONGEST_HORIZON = 900.0
"""Seconds."""
_LEAST_HORIZON, _SIDESTEPS = 60.0, 3.0
"""A pilot looks these seconds ahead, or its time to stop and this many times its quickest sidestep."""
_TURN_PER_ROW, _BLURRED = 0.15, 0.6
"""Radians. A ship that would turn more than the second between two rows of a track counts as a ball."""
_LEAST_ROWS, _MOST_ROWS = 32, 300
_STILL_MARGIN, _MOVING_MARGIN = 0.01, 0.3
"""Of the ship's radius, from a ship at rest and at most from one that moves."""
_OWN_LEAD, _OTHER_LEAD = 0.2, 3.0
"""Seconds of the ship's own speed, if it is fast, and of the other's, that are added to the margin."""
_PARKED = 0.1
"""A ship that moves at under this share of docking speed is routed round. Faster ones are given way to."""
_SHIPS_PER_REVIEW, _LONGEST_SCAN = 16, 30.0
"""In a larger world, the search for ships that may come near is made less often, down to these seconds."""
_FACING_DEG, _CONTACT_SPEED = 20.0, 0.25
"""A ship that faces a port this well, and is piloted or slower than this (m/s), is taken to be docking."""


class Course(NamedTuple):
    """What a pilot means to do next."""

    reference: Rows
    """The body in whose frame it flies."""
    waypoints: Array
    """See `course_track`."""
    pace: Pace


class Hazard(NamedTuple):
    ship: Vessel
    mover: Mover
    margin: float


class Conflict(NamedTuple):
    ship: Vessel
    seconds: float
    """From now."""


class Traffic:
    """One ship's view of the others. Each is forecast to coast. Make a new one when the ship's stack
    changes."""

    def __init__(self, own: Estimate, actuator: Actuator) -> None:
        self.own, self.actuator = own, actuator
        self.shape = joint_shape(own, members_of(own.ship))
        self.radius = radius_about(self.shape, own.stack["center"][0])
        self.acceleration = actuator.least_acceleration()
        self.period = float(actuator.limits.period)
        self._least_margin = _STILL_MARGIN * self.radius + float(actuator.limits.translation.tolerance)
        self._mover = Mover.of(self.shape, own.stack, np.empty((0, 13)))
        self.parked_speed = _PARKED * own.ship.model.settings.docking_speed
        self.is_holding = False
        """Whether the ship only keeps its place, so that one that lines up with its port means to dock."""
        self._nearby: list[Vessel] = []
        self._next_scan, self._placements = -math.inf, own.placements

    def mover(self, track: Array) -> Mover:
        """This ship on a track."""
        return self._mover._replace(track=track)

    def others(self) -> list[Vessel]:
        """The ships of other stacks. In a large world, only those that could soon matter."""
        own = self.own
        if own.time < self._next_scan and own.placements == self._placements:
            return [ship for ship in self._nearby if own.knows(ship) and ship not in own.ship.docked_ships]
        ships = [ship for ship in own.ship.neighbors if ship not in own.ship.docked_ships]
        if own.ship.navigation is not None:
            ships = [ship for ship in ships if own.of(ship).known]
        if len(ships) <= _SHIPS_PER_REVIEW:
            return ships
        self._next_scan = own.time + min(2.0 * len(ships) / _SHIPS_PER_REVIEW, _LONGEST_SCAN)
        self._placements, seen = own.placements, [own.of(ship) for ship in ships]
        offsets = np.array([other.position for other in seen]) - own.position
        speeds = np.linalg.norm(np.array([other.velocity for other in seen]) - own.velocity, axis=1)
        sizes = 2.0 * np.array([ship.shape.radius for ship in ships]) + self.radius
        cruise = math.hypot(*own.velocity) + own.ship.model.settings.docking_speed
        spare = np.linalg.norm(offsets, axis=1) - sizes - (speeds + cruise) * 2.0 * _LEAST_HORIZON
        nearest = np.argsort(spare)
        self._nearby = [ships[i] for i in nearest[: max(_SHIPS_PER_REVIEW, int((spare < 0.0).sum()))]]
        return self._nearby

    def doubt(self, ships: list[Vessel]) -> float:
        """Meters by which the hull of any of these may be from where it is believed to be."""
        if self.own.ship.navigation is None:
            return 0.0
        return DEVIATIONS * max((self.own.of(s).spread(s.shape.radius).position for s in ships), default=0.0)

    def still_margin(self, ship: Vessel) -> float:
        """Meters to keep from a ship's hull, before any allowance for speed."""
        return self._least_margin + self.doubt([ship])

    def horizon(self, ships: list[Vessel], reference: Rows) -> float:
        """Seconds to look ahead, so that there is time to avoid any of these ships."""
        if self.acceleration == 0.0:
            return LONGEST_HORIZON
        speed = math.dist(self.own.velocity, reference["velocity"][0])
        room = self.radius + max((ship.shape.radius for ship in ships), default=0.0)
        needed = speed / self.acceleration + _SIDESTEPS * math.sqrt(2.0 * room / self.acceleration)
        return max(_LEAST_HORIZON, needed + 4.0 * self.period)

    def times(self, horizon: float, ships: list[Vessel], crowded_early: bool = False) -> Array:
        """The times of a track's rows, close enough together to follow these ships' turning."""
        spin = max(spin_of(self.own.of(ship).stack) for ship in (self.own.ship, *ships))
        rows = min(max((1 + crowded_early) * spin * horizon / _TURN_PER_ROW, _LEAST_ROWS), _MOST_ROWS)
        return horizon * (np.arange(int(rows) + 1) / int(rows)) ** (1 + crowded_early)

    def hazards(
        self,
        ships: list[Vessel],
        times: Array,
        reference: Rows,
        spin_radius: float = 0.0,
        caution: float = 1.0,
    ) -> list[Hazard]:
        """These ships, each on its track and with the margin to keep from it."""
        own, found = self.own, []
        own_speed = max(
            0.0,
            math.dist(own.velocity, reference["velocity"][0]) - 2.0 * own.ship.model.settings.docking_speed,
        )
        for ship in ships:
            stack, shape, turns = own.of(ship).stack, ship.shape, True
            if spin_of(stack) * (times[-1] - times[-2]) > _BLURRED:
                ball = swept_ball(shape, stack)
                if math.dist(stack["position"][0], own.position) > ball.pieces[0].radius + self.radius:
                    shape, turns = ball, False
            leads = _OWN_LEAD * own_speed + _OTHER_LEAD * self.speed_of(ship, reference, spin_radius)
            margin = self.still_margin(ship) + caution * min(leads, _MOVING_MARGIN * self.radius)
            found.append(Hazard(ship, Mover.of(shape, stack, burn_track(stack, times, turns=turns)), margin))
        return found

    def speed_of(self, ship: Vessel, reference: Rows, spin_radius: float, turning: bool = True) -> float:
        """How fast a ship's center of mass moves in a frame and, with `turning`, the fastest part of its
        hull."""
        stack = self.own.of(ship).stack
        spin = reference["angular_velocity"][0].tolist() if spin_radius > 0.0 else ZERO
        carried = cross(spin, (stack["position"][0] - reference["position"][0]).tolist())
        speed = math.dist(sub(stack["velocity"][0].tolist(), carried), reference["velocity"][0].tolist())
        return speed + turning * math.dist(stack["angular_velocity"][0].tolist(), spin) * ship.shape.radius

    def is_parked(self, ship: Vessel, reference: Rows, spin_radius: float) -> bool:
        """Whether a ship stays in one place in a frame, though it may turn."""
        return self.speed_of(ship, reference, spin_radius, turning=False) < self.parked_speed

    def first_conflict(self, times: Array, mover: Mover, hazards: list[Hazard]) -> Conflict | None:
        """The first of the `hazards` that `mover` comes within the margin of, if any."""
        found = [Conflict(h.ship, first_conflict(times, mover, h.mover, h.margin)) for h in hazards]
        conflicts = [c for c in found if c.seconds < math.inf]
        return min(conflicts, key=lambda conflict: conflict.seconds, default=None)

    def conflict_on(self, course: Course, ships: list[Vessel], caution: float = 1.0) -> Conflict | None:
        """The first conflict with any of `ships` on a course. `caution` widens the margins and the
        horizon."""
        own, pace = self.own, course.pace
        horizon = caution * self.horizon(ships, course.reference)
        if not (ships := self.within_reach(ships, horizon, self._farthest(course, horizon))):
            return None
        times = self.times(horizon, ships)
        mover = self.mover(course_track(own.stack, course.reference, course.waypoints, pace, times))
        hazards = self.hazards(ships, times, course.reference, pace.spin_radius, caution)
        for hazard in hazards:
            # One that keeps its place by this ship will go along with it, so far as it has kept up until now.
            if any(
                getattr(ship.pilot, "leader", None) in members_of(own.ship)
                for ship in members_of(hazard.ship)
            ):
                hazard.mover.track[:, POSITION] += (
                    mover.track[:, POSITION] - own.stack["position"] - np.outer(times, own.stack["velocity"])
                )
        while (conflict := self.first_conflict(times, mover, hazards)) and self.is_docking_here(
            conflict.ship
        ):
            hazards = [hazard for hazard in hazards if hazard.ship is not conflict.ship]
        return conflict

    def within_reach(self, ships: list[Vessel], horizon: float, stray: float) -> list[Vessel]:
        """Those that could be met within `horizon` s, by a ship that strays `stray` m from where it would
        coast."""
        position, velocity, near = self.own.position.tolist(), self.own.velocity.tolist(), []
        for ship in ships:
            other = self.own.of(ship)
            offset, closing = sub(other.position.tolist(), position), sub(velocity, other.velocity.tolist())
            when = min(max(dot(offset, closing) / (dot(closing, closing) + 1e-300), 0.0), horizon)
            sizes = 2.0 * (self.radius + sum(member.shape.radius for member in members_of(ship)))
            if math.dist(offset, scale(closing, when)) < stray + sizes:
                near.append(ship)
        return near

    def _farthest(self, course: Course, horizon: float) -> float:
        """A bound on how far a course takes the ship from where it would coast."""
        pace, reference = course.pace, course.reference
        speed = math.dist(self.own.velocity, reference["velocity"][0]) + pace.top_speed
        speed += spin_of(reference) * math.dist(self.own.position, reference["position"][0])
        return min(speed * horizon, 0.5 * pace.acceleration * horizon**2)

    def is_docking_here(self, ship: Vessel) -> bool:
        """Whether a ship's stack is coming to dock with ours, or just leaving, so that it must not be
        dodged."""
        ours = members_of(self.own.ship)
        for other in members_of(ship):
            port = getattr(other.pilot, "target_port", None)
            if getattr(port, "ship", None) in ours and getattr(other.pilot, "failure", None) is None:
                return not getattr(other.pilot, "is_passive", False)
        if not self.is_holding:
            return False
        piloted = any(other.pilot is not None for other in members_of(ship))
        theirs = [port for other in members_of(ship) for port in other.ports.values()]
        return any(
            self._faces(port, target, piloted) for s in ours for target in s.ports.values() for port in theirs
        )

    def _faces(self, port: DockingPort, target: DockingPort, piloted: bool) -> bool:
        if port.docked_to or target.docked_to:
            return False
        try:
            coupling = port.coupling(target)
        except InputError:
            return False
        now = self.own.conditions(port, target)
        width = (
            4.0 * coupling.lateral_tolerance + piloted * math.tan(math.radians(_FACING_DEG)) * now.distance
        )
        lined_up = (
            now.distance > -coupling.mouth and now.lateral_offset < width and now.pitch_yaw_deg < _FACING_DEG
        )
        return lined_up and (piloted or abs(now.closing_speed) < _CONTACT_SPEED)
