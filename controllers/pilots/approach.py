"""The pilots for long flights, which use main engines when that is quicker."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array
from sim3d.controllers.guidance.burns import BOOST, BRAKE, COAST, Burn, fly_aimed, peak_speed
from sim3d.controllers.guidance.limits import utilization
from sim3d.controllers.guidance.pose import fly_to_pose
from sim3d.controllers.pilots.pose import BRISK
from sim3d.controllers.pilots.pose_pilot import PosePilot
from sim3d.controllers.planning.hulls import radius_of
from sim3d.controllers.planning.traffic import Course
from sim3d.controllers.protocol import Vessel, checked_ship
from sim3d.errors import number, positive, vector
from sim3d.spatial import ZERO, unrotate, vec

_NEAR_ENOUGH, _SLOW_ENOUGH = 0.5, 0.05
"""m and m/s, at which the longest flights count as ended."""
_NEAR_SHARE = 1e-4
"""Of a shorter flight's length."""
_STANDOFF_MARGIN = 1.1
"""The least standoff, over the two ships' radii."""
_WORTH_TURNING = 0.8
"""Turning to aim must take under this share of the time to slide, since both are rough estimates."""
_FINISHING = 16.0
"""On sensors, `MatchSpeed` takes a quarter of the usual deadband until it is done. It would otherwise stop
with more speed that it knows of than speed that it does not."""
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_ROUND = np.linspace(0.0, math.pi, 12, endpoint=False)


class Approach(PosePilot):
    """Fly to a ship or a world point as quickly as can be, and stop `standoff` meters from it.

    The standoff is between centers of mass, and is never so small that two ships could touch. Braking is
    planned with `thrust_fraction` of the thrust.

    sliding -> aimed     at any review, if that is quicker or the ship cannot slide the way that it must
    aimed   -> sliding   once the burn (boost, turn round, brake) has stopped the ship
    """

    _review_seconds = 0.5

    def __init__(
        self, ship_or_point: Vessel | ArrayLike, standoff: float = 0.0, thrust_fraction: float = BRISK
    ) -> None:
        super().__init__("closing")
        if isinstance(ship_or_point, Vessel):
            self._other = ship_or_point
        else:
            self._goal.position[:] = vector("the target of an approach, if not a ship,", ship_or_point)
        self._goal.standoff = number("standoff", standoff, 0.0)
        self._goal.top_rate = self._goal.spin_radius = 0.0
        self._thrust_share = positive("thrust_fraction", thrust_fraction, 1.0)
        self._burns = Burn.rows(1)
        self._is_aimed = False

    @property
    def stage(self) -> str:
        if self._is_aimed and self.blocker is None:
            return {BOOST: "boosting", COAST: "turning round", BRAKE: "braking"}.get(self._burns[0].phase, "")
        return super().stage

    def _start(self) -> None:
        self._refuse_own_stack()
        goal = self._goal
        if self._other is not None and goal.top_speed > 0.0:
            other = self._estimate.of(self._other)
            least = _STANDOFF_MARGIN * (radius_of(self._estimate) + radius_of(other))
            goal.standoff = max(goal.standoff, least + math.dist(other.stack[0].position, other.position))
        # A long flight need not end to the millimeter. The pilot goes on settling once it is done.
        goal.near_enough = min(_NEAR_ENOUGH, _NEAR_SHARE * math.hypot(*self._way()[0]))
        goal.slow_enough = _SLOW_ENOUGH * goal.near_enough / _NEAR_ENOUGH

    def _adapt(self) -> None:
        super()._adapt()
        self._goal.center_offset[:] = ZERO
        self._measure_burn()
        self._aim(self._is_aimed and self._burns[0].acceleration > 0.0 and self.failure is None)

    def _measure_burn(self) -> None:
        """Find the ship's strongest push, and the quickest way to turn it round."""
        actuator, burn, body = self._actuator, self._burns[0], self._estimate.stack[0]
        configuration = actuator.array.configuration
        mains = (configuration.directions * configuration.available_thrusts[:, None])[configuration.main]
        pushes = [p / math.hypot(*p) for p in (mains.sum(axis=0), *mains[:8], *_AXES) if p.any()]
        forces = [actuator.greatest_force(push, main=True) for push in pushes]
        burn.axis[:] = axis = pushes[int(np.argmax(forces))]
        burn.acceleration = max(forces) / body.mass if actuator.authority[:, 3:].all() else 0.0
        side = np.cross(axis, _AXES[np.abs(axis).argmin()])
        side /= math.hypot(*side)
        pivots = np.outer(np.cos(_ROUND), side) + np.outer(np.sin(_ROUND), np.cross(axis, side))
        turn = actuator.limits.rotation
        loads = [max(utilization(turn, vec(h)), utilization(turn, vec(-h))) for h in pivots @ body.inertia]
        burn.pivot[:] = pivots[np.argmin(loads)]
        burn.turn_time = (
            2.0 * math.sqrt(math.pi * min(loads) / self._thrust_share) + 2.0 * actuator.limits.time_constant
        )

    def _way(self) -> tuple[Array, Array]:
        """The way still to go, and the velocity, in the ship's body frame."""
        _, velocity, orientation, _ = self._motion()
        return np.array(unrotate(orientation, vec(self._offset()))), np.array(unrotate(orientation, velocity))

    def _watch_flight(self) -> None:
        if not (self._is_aimed or self.blocker or (self.done and self._goal.reached)):
            self._choose()
        # A ship that can aim an engine does not need to slide.
        if self._burns[0].acceleration == 0.0:
            super()._watch_flight()

    def _choose(self) -> None:
        """Slide, or turn and use the engine, whichever is quicker."""
        goal, burn, actuator = self._goal, self._burns[0], self._actuator
        offset, velocity = self._way()
        distance, speed = math.hypot(*offset), math.hypot(*velocity)
        least = actuator.least_acceleration()
        braking = self._acceleration(-offset if distance > 0.0 else -velocity)
        # Near the goal the way to it may swing round before the next review.
        passing = (
            speed * self._review_seconds > 0.25 * distance and speed < 4.0 * least * self._review_seconds
        )
        goal.acceleration = self._thrust_share * (least if passing or braking == 0.0 else braking)

        stranded = self._lack() is not None
        if burn.acceleration == 0.0 or (distance < _NEAR_ENOUGH and speed < _SLOW_ENOUGH):
            if stranded and burn.acceleration > 0.0:
                super()._arrive()
            return
        sliding, turning = (self._time(offset, velocity, aimed) for aimed in (False, True))
        if stranded or turning < _WORTH_TURNING * sliding:
            burn.phase = BOOST if goal.top_speed > 0.0 else COAST
            self._aim(True)

    def _acceleration(self, direction: Array) -> float:
        """The most that the steering law gets, sliding along a body-frame direction."""
        ahead, behind = self._actuator.authority[:, :3]
        reach = np.where(direction > 0.0, ahead, behind)
        possible = (reach > 0.0) & (np.abs(direction) > 1e-9 * math.hypot(*direction))
        if not possible.any():
            return 0.0
        direction = direction * possible / math.hypot(*direction[possible])
        along_axes = (reach[possible] / np.abs(direction[possible])).min()
        return float(min(along_axes, self._actuator.greatest_force(direction)) / self._mass)

    def _time(self, offset: Array, velocity: Array, aimed: bool) -> float:
        """About how long the flight would take, as a stop and then a trip from rest to rest."""
        turn_time = self._burns[0].turn_time if aimed else 0.0
        stop, boost, brake = (
            self._burns[0].acceleration if aimed else max(self._acceleration(direction), 1e-30)
            for direction in (-velocity, offset, -offset)
        )
        speed = math.hypot(*velocity)
        seconds = 0.75 * turn_time + speed / stop
        if not offset.any():
            return seconds
        distance = math.hypot(*(offset - velocity * 0.5 * seconds))
        peak = peak_speed(distance + 1e-9, 0.0, boost, brake, turn_time)
        return seconds + peak / boost + turn_time + peak / brake

    def _aim(self, aimed: bool) -> None:
        self._is_aimed = self._actuator.uses_main = aimed
        if aimed:
            self._fly_by(self._bind(fly_aimed, self._goals, self._references, self._burns))
        else:
            self._fly_by(self._bind(fly_to_pose, self._goals, self._references))

    def _acceleration_to_plan_on(self) -> float:
        return super()._acceleration_to_plan_on() or float(self._burns[0].acceleration)

    def _course(self) -> Course:
        course, most = super()._course(), float(self._burns[0].acceleration)
        aimed = course.pace._replace(braking=self._thrust_share * most, acceleration=most)
        return course._replace(pace=aimed) if self._is_aimed else course

    def _replan(self) -> None:
        """The way to fly is chosen again for each new course."""
        super()._replan()
        self._aim(False)
        self._choose()

    def _give_way(self, blocker: Vessel, ships: list[Vessel]) -> None:
        self._actuator.uses_main = False
        super()._give_way(blocker, ships)

    def _fail(self, reason: str) -> None:
        super()._fail(reason)
        self._aim(False)

    def _arrive(self) -> None:
        if self._is_aimed:
            self._aim(False)
            self._review()
        else:
            super()._arrive()


class MatchSpeed(Approach):
    """Match the velocity of `ship`, or with None come to rest in the world, and stop any spin."""

    def __init__(self, ship: Vessel | None) -> None:
        super().__init__(ZERO if ship is None else checked_ship("the ship to match speed with", ship))
        self._stage, self._goal.top_speed = "match speed", 0.0

    def _looseness(self) -> float:
        return super()._looseness() if self.done else _FINISHING
