"""Noticing when a ship in a docking corridor is getting nowhere."""

import math

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.corridor import BACKING_OFF, CLEARED, Corridor

MAX_RETRIES = 5
_PROGRESS, _STALL_SECONDS = 0.01, 15.0
"""A ship that is cleared to dock, and gains less than these meters in these seconds, backs off."""
_SPARE_SECONDS, _OVERRUN = 900.0, 20.0
"""Lining up may take these seconds, and this many times what it should."""


class CorridorWatch:
    """Follows one attempt to dock, from its start or from `resume`."""

    def __init__(self, corridors: Rows) -> None:
        self._corridors, self._earlier_retries = corridors, int(corridors["retries"].item())
        self._waited, self._changed_pulses = 0.0, False

    def restart(self, now: float) -> None:
        """The ship has entered the corridor."""
        self._nearest, self._gained, self._reviewed = math.inf, now, now
        self._corridors["offset"] = 0.0

    @property
    def stage(self) -> str:
        row = self._corridors[0]
        if row["state"] == BACKING_OFF or row["touching"]:
            return "back off" if row["state"] == BACKING_OFF else "capture"
        goal = 5 if row["distance"] > 5 else 1 if row["distance"] > 1 else 0
        return f"close to {max(row['stop_at'], goal):g} m"

    def is_thrown_off(self, margin: float) -> bool:
        """Whether the ship is so far out that it needs a new way in. That counts as a retry."""
        row = self._corridors[0]
        thrown = row["offset"] > row["distance"] + margin or row["distance"] > 2.0 * (row["entry"] + margin)
        row["retries"] += thrown
        return bool(thrown and row["retries"] - self._earlier_retries <= MAX_RETRIES)

    def review(self, now: float, actuator: Actuator) -> str | None:
        """Have a stalled ship back off. Returns why the attempt must be given up, if it must."""
        row, elapsed, self._reviewed = self._corridors[0], now - self._reviewed, now
        if row["retries"] - self._earlier_retries > MAX_RETRIES:
            return f"it backed off {MAX_RETRIES + 1} times, and could not arrive within the limits"
        if row["state"] != CLEARED:
            self._nearest, self._waited = math.inf, self._waited + elapsed
            if self._waited > _SPARE_SECONDS and self._waited > self._time_to_line_up(row, actuator):
                self._waited, self._changed_pulses = 0.0, actuator.use_two_bursts()
                if not self._changed_pulses:
                    return "the ship cannot be held steady enough to arrive within the contact limits"
        elif row["stop_at"] + row["keep_back"] > 0.0 or row["distance"] < self._nearest - _PROGRESS:
            self._nearest, self._gained = row["distance"], now
        elif now - self._gained > _STALL_SECONDS + row["contact_speed"] / row["axial_acceleration"]:
            # The latches have not caught.
            row["state"] = BACKING_OFF
            row["retries"] += 1
        return None

    def needs_measuring(self) -> bool:
        """Whether the last review asked the actuator for another way of firing."""
        changed, self._changed_pulses = self._changed_pulses, False
        return changed

    def _time_to_line_up(self, corridor: Corridor, actuator: Actuator) -> float:
        slowest_turn = np.max(actuator.array.stack[0].inertia.diagonal() / actuator.authority[:, 3:])
        sliding = corridor.entry / min(corridor.lateral_acceleration, corridor.axial_acceleration)
        return _SPARE_SECONDS + _OVERRUN * (math.sqrt(sliding) + math.sqrt(math.pi * slowest_turn))
