"""What a pilot on sensors waits for, and how near a port it may come on what it knows."""

import math

from sim3d.compiled import Rows
from sim3d.controllers.navigation.estimate import DEVIATIONS, Estimate
from sim3d.controllers.protocol import DockingPort, Vessel
from sim3d.sensors.settings import Navigation

PATIENCE = 180.0
"""Seconds for which a pilot waits for readings, beyond their delay."""
_SETTLED_ATTITUDE, _LONGEST_SETTLING = math.radians(1.0), 10.0
"""A first plan waits until a target's attitude is known this well, for at most these seconds."""
_LIMIT_SHARE = 0.75
"""Of a contact limit, what `DEVIATIONS` of the estimate may take up."""
_LEAST_MISSES, _FALSE_LOSS, _LONGEST_GAP = 4, 1e-6, 30.0
"""Sight is lost after this many samples, or as many as drop out together with this chance, up to these
seconds."""
_HOLD_GATES, _SEARCH_SECONDS, _WIDEST_SEARCH = 1.5, 30.0, 3.0
"""A ship holds this many gates out, beyond its doubt. While it sees nothing it backs off by as much again in
these seconds, to this multiple, since the field of view is wider there."""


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
        self._held_since = math.inf
        self.problem: str | None = None
        """Why the ship is being kept back, if it is."""

    def review(self, target: Estimate, period: float) -> None:
        """Set the corridor's `keep_back`, and a `taper` that keeps the port in view."""
        corridor, now = self._corridors[0], target.time
        corridor.taper = max(corridor.taper, 2.0 / self._slope)
        spread = target.spread(math.dist(corridor.mated_position + corridor.arm, target.stack["center"][0]))
        doubt, is_lost = DEVIATIONS * spread.position, target.last_seen > max(self._lost_after, 2.0 * period)
        shares = doubt / corridor.max_offset, DEVIATIONS * spread.velocity / corridor.max_lateral_speed
        is_sure = (
            not is_lost and max(*shares, DEVIATIONS * spread.attitude / corridor.max_angle) < _LIMIT_SHARE
        )
        search = 1.0 + is_lost * max(0.0, now - self._held_since) / _SEARCH_SECONDS
        nearest = (_HOLD_GATES * corridor.gate + doubt + doubt / self._slope) * min(search, _WIDEST_SEARCH)
        speed = corridor.contact_speed
        last_chance = corridor.mouth + speed * (0.5 * speed / corridor.axial_acceleration + period)
        committed = corridor.touching or (corridor.keep_back == 0.0 and corridor.distance < last_chance)
        if is_sure or committed or nearest <= corridor.stop_at:
            self.problem, self._held_since, corridor.keep_back = None, math.inf, 0.0
            return
        corridor.keep_back, corridor.entry = nearest, max(corridor.entry, nearest)
        if corridor.distance < 1.2 * nearest:
            self._held_since = min(self._held_since, now)
        self.problem = (
            f"the docking sensor cannot see port {self._port.name!r} of {self._port.ship.name!r}"
            if is_lost
            else f"the sensors place port {self._port.name!r} only within {doubt:.2g} m, too roughly to dock"
        )

    def is_holding_back(self) -> bool:
        """Whether the ship has come as near as it may."""
        return self._held_since < math.inf

    def is_overdue(self, now: float) -> bool:
        return now > self._held_since + PATIENCE
