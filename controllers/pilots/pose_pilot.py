"""What the pilots that fly to one pose share."""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.pose import (
    ARRIVAL_DEADBANDS,
    ARRIVAL_TOLERANCES,
    Goal,
    fly_to_pose,
    new_goal,
    way_to,
)
from sim3d.controllers.navigation.model import new_body
from sim3d.controllers.navigation.relative import Motion, relative_motion, turn_between
from sim3d.controllers.pilots.autopilot import WAITING
from sim3d.controllers.pilots.traveler import Traveler
from sim3d.controllers.planning.route import Route, margin_for
from sim3d.controllers.planning.traffic import Course
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError
from sim3d.spatial import quat, unrotate, vec


class PosePilot(Traveler):
    """Flies to a goal that is fixed in the world, or in another ship's frame, and holds it once done.

    flying -> detour    if a parked ship is in the way; back to flying at the last waypoint but one
    flying -> holding   when the law reaches the goal
    flying -> failed    when the thrusters lack a motion that it takes; the ship then comes to rest
    any    -> failed    when the other ship leaves the world or docks with this one
    """

    _detour: Route | None = None

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._goals = new_goal()
        self._world = new_body(1.0, np.zeros(3), np.eye(3))

    @property
    def stage(self) -> str:
        if (self._acquisition or self._blackout) and self.failure is None:
            return WAITING
        if self.failure is None and (self.blocker or self._lost_at < math.inf):
            return "giving way" if self.blocker else "returning"
        return self._stage

    @property
    def leader(self) -> Vessel | None:
        """The ship that it keeps its place by, once it has got there."""
        return self._other if self.done and self.failure is None else None

    @property
    def _goal(self) -> Goal:
        """On a detour, the next waypoint."""
        goal: Goal = self._goals[0]
        return goal

    @property
    def _references(self) -> Rows:
        return self._world if self._other is None else self._estimate.of(self._other).body

    def _motion(self) -> Motion:
        return relative_motion(self._estimate.stack[0], self._references[0], self._goal.spin_radius)

    def _offset(self) -> Array:
        """From the ship to where it is to stop, in the reference's frame."""
        return np.array(way_to(self._goal, self._motion()[0]))

    def _slides(self) -> bool:
        return bool(self._goal.slides)

    def _turning_reach(self) -> float:
        return float(self._goal.spin_radius)

    def _looseness(self) -> float:
        return float(self._goal.looseness)

    def _trip(self) -> tuple[float, float, float]:
        slides = bool(self._goal.slides)
        return (
            slides * math.hypot(*self._offset()),
            slides * math.hypot(*self._motion()[1]),
            float(self._goal.top_speed),
        )

    def _adapt(self) -> None:
        self._end_detour()
        self._measure()
        self._goal.center_offset[:] = self._estimate.stack[0].center - self._estimate.body[0].center
        self._goal.acceleration = self._thrust_share * self._actuator.least_acceleration()
        self._fly_by(self._bind(fly_to_pose, self._goals, self._references))

    def _review(self) -> None:
        other = self._other
        if other is not None and (not self._estimate.knows(other) or other in self._ship.docked_ships):
            self._fail(f"{other.name!r} is no longer a separate ship in this world")
            self._other, self._goal.slides = None, False
            self._adapt()
            self._end_giving_way()
        elif self.failure is None:
            self._watch_flight()
        if self._goals["slides"].item():
            self._keep_clear()

    def _watch_flight(self) -> None:
        if lack := self._lack():
            self._fail(lack)

    def _course(self) -> Course:
        pace = self._pace(self._goals)
        # A ship that has failed for lack of thrust cannot count on stopping.
        if self.failure and not self._actuator.authority.all():
            pace = pace._replace(acceleration=0.0)
        if self._detour:
            return Course(self._references, self._detour.waypoints, pace)
        return Course(self._references, np.array([[*(self._offset() + self._motion()[0]), 0.0]]), pace)

    def _replan(self) -> None:
        self._end_detour()
        traffic, ships = self._traffic, self._traffic.others()
        conflict = self._conflict(ships)
        if conflict is None or self._goal.top_speed == 0.0 or not self._is_parked(conflict.ship):
            return
        end, self._destination = self._offset() + self._motion()[0], self._goals.copy()
        margin = margin_for(traffic.radius, conflict.ship.shape.radius) + traffic.doubt(ships)
        route = Route(traffic, self._goals, self._references, margin)
        route.survey(end, ships)
        if route.plan(end, stops=True):
            self._detour, self._replanned = route, self._estimate.time
            if len(route.waypoints) == 1:
                self._end_detour()

    def _end_detour(self) -> None:
        if self._detour:
            self._goals[:], self._detour = self._destination, None

    def _arrive(self) -> None:
        if self._detour:
            self._detour.next_leg()
            if len(self._detour.waypoints) == 1:
                self._end_detour()
            return
        super()._arrive()
        if self._goal.near_enough > 0.0:
            # It goes on settling, and holds once it is as near as it can tell.
            self._goal.near_enough = self._goal.slow_enough = 0.0
        else:
            self._hold(self._goals, self._references)

    def _after_mishap(self, reason: str) -> None:
        """A pilot that only holds, or only turns, does least harm by going on."""
        if self.done or not self._goal.slides:
            Traveler._fail(self, reason)
        else:
            self._fail(reason)

    def _why_late(self) -> str:
        if self.blocker is None and self._other and self._estimate.of(self._other).stack["force"].any():
            return f"{self._other.name!r} keeps accelerating, and could not be caught"
        return super()._why_late()

    def _fail(self, reason: str) -> None:
        """Give up the goal, and do what can be done to come to rest."""
        super()._fail(reason)
        self._end_detour()
        self._goal.top_speed = self._goal.top_rate = 0.0

    def _lack(self) -> str | None:
        """Name the motions that it takes to reach the goal from here, and that the thrusters cannot give."""
        if self._actuator.authority.all():
            return None
        goal, limits, inertia = self._goal, self._actuator.limits, self._estimate.stack[0].inertia
        _, velocity, orientation, rate = self._motion()
        offset = unrotate(orientation, vec(self._offset() * goal.slides))
        turn = turn_between(orientation, quat(goal.orientation))
        errors = np.append(
            np.divide(offset, limits.translation.tolerance), inertia @ turn * (goal.top_rate > 0.0)
        )
        errors[3:] /= inertia.diagonal() * limits.rotation.tolerance
        speeds = np.append(
            np.multiply(unrotate(orientation, velocity), goal.slides / limits.translation.deadband), rate
        )
        speeds[3:] /= limits.rotation.deadband
        far = np.abs(errors) > ARRIVAL_TOLERANCES
        return self._actuator.lack(far | (np.array([-speeds, speeds]) > ARRIVAL_DEADBANDS))

    def _refuse_own_stack(self) -> None:
        if self._other is self._ship or self._other in self._ship.docked_ships:
            raise InputError(f"{self._ship.name!r} cannot fly relative to itself, or to a ship docked to it")
