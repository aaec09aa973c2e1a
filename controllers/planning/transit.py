"""The flight from anywhere to the mouth of a docking corridor, round whatever is in the way."""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.corridor import MAX_LOOSENESS, TOP_RATE
from sim3d.controllers.guidance.pose import Goal, new_goal
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.relative import relative_motion, turn_between
from sim3d.controllers.planning.routing import (
    DIRECTIONS,
    are_clear,
    bounding_planes,
    excluding,
    grown_by_hull,
    radius_of,
    roadmap_nodes,
    shortest_route,
)
from sim3d.spatial import cross, norm, quat, sub

_TRIP_TIME = 250.0
"""Seconds. A trip that would take longer at docking speed is flown faster."""
_FIRST_STAGE = 5.0
"""Meters. The corridor is at least this long."""
_MAX_BYSTANDERS = 12
_CONE_SLOPE, _CONE_TILT = 0.7, math.radians(20)
"""A ship this near the axis, and this near the right attitude, may go straight in."""


class Transit:
    """A route, and the goal that leads along it. Places are in the target's body frame."""

    def __init__(self, ship: Estimate, target: Estimate, corridors: Rows, acceleration: float) -> None:
        self._ship, self._target, self._corridors = ship, target, corridors
        self.goals: Rows = new_goal()
        self._radius, target_radius = radius_of(ship), radius_of(target)
        self.margin = max(0.25, 0.5 * self._radius, 0.08 * target_radius)
        self._clearance = self._radius + self.margin
        self._known = (
            bounding_planes(target, target.stack),
            roadmap_nodes(target, target.stack, self._clearance),
        )
        self._legs: list[tuple[Array, float]] = []
        self._cramped = False
        goal = self.goal
        goal.orientation[:], goal.looseness, goal.acceleration = (
            corridors[0].orientation,
            MAX_LOOSENESS,
            acceleration,
        )
        goal.spin_radius = target_radius + 2.0 * self._clearance
        self._survey()
        self._place_entry()

    @property
    def goal(self) -> Goal:
        goal: Goal = self.goals[0]
        return goal

    def _survey(self) -> None:
        """Note where the ship is, and what is near enough to matter."""
        ship, target, frame = self._ship, self._target, self._target.stack
        self._start = np.array(relative_motion(ship.stack[0], frame[0], 0.0)[0])
        middle = 0.5 * (ship.position + target.position)
        span = math.dist(ship.position, middle) + 2.0 * self.goal.spin_radius
        others = [ship.of(o) for o in ship.ship.neighbors if o not in (target.ship, *ship.ship.docked_ships)]
        gaps = {other: math.dist(other.position, middle) - 2.0 * other.ship.shape.radius for other in others}
        near = sorted((other for other in gaps if gaps[other] < span), key=gaps.__getitem__)[:_MAX_BYSTANDERS]
        self._planes = np.concatenate([self._known[0], *(bounding_planes(other, frame) for other in near)])
        self._nodes = [self._known[1], *(roadmap_nodes(other, frame, self._clearance) for other in near)]

    def _place_entry(self) -> None:
        """The corridor begins at the first place on its axis where the ship could turn freely."""
        corridor = self._corridors[0]
        nearest = max(2.0 * corridor.gate, _FIRST_STAGE, corridor.stop_at) + self.margin
        distances = nearest + self.goal.spin_radius * np.linspace(0.0, 2.0, 200)
        points = corridor.mated_position + distances[:, None] * corridor.axis
        first = int(are_clear(self._planes + self._clearance, points, points).argmax())
        corridor.entry, self._axis_points = distances[first], points[first::10]
        corridor.radius, corridor.taper = self._radius, max(2.0, 2.0 * corridor.entry / self.margin)
        corridor.top_speed = max(
            self._ship.ship.model.settings.docking_speed, 2.0 * corridor.entry / _TRIP_TIME
        )

    def is_in_corridor(self) -> bool:
        """Whether the ship is in front of the port, roughly facing it, and can slide onto its axis."""
        corridor, frame = self._corridors[0], self._target.stack
        orientation = relative_motion(self._ship.stack[0], frame[0], 0.0)[2]
        tilt = norm(turn_between(orientation, quat(corridor.orientation)))
        distance = (self._start - corridor.mated_position) @ corridor.axis
        on_axis = corridor.mated_position + distance * corridor.axis
        offset = math.dist(on_axis, self._start)
        if not -corridor.max_offset < distance < corridor.entry + self.margin or tilt > _CONE_TILT:
            return False
        if offset < corridor.max_offset + 0.5 * min(distance, corridor.mouth):
            return True
        planes = grown_by_hull(self._planes, self._ship, frame, self._start)
        return offset < _CONE_SLOPE * distance and bool(are_clear(planes, self._start, on_axis[None])[0])

    def can_stop(self, acceleration: float) -> bool:
        """Whether braking in a straight line would keep the ship clear."""
        place, velocity, _, _ = relative_motion(self._ship.stack[0], self._target.stack[0], 0.0)
        start, run = np.array(place), np.multiply(velocity, 0.5 * norm(velocity) / acceleration)
        planes = excluding(self._planes + self._radius, start)
        return math.hypot(*run) < 0.5 * self.margin or bool(are_clear(planes, start, start + run[None])[0])

    def plan(self) -> bool:
        """Find a route from where the ship is now, and start on it. Returns False if there is none."""
        self._survey()
        start, planes = self._start, self._planes + self._clearance
        # Where turning could swing the ship into something, it first slides out as it lies.
        self._cramped = not are_clear(self._planes + self._radius, start, start[None])[0]
        first_legs = [planes]
        if self._cramped:
            hull = grown_by_hull(self._planes, self._ship, self._target.stack, start)
            first_legs = [hull + share * self.margin for share in (1.0, 0.3, 0.05)]
        nearby = [start + DIRECTIONS * self._clearance * reach for reach in (0.5, 1.5, 4.0)]
        nodes = [*self._nodes, *nearby, self._axis_points]
        for first_planes in first_legs:
            self._first_planes = excluding(first_planes, start)
            if route := shortest_route(planes, self._first_planes, start, self._axis_points[0], nodes):
                break
        else:
            return False

        # A corner is taken at the speed from which the swerve stays within half the margin.
        legs = np.diff([start, *route], axis=0)
        lengths = np.linalg.norm(legs, axis=1)
        headings = legs / lengths.clip(1e-12)[:, None]
        overruns = [0.5 * self.margin]
        for k in range(len(route) - 1, 0, -1):
            swerve = max(math.dist(headings[k], headings[k - 1]), 1e-6)
            overruns.insert(0, min(0.5 * self.margin / swerve**2, overruns[0] + lengths[k]))
        self._legs = list(zip(route, overruns, strict=True))
        self._length = float(lengths.sum())
        self._fly_leg(start)
        return True

    def next_leg(self) -> bool:
        """Go on from a waypoint. Returns False at the last one."""
        if len(self._legs) == 1:
            return False
        self._cramped = False
        self._fly_leg(self._legs.pop(0)[0])
        return True

    def is_blocked(self) -> bool:
        """Whether the ship has strayed so far that the way to its waypoint is no longer clear."""
        place, (start, end) = self.goals["place"][0], self._leg
        stray = norm(cross(sub(place.tolist(), start), sub(end, start))) / (math.dist(start, end) + 1e-9)
        if stray < 0.6 * self.margin and not self._cramped:
            return False
        planes = self._first_planes if self._cramped else self._planes + self._radius + 0.25 * self.margin
        return not are_clear(excluding(planes, place), place, self.goal.position[None])[0]

    def is_changing(self) -> bool:
        """Whether the route may have gone stale: the target turns, or other ships are about."""
        return (
            self._target.is_turning or len(self._ship.ship.neighbors) > len(self._ship.ship.docked_ships) + 1
        )

    def shed_stray_speed(self) -> None:
        """Until the next plan, keep only that part of the present velocity that is along the route."""
        goal = self.goal
        velocity = relative_motion(self._ship.stack[0], self._target.stack[0], goal.spin_radius)[1]
        way = goal.position - self._start
        heading = way / (math.hypot(*way) + 1e-9)
        speed = min(max(heading @ velocity, 0.0), goal.top_speed)
        # Keeping some speed bends the braking path, and only a straight one is known to be clear.
        bend = math.dist(velocity, speed * heading) ** 2 / (2.0 * goal.acceleration)
        room = max(self.margin, 0.25 * (math.hypot(*self._start) - goal.spin_radius))
        goal.top_speed = speed if bend < room else 0.0

    def _cruise_speed(self) -> float:
        speed = max(self._ship.ship.model.settings.docking_speed, self._length / _TRIP_TIME)
        # Flying in a turning frame takes a steady sideways push.
        spin = math.hypot(*self._target.angular_velocity)
        return min(speed, 0.4 * self.goal.acceleration / spin) if spin > 0.0 else speed

    def _fly_leg(self, start: Array) -> None:
        goal = self.goal
        goal.position[:], goal.overrun = self._legs[0]
        self._leg = start.tolist(), goal.position.tolist()
        goal.radius, goal.top_speed = 0.5 * self.margin, self._cruise_speed()
        goal.top_rate = 0.0 if self._cramped else TOP_RATE
