"""What the pilots that go somewhere share: at each review, they check their course against other ships.

on course  -> on course    if a new route goes round a parked ship that is in the way
on course  -> giving way   if the course still meets a ship; an `Evasion` then waits, or steps aside
giving way -> on course    once the course is clear, with room to spare
giving way -> failed       if a ship that will not move has blocked it for `PATIENCE` seconds
"""

import math
from abc import abstractmethod
from collections.abc import Collection

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.pilots.autopilot import Autopilot, Law
from sim3d.controllers.planning.evasion import Evasion
from sim3d.controllers.planning.forecast import Pace
from sim3d.controllers.planning.hulls import members_of
from sim3d.controllers.planning.traffic import Conflict, Course, Traffic
from sim3d.controllers.protocol import Vessel
from sim3d.spatial import quat

PATIENCE = 300.0
_REPLAN_SECONDS = 20.0
"""Between tries to go round a parked ship."""
_CAUTION = 1.5
"""A ship that gives way goes on only if the course is clear by this many times the margin and the horizon."""
_EVASION_HORIZONS = 2.5
"""An evasion looks this much farther ahead, so that it does not merely put a conflict off."""
_LEAVING = 0.25
"""A ship that drifts by this share of our radius in `PATIENCE` seconds will leave in the end."""
_BRIEF_STOP = 60.0
"""Seconds. A ship that would take longer to stop swerves round one that moves, and does not wait for it."""
_SURE_SHARE = 0.9
"""Of the thrust that is certain, what a forecast counts on."""


def is_busy(ship: Vessel) -> bool:
    """Whether a ship's stack has a pilot that is not done, and so may change its motion."""
    return any(not getattr(member.pilot, "done", True) for member in members_of(ship))


class Traveler(Autopilot):
    """An `Autopilot` that keeps its whole hull clear of other ships."""

    blocker: Vessel | None = None
    """The ship that it is giving way to, if any."""
    _evasion: Evasion | None = None
    _replanned = -math.inf

    @abstractmethod
    def _course(self) -> Course:
        """What the law will do if it is left alone."""

    @abstractmethod
    def _replan(self) -> None:
        """Choose a new course from where the ship is, round the ships that are parked."""

    def _exempt(self) -> Collection[Vessel]:
        """Ships that the course is known to miss, or is meant to touch."""
        return ()

    def _measure(self, arm: float = 0.0) -> None:
        self._actuator.measure(arm)
        self._traffic = Traffic(self._estimate, self._actuator)
        if self._evasion:
            self._law = self._evasion = Evasion(self._traffic)

    def _fly_by(self, law: Law) -> None:
        super()._fly_by(law)
        self._law = self._evasion or law

    def _pace(self, goals: Rows) -> Pace:
        """How `fly_to_pose` flies to a goal."""
        goal, torques = goals[0], self._actuator.authority[:, 3:].min(axis=0)
        turning = float((torques / self._estimate.stack["inertia"][0].diagonal()).min())
        return Pace(
            spin_radius=float(goal["spin_radius"]),
            top_speed=float(goal["top_speed"]),
            braking=float(goal["acceleration"]),
            acceleration=max(_SURE_SHARE * self._traffic.acceleration, float(goal["acceleration"])),
            top_rate=float(goal["top_rate"]),
            angular_acceleration=_SURE_SHARE * turning,
            orientation=quat(goal["orientation"].tolist()),
            radius=float(goal["radius"]),
        )

    def _conflict(self, ships: list[Vessel]) -> Conflict | None:
        exempt = self._exempt()
        ships = [ship for ship in ships if ship not in exempt]
        caution = _CAUTION if self.blocker else 1.0
        return self._traffic.conflict_on(self._course(), ships, caution) if ships else None

    def _keep_clear(self) -> None:
        traffic, now = self._traffic, self._estimate.time
        traffic.is_holding = self.done and self.failure is None
        ships = traffic.others()
        conflict = self._conflict(ships)
        if conflict is None and self.blocker is None:
            return
        is_stale = conflict is None or (
            self._is_parked(conflict.ship) and now >= self._replanned + _REPLAN_SECONDS
        )
        if is_stale and self.failure is None:
            self._replanned = now
            self._replan()
            if self.failure is not None:
                return
            conflict = self._conflict(ships)
        if conflict is None:
            self._end_giving_way()
        else:
            self._give_way(conflict.ship, ships)

    def _is_parked(self, ship: Vessel) -> bool:
        course = self._course()
        return self._traffic.is_parked(ship, course.reference, course.pace.spin_radius)

    def _give_way(self, blocker: Vessel, ships: list[Vessel]) -> None:
        traffic, now, course = self._traffic, self._estimate.time, self._course()
        creep = PATIENCE * traffic.speed_of(blocker, course.reference, course.pace.spin_radius, turning=False)
        if blocker is not self.blocker or is_busy(blocker) or creep > _LEAVING * traffic.radius:
            self.blocker, self._blocked_since = blocker, now
        self._lost_at = now if self._lost_at < math.inf else math.inf
        if self._evasion is None:
            self._law = self._evasion = Evasion(traffic)
        speed = np.linalg.norm(self._estimate.velocity - course.reference["velocity"][0])
        waits = speed < _BRIEF_STOP * traffic.acceleration or self._is_parked(blocker)
        horizon = _EVASION_HORIZONS * traffic.horizon(ships, course.reference)
        self._evasion.look(ships, horizon, course.reference if waits else None)
        if now >= self._blocked_since + PATIENCE and not self.done:
            self._fail(self._why_late())

    def _end_giving_way(self) -> None:
        self.blocker = self._evasion = None
        self._fly_by(self._flight_law)

    def _why_late(self) -> str:
        return f"{self.blocker.name!r} is in the way" if self.blocker else super()._why_late()
