"""The pilots that need only one pose: turning, moving, holding and stopping a spin."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.pose import (
    ARRIVAL_DEADBANDS,
    ARRIVAL_TOLERANCES,
    Goal,
    fly_to_pose,
    new_goal,
    way_to,
)
from sim3d.controllers.navigation.estimate import DEVIATIONS
from sim3d.controllers.navigation.model import new_body
from sim3d.controllers.navigation.relative import Motion, relative_motion, turn_between
from sim3d.controllers.pilots.autopilot import WAITING
from sim3d.controllers.pilots.traveler import Traveler
from sim3d.controllers.planning.route import Route, margin_for
from sim3d.controllers.planning.traffic import Course
from sim3d.controllers.protocol import Vessel, checked_ship
from sim3d.errors import InputError, number, positive, unit_vector, vector
from sim3d.spatial import IDENTITY, compose, from_rpy, quat, rotate, unrotate, vec

BRISK = 0.9
"""The share of its thrust that a ship plans with when it has only one thing to do."""
_LEAST_DEADBAND = 1e-4
_AT_REST = 0.01
"""m/s. A ship this slow moves relative to the world, whatever other ships do."""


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


class Turn(PosePilot):
    """Turn to `orientation` (x, y, z, w) as quickly as the ship can, and hold it. Velocity is left alone."""

    _thrust_share = BRISK

    def __init__(self, orientation: ArrayLike) -> None:
        super().__init__("turning")
        self._goal.slides, self._goal.keeps_velocity = False, True
        self._goal.orientation[:] = unit_vector("orientation", orientation, 4)
        self._from_start = False

    @classmethod
    def by(cls, roll_deg: float = 0.0, pitch_deg: float = 0.0, yaw_deg: float = 0.0) -> Self:
        """Turn from the attitude at the first step, by the shortest way: yaw about +z (to port), then pitch
        about +y (nose down), then roll about +x."""
        angles = {"roll_deg": roll_deg, "pitch_deg": pitch_deg, "yaw_deg": yaw_deg}
        pilot = cls(from_rpy(*(math.radians(number(name, value)) for name, value in angles.items())))
        pilot._from_start = True
        return pilot

    def _start(self) -> None:
        if self._from_start:
            self._goal.orientation[:] = compose(
                quat(self._estimate.orientation), quat(self._goal.orientation)
            )


class HoldAttitude(Turn):
    """Hold `orientation`, by default that at the first step. Velocity is left alone.

    The ship may stray by `deadband_deg` about each axis.
    """

    def __init__(self, orientation: ArrayLike | None = None, deadband_deg: float | None = None) -> None:
        super().__init__(IDENTITY if orientation is None else orientation)
        self._from_start, self._boxes = orientation is None, _boxes(None, deadband_deg)


class StopSpin(PosePilot):
    """Stop the ship's rotation, at whatever attitude that leaves, and keep it stopped."""

    _done_stage = "spin stopped"

    def __init__(self) -> None:
        super().__init__("stopping spin")
        self._goal.slides, self._goal.keeps_velocity, self._goal.top_rate = False, True, 0.0

    def _start(self) -> None:
        """The goal is the same wherever the ship is."""


class Move(PosePilot):
    """Slide by `offset` (m, body axes) at up to `speed` (m/s; by default the model's docking speed).

    Both are measured against whatever the ship is most nearly at rest with: the world or another ship. If it
    is passing all of those at more than `speed`, they are measured from where it would have coasted to.
    """

    _time_constant = 0.5
    _drifts = False

    def __init__(self, offset: ArrayLike, speed: float | None = None) -> None:
        super().__init__("moving")
        self._travel = vector("offset", offset)
        self._speed = None if speed is None else positive("speed", speed)

    def update(self, ship: Vessel, dt: float) -> None:
        super().update(ship, dt)
        if self._drifts:
            self._world["position"] += self._world["velocity"] * dt

    def _start(self) -> None:
        own, goal = self._estimate, self._goal
        goal.top_speed = self._speed or self._ship.model.settings.docking_speed
        self._world["velocity"] = self._frame_velocity()
        self._drifts = bool(self._world["velocity"].any())
        goal.position[:] = own.position + rotate(quat(own.orientation), vec(self._travel))
        goal.orientation[:] = own.orientation

    def _frame_velocity(self) -> Array:
        ship, velocity = self._ship, np.array(self._estimate.stack[0].velocity)
        if math.hypot(*velocity) < _AT_REST + DEVIATIONS * self._estimate.spread().velocity:
            return np.zeros(3)
        others = [
            ship.estimate.of(other).velocity
            for other in ship.neighbors
            if other not in ship.docked_ships and ship.estimate.of(other).known
        ]
        nearest = min([np.zeros(3), *others], key=lambda other: math.dist(other, velocity))
        return nearest if math.dist(nearest, velocity) <= self._goal.top_speed else velocity


class Hold(PosePilot):
    """Go to a position (of the center of mass) and an orientation, and stay there, at docking speed.

    Either one left out is as at the first step. Both are in the world frame, or else in the body frame of
    the ship `relative_to`. Once there, the ship may stray by `deadband` meters along each of its axes, and by
    `deadband_deg` about each.
    """

    _time_constant = 0.5

    def __init__(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        relative_to: Vessel | None = None,
        deadband: float | None = None,
        deadband_deg: float | None = None,
    ) -> None:
        super().__init__("settling")
        self._position = None if position is None else vector("position", position)
        self._orientation = None if orientation is None else unit_vector("orientation", orientation, 4)
        self._other = None if relative_to is None else checked_ship("relative_to", relative_to)
        self._boxes = _boxes(deadband, deadband_deg)

    def _start(self) -> None:
        self._refuse_own_stack()
        position, _, orientation, _ = relative_motion(self._estimate.body[0], self._references[0], math.inf)
        self._goal.position[:] = position if self._position is None else self._position
        self._goal.orientation[:] = orientation if self._orientation is None else self._orientation
        self._goal.top_speed = self._ship.model.settings.docking_speed


def _boxes(deadband: float | None, deadband_deg: float | None) -> tuple[float | None, float | None]:
    return (
        None if deadband is None else number("deadband", deadband, _LEAST_DEADBAND, 1e9),
        None
        if deadband_deg is None
        else math.radians(number("deadband_deg", deadband_deg, _LEAST_DEADBAND, 90)),
    )
