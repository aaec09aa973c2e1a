"""Flies the legs of a planned approach, and plans again when one would not keep the rules."""

import math
from typing import TYPE_CHECKING

import numpy as np

from sim3d.compiled import Array

if TYPE_CHECKING:
    from sim3d.controllers.planning.itinerary import Leg, Planner

MAX_PLANS, _MAX_FAILURES = 20, 4
_RETRY_SECONDS = 400.0
"""After a search that found nothing. The ship has moved on by then."""
_CORRECTION_SHARE, _LAST_CORRECTION = 0.4, 40.0
"""A leg is checked when this share of what is left has passed, until these seconds are left."""
_KNOWN_SPEED, _LONGEST_WAIT = 3e-3, 180.0
"""On sensors, the first plan waits until the velocity is known so well (m/s), for at most these seconds."""
_LOOK_SECONDS = 30.0
"""Between looks at the other ships."""
_WAYPOINT_TOLERANCE = 0.015
"""Of a waypoint's distance from the target."""


class FarApproach:
    """One attempt to reach the corridor's entry. `due` is the world's time at which it next needs a look."""

    def __init__(self) -> None:
        self.legs: list[Leg] = []
        self.due, self.plans, self._failures = -math.inf, 0, 0
        self.problem = ""
        """Why the last search found no plan."""
        self.is_in_danger = False
        """Whether the ship has no plan, and is coasting at another."""
        self._next_burn, self._has_burned, self._first_look = -math.inf, False, math.inf

    @property
    def is_stuck(self) -> bool:
        return not self.legs and (self.plans >= MAX_PLANS or self._failures >= _MAX_FAILURES)

    def forget(self) -> None:
        """Plan again at the next look."""
        self.legs, self.due, self._next_burn = [], -math.inf, -math.inf

    def next_kick(self, planner: "Planner", entry: Array, arrival_speed: float) -> Array | None:
        """The change in velocity to begin now, if any. `entry` is from the target's center."""
        now, is_new = planner.now, False
        self._first_look = min(self._first_look, now)
        if planner.speed_doubt > _KNOWN_SPEED and now < self._first_look + _LONGEST_WAIT:
            return None
        if len(self.legs) > 1 and now >= self.legs[0].arrival:
            self.legs, self._has_burned = self.legs[1:], False
        if self.legs and now < self._next_burn and planner.is_blocked(self._next_burn):
            self.forget()
        if not self.legs and now >= self._next_burn and not self.is_stuck:
            self._plan(planner, entry, arrival_speed)
            is_new = True
        self.is_in_danger = not self.legs and planner.is_blocked(now + _RETRY_SECONDS)
        if planner.blocker:
            self.problem = f"{planner.blocker.name!r} is in the way"
        kick = self._kick(planner, is_new) if self.legs and now >= self._next_burn else None
        self.due = min(self._next_burn, now + _LOOK_SECONDS)
        return kick

    def _plan(self, planner: "Planner", entry: Array, arrival_speed: float) -> None:
        self.plans += 1
        self.legs, self._has_burned = planner.plan(entry, arrival_speed, self.plans) or [], False
        self._failures += not self.legs
        self._next_burn = self.legs[0].start if self.legs else planner.now + _RETRY_SECONDS
        self.problem = "no way to the corridor was found that keeps the rules"

    def _kick(self, planner: "Planner", is_checked: bool) -> Array | None:
        """A leg's burn, or a correction to it."""
        leg = self.legs[0]
        on_course = self._has_burned and planner.miss_of(leg) < _WAYPOINT_TOLERANCE * math.hypot(*leg.point)
        kick = np.zeros(3) if on_course else planner.kick_for(leg)
        if not is_checked and not planner.is_safe(kick):
            self.forget()
            return None
        left = (1.0 - _CORRECTION_SHARE) * (leg.arrival - planner.now)
        self._next_burn, self._has_burned = leg.arrival - left * (left > _LAST_CORRECTION), True
        return None if on_course else kick
