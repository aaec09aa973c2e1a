"""Flies the legs of a planned approach, and plans again when one would not keep the rules."""

import math

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.planning.itinerary import Leg, Planner

MAX_PLANS = 12
_RETRY_SECONDS = 200.0
"""After a search that found nothing. The ship has moved on by then."""
_CORRECTION_SHARE, _LAST_CORRECTION = 0.4, 40.0
"""A leg is checked when this share of what is left has passed, until these seconds are left."""
_WAYPOINT_TOLERANCE = 0.015
"""Of a waypoint's distance from the target."""


class FarApproach:
    """One attempt to reach the corridor's entry. `due` is the world's time at which it next needs a look."""

    def __init__(self) -> None:
        self.legs: list[Leg] = []
        self.due, self.plans = -math.inf, 0
        self._has_burned = False

    @property
    def is_stuck(self) -> bool:
        return not self.legs and self.plans >= MAX_PLANS

    def forget(self) -> None:
        """Plan again at the next look."""
        self.legs, self.due = [], -math.inf

    def next_kick(self, planner: Planner, entry: Array, arrival_speed: float) -> Array | None:
        """The change in velocity to begin now, if any. `entry` is from the target's center."""
        now = planner.now
        if self.legs and len(self.legs) > 1 and now >= self.legs[0].arrival:
            self.legs, self._has_burned = self.legs[1:], False
        is_new = not self.legs
        if is_new:
            self.plans += 1
            self.legs, self._has_burned = planner.plan(entry, arrival_speed, self.plans) or [], False
        if not self.legs or now < self.legs[0].start:
            self.due = self.legs[0].start if self.legs else now + _RETRY_SECONDS
            return None
        leg = self.legs[0]
        left = leg.arrival - now
        if self._has_burned and planner.miss_of(leg) < _WAYPOINT_TOLERANCE * math.hypot(*leg.point):
            kick = np.zeros(3)
        else:
            kick = planner.kick_for(leg)
        if not is_new and not planner.is_safe(kick):
            self.forget()
            return None
        self._has_burned = True
        later = (1.0 - _CORRECTION_SHARE) * left
        self.due = leg.arrival - later * (later > _LAST_CORRECTION)
        return kick if kick.any() else None
