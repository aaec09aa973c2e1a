"""What a pilot on sensors waits for, and how near a port it may come on what it knows."""

import math

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.guidance.pose import new_goal
from sim3d.controllers.navigation.estimate import DEVIATIONS, Estimate, Spread
from sim3d.controllers.navigation.model import new_body
from sim3d.controllers.protocol import DockingPort, Vessel
from sim3d.sensors.settings import Navigation

PATIENCE = 180.0
"""Seconds for which a pilot waits for readings, beyond their delay."""
_SETTLED_ATTITUDE, _LONGEST_SETTLING = math.radians(1.0), 10.0
"""A first plan waits until a target's attitude is known this well, for at most these seconds."""
_SPEED_ROOM = 1 / 3
"""The share of the contact speed by which it may be missed."""
_LIMIT_SHARE = 0.75
"""Of a contact limit, what `DEVIATIONS` of the estimate may take up."""
_LEAST_MISSES, _FALSE_LOSS, _LONGEST_GAP = 4, 1e-6, 30.0
"""Sight is lost after this many samples, or as many as drop out together with this chance, up to these
seconds."""
_HOLD_GATES, _SEARCH_SECONDS, _WIDEST_SEARCH = 1.5, 30.0, 3.0
"""A ship holds this many gates out, beyond its doubt. While it sees nothing it backs off by as much again in
these seconds, to this multiple, since the field of view is wider there."""
_WORTH_MOVING = 0.4
"""The share by which that distance must change before the ship moves again."""
_NOISE_MARGIN = 2.0
"""Standard deviations of the estimate, within which errors are left alone. For position it is one."""
_HOLD_MARGIN, _SLOWEST_HOLD = 2.0, 60.0
"""Once a pilot is done: a further factor on those, and the longest time constant (s)."""
_LEAST_SILENCE, _LOST_SHARE = 10.0, 0.15
"""A ship is lost after these seconds unread, once its doubt passes its size and this share of the range."""
_BRAKING_RANGE = 200.0
"""Meters. In orbit, a lost ship that is farther out keeps to its coast."""


def noise_allowance(
    spread: Spread, looseness: float, is_done: bool
) -> tuple[float, float, float, float, float]:
    """The arguments of `Actuator.allow_for_noise`, less what a law's `looseness` widens them by itself."""
    # A ship that only keeps its place would otherwise spend most on following each new reading.
    seconds = is_done * min(_NOISE_MARGIN * spread.wander / (spread.velocity or math.inf), _SLOWEST_HOLD)
    margin = _HOLD_MARGIN if is_done else 1.0
    place, speed = margin / looseness, margin * _NOISE_MARGIN / math.sqrt(looseness)
    return (
        place * spread.wander,
        speed * spread.velocity,
        place * _NOISE_MARGIN * spread.attitude,
        speed * spread.rate,
        seconds,
    )


def is_lost(own: Estimate, frame: Estimate) -> bool:
    """Whether steering by `frame`, another ship or the ship itself, would be following the sensors' drift."""
    if frame.last_measured < _LEAST_SILENCE or not frame.known:
        return False
    limit = max(1.0, own.ship.shape.radius, _LOST_SHARE * math.dist(own.position, frame.position))
    return DEVIATIONS * frame.spread().wander > limit


class Blackout:
    """A lost ship's `goals`: to come to rest beside `reference`, and then only to keep from turning."""

    def __init__(self, own: Estimate, frame: Estimate) -> None:
        self._began, is_own = own.time, frame.ship is own.ship
        self.reference = new_body(1.0, np.zeros(3), np.eye(3)) if is_own else frame.stack
        self.goals = goals = new_goal()
        goals["top_speed"] = goals["top_rate"] = goals["spin_radius"] = 0.0
        goals["slides"] = own.frame is None or (
            not is_own and math.dist(own.position, frame.position) < _BRAKING_RANGE
        )

    def why_given_up(self, frame: Estimate) -> str | None:
        if frame.time < self._began + PATIENCE:
            return None
        name, seconds = frame.ship.name, frame.last_measured
        return f"neither the gps nor any other sensor has measured {name!r} for {seconds:.0f} s"


class Acquisition:
    """A pilot's wait for the first readings of what it steers by."""

    def __init__(self, now: float) -> None:
        self._began, self._known_since = now, math.inf

    def missing(self, ship: Vessel, target: Vessel | None, slides: bool) -> str | None:
        """What is still to be measured, if anything."""
        own = ship.estimate
        if not own.knows_attitude:
            return f"the attitude of {ship.name!r}"
        if slides and not own.known:
            return f"the position of {ship.name!r}"
        if target is None or not own.knows(target):
            return None
        seen = own.of(target)
        if seen.known:
            self._known_since = min(self._known_since, own.time)
            if (
                seen.spread().attitude < _SETTLED_ATTITUDE
                or own.time >= self._known_since + _LONGEST_SETTLING
            ):
                return None
        return f"the position and attitude of {target.name!r}"

    def is_overdue(self, ship: Vessel) -> bool:
        assert ship.navigation is not None
        return ship.estimate.time > self._began + ship.navigation.longest_delay + PATIENCE


class SightWatch:
    """Keeps a ship in a corridor back from the port, while it cannot tell well enough where that is."""

    def __init__(self, navigation: Navigation, port: DockingPort, corridors: Rows) -> None:
        self.navigation, self._port, self._corridors = navigation, port, corridors
        self._lost_after, self._slope = math.inf, math.inf
        if sensor := navigation.docking_sensor:
            misses = math.log(_FALSE_LOSS) / math.log(min(max(sensor.dropout, _FALSE_LOSS), 0.99))
            self._lost_after = max(_LEAST_MISSES, min(misses, _LONGEST_GAP * (sensor.rate or 10.0))) / (
                sensor.rate or 10.0
            )
            self._slope = math.tan(math.radians(sensor.half_angle_deg))
        self._held_since, self._held_for = math.inf, 0.0
        self._reviewed: float | None = None
        self.problem: str | None = None
        """Why the ship is being kept back, if it is."""

    def review(self, target: Estimate, period: float) -> None:
        """Set the corridor's `keep_back`, and a `taper` that keeps the port in view."""
        corridor, now = self._corridors[0], target.time
        self._held_for += (now - (self._reviewed or now)) * self.is_holding_back()
        self._reviewed = now
        corridor["taper"] = max(corridor["taper"], 2.0 / self._slope)
        spread = target.spread(
            math.dist(corridor["mated_position"] + corridor["arm"], target.stack["center"][0])
        )
        doubt, is_lost = DEVIATIONS * spread.position, target.last_seen > max(self._lost_after, 2.0 * period)
        speed_room = min(corridor["max_lateral_speed"], _SPEED_ROOM * corridor["contact_speed"])
        shares = doubt / corridor["max_offset"], DEVIATIONS * spread.velocity / speed_room
        is_sure = (
            not is_lost and max(*shares, DEVIATIONS * spread.attitude / corridor["max_angle"]) < _LIMIT_SHARE
        )
        search = 1.0 + is_lost * max(0.0, now - self._held_since) / _SEARCH_SECONDS
        nearest = (_HOLD_GATES * corridor["gate"] + doubt + doubt / self._slope) * min(search, _WIDEST_SEARCH)
        speed = corridor["contact_speed"]
        last_chance = corridor["mouth"] + speed * (0.5 * speed / corridor["axial_acceleration"] + period)
        committed = corridor["touching"] or (
            corridor["keep_back"] == 0.0 and corridor["distance"] < last_chance
        )
        if is_sure or committed or nearest <= corridor["stop_at"]:
            self.problem, self._held_since, corridor["keep_back"] = None, math.inf, 0.0
            return
        # A stop that moved a little at each review would be a start and a stop each time.
        if abs(nearest - corridor["keep_back"]) < _WORTH_MOVING * corridor["keep_back"]:
            nearest = corridor["keep_back"]
        corridor["keep_back"], corridor["entry"] = nearest, max(corridor["entry"], nearest)
        if corridor["distance"] < 1.2 * nearest:
            self._held_since = min(self._held_since, now)
        self.problem = (
            f"the docking sensor cannot see port {self._port.name!r} of {self._port.ship.name!r}"
            if is_lost
            else f"the sensors place port {self._port.name!r} only within {doubt:.2g} m, too roughly to dock"
        )

    def is_holding_back(self) -> bool:
        """Whether the ship has come as near as it may."""
        return self._held_since < math.inf

    def is_overdue(self) -> bool:
        """Whether it has been held back for too long, in all."""
        return self._held_for > PATIENCE
