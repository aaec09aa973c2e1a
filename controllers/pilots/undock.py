"""The pilot that leaves a port."""

import math

import numpy as np

from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.pilots.dock import DirectDock
from sim3d.controllers.pilots.traveler import PATIENCE
from sim3d.controllers.planning.conflicts import Mover, first_conflict
from sim3d.controllers.planning.forecast import POSITION, burn_track
from sim3d.controllers.planning.hulls import joint_shape
from sim3d.controllers.protocol import DockingPort, Vessel, check_owner, checked_port
from sim3d.errors import positive
from sim3d.spatial import X_AXIS, Vec, compose, quat, rotate, scale, unrotate, vec

_SECONDS_BETWEEN_LOOKS = 2.0
_SPEED = 0.1
"""m/s, at which the way out is forecast."""


class Undock:
    """Release `port`, back away along its axis to `distance` meters from the other, and hold station.

    waiting -> back away   once the way out is clear; until then the ship stays docked
    waiting -> failed      if the port is not docked, the ship could not hold station, or the way stays
    blocked
    """

    def __init__(self, port: DockingPort, distance: float = 5.0) -> None:
        self.port, self._distance = checked_port("port", port), positive("distance", distance, 1e9)
        self.target_port = self.port.docked_to
        self.done = False
        self.failure: str | None = None
        self.stage = "waiting"
        self._dock: DirectDock | None = None
        self._began, self._next_look = math.inf, -math.inf

    @property
    def deadline(self) -> float:
        """The world's time by which the ship will have left or given up and, once it has left, be done."""
        return self._dock.deadline if self._dock else self._began + PATIENCE + _SECONDS_BETWEEN_LOOKS

    def update(self, ship: Vessel, dt: float) -> None:
        """Command the thrusters for the coming step."""
        if self._dock is None and not self.done and ship.estimate.time >= self._next_look:
            self._try_to_leave(ship)
        if self._dock is not None:
            self._dock.update(ship, dt)
            self.done, self.failure = self._dock.done, self._dock.failure
            self.stage = self._dock.stage if self.done or self._dock.blocker else "back away"

    def _try_to_leave(self, ship: Vessel) -> None:
        now, port, other = ship.estimate.time, self.port, self.port.docked_to
        if self._began == math.inf:
            check_owner(port, ship)
        self._began, self._next_look = min(self._began, now), now + _SECONDS_BETWEEN_LOOKS
        if other is None:
            self._fail(f"port {port.name!r} is not docked")
            return
        if ship not in _side_of(port):
            port, other = other, port
        self.target_port = other
        if reason := self._inability(ship, port):
            self._fail(reason)
            return
        if blocker := self._blocker(ship, port):
            if now >= self._began + PATIENCE:
                self._fail(f"{blocker.name!r} is in the way")
            return
        port.undock()
        self._dock = DirectDock(port, other, stop_at=self._distance)

    def _inability(self, ship: Vessel, port: DockingPort) -> str | None:
        """Why the ship could not hold station once it had left, if that is plain now."""
        own, actuator = ship.estimate, Actuator(ship.thrusters, GENTLE)
        actuator.measure()
        if reason := actuator.lack():
            return reason
        stack, outward = own.stack[0], np.array(_outward(own, port))
        arm = own.position + self._distance * outward - stack.position
        mass = sum(own.of(member).body["mass"].item() for member in _side_of(port))
        force = mass * np.cross(stack.angular_velocity, np.cross(stack.angular_velocity, arm))
        layout, way = ship.thrusters.configuration, unrotate(quat(stack.orientation), vec(force))
        most = (layout.directions @ way).clip(0.0) @ (layout.available_thrusts * ~layout.main)
        if force @ force > most:
            return f"the ships turn too fast for the thrusters to hold station {self._distance:g} m out"
        return None

    def _blocker(self, ship: Vessel, port: DockingPort) -> Vessel | None:
        """The ship, if any, that would be hit on the way out."""
        own, leaving = ship.estimate, _side_of(port)
        times = np.linspace(0.0, min(self._distance / _SPEED, PATIENCE), 33)
        track = burn_track(own.stack, times)
        track[:, POSITION] += np.outer(_SPEED * times, _outward(own, port))
        mover = Mover.of(joint_shape(own, leaving), own.stack, track)
        for other in ship.neighbors:
            if other not in ship.docked_ships:
                stack = own.of(other).stack
                if (
                    first_conflict(times, mover, Mover.of(other.shape, stack, burn_track(stack, times)), 0.0)
                    < math.inf
                ):
                    return other
        return None

    def _fail(self, reason: str) -> None:
        self.done, self.failure, self.stage = True, reason, "failed"


def _outward(own: Estimate, port: DockingPort) -> Vec:
    """The way that a port's ship leaves, in the world frame."""
    axes = compose(quat(own.of(port.ship).orientation), quat(port.frame["orientation"][0]))
    return scale(rotate(axes, X_AXIS), -1.0)


def _side_of(port: DockingPort) -> list[Vessel]:
    """The ships that stay with a port's own when it is released."""
    side = [port.ship]
    for ship in side:
        mates = [each.docked_to for each in ship.ports.values() if each is not port]
        side += [mate.ship for mate in mates if mate is not None and mate.ship not in side]
    return side
