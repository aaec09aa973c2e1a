"""The pilot of a contact test."""

import numpy as np

from sim3d.controllers.pilots.mishaps import MishapWatch
from sim3d.controllers.pilots.port_pair import port_frame
from sim3d.controllers.protocol import DockingPort, Vessel, check_owner, checked_port
from sim3d.errors import number
from sim3d.spatial import X_AXIS, ZERO, quat, rotate

_WAIT_FOR_CONTACT, _WAIT_FOR_CAPTURE, _WAIT_FOR_LATCH = 5.0, 60.0, 300.0
"""Seconds, each many times what that stage of the port should take."""


class Push:
    """Coast into contact, push straight along the port's axis until capture, and steer not at all.

    `force` is in newtons: by default what `Dock` pushes with, and 0 to coast. The pilot is done once
    the ports latch. It fails if they miss, bounce apart, jam or break loose, or if the hulls collide.
    After a collision it has failed, but flies the test to its end.
    """

    def __init__(self, port: DockingPort, target_port: DockingPort, force: float | None = None) -> None:
        checked_port("port", port)
        self.port, self.target_port = port, target_port
        self._coupling = port.coupling(target_port)
        self.force = self._coupling.push if force is None else number("force", force, 0)
        self.done = False
        self.failure: str | None = None
        self.stage = "free"
        self._seconds = 0.0
        # A ship that drifts toward the axis can move clear again, and touch only farther in.
        start = self.port.ship.estimate.conditions(self.port, self.target_port)
        self._due = max(start.distance, 0.0) / start.closing_speed if start.closing_speed > 0 else 0.0
        self._mishaps: MishapWatch | None = None

    def _start(self, ship: Vessel) -> None:
        check_owner(self.port, ship)
        self._mishaps, frame = MishapWatch(ship.estimate), port_frame(ship.estimate, self.port)
        self._push = self.force * np.array(rotate(quat(frame["orientation"][0]), X_AXIS))

    def update(self, ship: Vessel, dt: float) -> None:
        """Command the thrusters for the coming step."""
        if self.done:
            return
        if self._mishaps is None:
            self._start(ship)
        assert self._mishaps is not None
        news = self._mishaps.news()
        before, self.stage = self.stage, self.port.stage
        self._seconds = self._seconds + dt if self.stage == before else 0.0
        ending = news if news and self._mishaps.latch_broke else self._failure(before)
        self.done = ending is not None or self.stage == "latched"
        self.failure = self.failure or news or ending
        pushing = self.stage == "contact" and self.force > 0 and not self.done
        if (
            pushing
            and self.port.ship.estimate.conditions(self.port, self.target_port).closing_speed
            < self._coupling.push_until
        ):
            ship.thrusters.steer(self._push, ZERO)

    def _failure(self, before: str) -> str | None:
        if self.stage == "free" and before != "free":
            return "the ports bounced apart" if before == "contact" else "the latches broke"
        if self.stage == "free" and self._seconds > self._due + _WAIT_FOR_CONTACT:
            return "the ports missed each other"
        if self.stage == "contact" and self._seconds > _WAIT_FOR_CAPTURE:
            return "the ports touched but were not captured"
        if self.stage == "captured" and self._seconds > _WAIT_FOR_LATCH:
            return "the ports jammed while drawing in"
        return None
