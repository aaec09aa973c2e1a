"""A route round the ships that are at rest in some frame, and the goal that leads along it."""

import math
from collections.abc import Sequence

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.corridor import MAX_LOOSENESS
from sim3d.controllers.guidance.pose import Goal
from sim3d.controllers.navigation.model import new_body
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.controllers.planning.hulls import swept_ball
from sim3d.controllers.planning.routing import (
    DIRECTIONS,
    Obstacle,
    are_clear,
    excluding,
    grown_by_hull,
    obstacle_for,
    shortest_route,
)
from sim3d.controllers.planning.traffic import Traffic
from sim3d.controllers.protocol import Vessel
from sim3d.spatial import cross, norm, sub

_MAX_OBSTACLES = 12
_LEAST_MARGIN, _OWN_MARGIN, _OTHER_MARGIN = 0.25, 0.5, 0.08
"""A route keeps these meters from other ships, or this share of the ship's radius, or of theirs."""
_BRAKING_SHARE = 0.4
_CRAMPED_MARGINS = (1.0, 0.3, 0.05)
"""Shares of the margin that are tried in turn, for a ship with no room to turn."""


def margin_for(radius: float, other_radius: float) -> float:
    """Meters to keep between ships of these radii."""
    return max(_LEAST_MARGIN, _OWN_MARGIN * radius, _OTHER_MARGIN * other_radius)


class Route:
    """Steers `goals` from waypoint to waypoint, in the frame that its `spin_radius` gives `reference`."""

    def __init__(self, traffic: Traffic, goals: Rows, reference: Rows, margin: float) -> None:
        self._traffic, self.goals, self.reference, self.margin = traffic, goals, reference, margin
        self._spin_radius, self._top_rate = goals["spin_radius"].item(), goals["top_rate"].item()
        self.clearance = traffic.radius + margin
        self.waypoints = np.empty((0, 4))
        """Those still ahead, each with its `overrun`."""
        self.cramped = False
        """Whether the ship has no room to turn on this leg, and slides as it lies."""

    @property
    def place(self) -> Array:
        """Where the ship's center of mass is now."""
        return np.array(relative_motion(self._traffic.own.stack[0], self.reference[0], self._spin_radius)[0])

    def survey(self, end: Array, ships: Sequence[Vessel]) -> None:
        """Take as obstacles the nearest of `ships` to the way to `end`, of those that are parked."""
        traffic, frame, start = self._traffic, self._frame(), self.place
        way, gaps = end - start, {}
        for ship in (ship for ship in ships if traffic.is_parked(ship, self.reference, self._spin_radius)):
            place = (
                relative_motion(traffic.own.of(ship).body[0], self.reference[0], self._spin_radius)[0] - start
            )
            along = min(max(float(place @ way / (way @ way + 1e-300)), 0.0), 1.0)
            gaps[ship] = math.dist(place, along * way) - 2.0 * ship.shape.radius
        reach = math.hypot(*way) + 4.0 * self.clearance
        near = sorted((ship for ship in gaps if gaps[ship] < reach), key=gaps.__getitem__)[:_MAX_OBSTACLES]
        obstacles = [self._obstacle(ship, frame) for ship in near]
        self.planes = np.concatenate([Obstacle.none().planes, *(obstacle.planes for obstacle in obstacles)])
        self._nodes = [obstacle.nodes(self.clearance) for obstacle in obstacles]

    def _frame(self) -> Rows:
        """A body whose own frame is the route's, as that is now."""
        if self._spin_radius > 0.0:
            return self.reference
        frame = new_body(1.0, np.zeros(3), np.eye(3))
        frame["position"] = self.reference["position"]
        return frame

    def _obstacle(self, ship: Vessel, frame: Rows) -> Obstacle:
        traffic = self._traffic
        stack, speed = traffic.own.of(ship).stack, traffic.speed_of(ship, self.reference, self._spin_radius)
        turns = speed > 2.0 * traffic.parked_speed
        return obstacle_for(swept_ball(ship.shape, stack) if turns else ship.shape, stack, frame)

    def hull_planes(self) -> Array:
        """The obstacles, grown for a ship that keeps its present attitude."""
        own = obstacle_for(self._traffic.shape, self._traffic.own.stack, self._frame())
        return grown_by_hull(self.planes, own, self.place)

    def plan(self, end: Array, more_nodes: Sequence[Array] = (), stops: bool = False) -> bool:
        """Find a route to `end` among the obstacles last surveyed, and start on it. False if there is
        none."""
        start, planes, radius = self.place, self.planes + self.clearance, self._traffic.radius
        # Where turning could swing the ship into something, it slides as it lies.
        ends = np.array([start, end])
        cramped = ~are_clear(self.planes + radius, ends, ends)
        hull = self.hull_planes() if cramped.any() else planes
        nearby = [
            p + DIRECTIONS * self.clearance * r for p in ends[: 1 + cramped[1]] for r in (0.5, 1.5, 4.0)
        ]
        for share in _CRAMPED_MARGINS[: 1 + 2 * cramped.any()]:
            first, last = (
                excluding(hull + share * self.margin if tight else planes, place)
                for tight, place in zip(cramped, ends, strict=True)
            )
            if route := shortest_route(
                (first, planes, last), start, end, [*self._nodes, *nearby, *more_nodes]
            ):
                self._first_planes, self.cramped = first, bool(cramped[0])
                self._lay_out(start, route, stops)
                return True
        return False

    def _lay_out(self, start: Array, route: list[Array], stops: bool) -> None:
        """A corner is taken at the speed from which the swerve stays within half the margin."""
        legs = np.diff([start, *route], axis=0)
        lengths = np.linalg.norm(legs, axis=1)
        headings = legs / lengths.clip(1e-12)[:, None]
        # A ship that `stops` at the end needs some of the last legs' length for their corners.
        overruns, usable = ([0.0], _BRAKING_SHARE * lengths) if stops else ([0.5 * self.margin], lengths)
        for k in range(len(route) - 1, 0, -1):
            swerve = max(math.dist(headings[k], headings[k - 1]), 1e-6)
            overruns.insert(0, min(0.5 * self.margin / swerve**2, overruns[0] + usable[k]))
        self.waypoints, self.length = np.c_[route, overruns], float(lengths.sum())
        self._fly_leg(start)

    def turn_at(self, rate: float) -> None:
        """Set the top rate (rad/s), for the legs that leave room to turn."""
        self._top_rate = rate
        self.goals["top_rate"] = 0.0 if self.cramped else rate

    def next_leg(self) -> bool:
        """Go on from a waypoint. Returns False at the last one."""
        if len(self.waypoints) == 1:
            return False
        passed, self.waypoints, self.cramped = self.waypoints[0, :3], self.waypoints[1:].copy(), False
        self._fly_leg(passed)
        return True

    def has_strayed(self) -> bool:
        """Whether the ship is so far off its leg that the way to the waypoint is no longer clear."""
        place, (start, end) = self.goals["place"][0], self._leg
        stray = norm(cross(sub(place.tolist(), start), sub(end, start))) / (math.dist(start, end) + 1e-9)
        if stray < 0.6 * self.margin and not self.cramped:
            return False
        planes = self._first_planes if self.cramped else self.planes + self.clearance - 0.75 * self.margin
        return not are_clear(excluding(planes, place), place, np.array([end]))[0]

    def _fly_leg(self, start: Array) -> None:
        goal: Goal = self.goals[0]
        goal.position[:], goal.overrun = self.waypoints[0, :3], self.waypoints[0, 3]
        goal.center_offset[:] = goal.standoff = 0.0
        goal.radius, goal.looseness = 0.5 * self.margin, MAX_LOOSENESS
        goal.top_rate = 0.0 if self.cramped else self._top_rate
        self._leg = start.tolist(), goal.position.tolist()
