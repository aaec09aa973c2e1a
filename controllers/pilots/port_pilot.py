"""What a docking pilot does when it flies no course: it keeps still, leaves a capture to the mechanism, or
gives up."""

import math
from enum import Enum, auto
from typing import Literal, TypeAlias

from sim3d.controllers.guidance.corridor import (
    TIME_CONSTANT,
    Corridor,
    new_corridor,
)
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.model import point_motion
from sim3d.controllers.pilots.autopilot import idle
from sim3d.controllers.pilots.right_of_way import ahead_in_queue, partner_to_wait_for
from sim3d.controllers.pilots.traveler import Traveler
from sim3d.controllers.planning.evasion import SECONDS_BETWEEN_LOOKS, Drift
from sim3d.controllers.protocol import DockingPort, Vessel, check_owner, checked_port
from sim3d.sensors.settings import NavigationLike, as_navigation
from sim3d.spatial import vec

StopAt: TypeAlias = float | Literal["match_speed"]


class State(Enum):
    """Each state's law, and where it leads. Any leads to FAILED, and `resume` starts again at MATCHING."""

    MATCHING = auto()
    """The ship brings its velocity onto the route. To TRANSIT once on course."""
    TRANSIT = auto()
    """It flies from waypoint to waypoint. To CORRIDOR at the last or, if the target spins, to MEETING."""
    MEETING = auto()
    """It coasts to meet the corridor of a spinning target. To CORRIDOR as that comes by, or to a new plan if
    the target turns otherwise than was forecast."""
    CORRIDOR = auto()
    """It comes down the axis. To LATCHING on capture, or to MATCHING if it is thrown far off."""
    PASSIVE = auto()
    """It keeps still for another ship's `Dock` (see `right_of_way`). To LATCHING, or to MATCHING if that
    stops."""
    LATCHING = auto()
    """It leaves the rest to the mechanism. Done once latched; to MATCHING if the mechanism lets go."""
    FAILED = auto()
    """It keeps clear of other ships."""


class PortPilot(Traveler):
    """Has the states PASSIVE, LATCHING and FAILED. A subclass flies the others."""

    _time_constant = TIME_CONSTANT
    _state = State.MATCHING

    def __init__(
        self, port: DockingPort, target_port: DockingPort, navigation: NavigationLike | None
    ) -> None:
        self.port, self.target_port = checked_port("port", port), checked_port("target_port", target_port)
        self._navigation, self._other = as_navigation(navigation), target_port.ship
        self._corridors = new_corridor(port.coupling(target_port))
        self._port_stage = ""
        self.stop_at: StopAt = 0.0

    @property
    def _corridor(self) -> Corridor:
        corridor: Corridor = self._corridors[0]
        return corridor

    @property
    def distance(self) -> float:
        """Meters from port to port, as the ship believes, or infinity if it has not measured the other."""
        own, ports = self.port.ship.estimate, (self.port, self.target_port)
        if not own.of(self.target_port.ship).known:
            return math.inf
        return math.dist(*(point_motion(own.of(p.ship).body[0], vec(p.frame[0].point))[0] for p in ports))

    @property
    def retries(self) -> int:
        """How often the ship has backed off."""
        return int(self._corridors["retries"].item())

    @property
    def is_passive(self) -> bool:
        """Whether it is keeping still for another ship's pilot."""
        return self._state is State.PASSIVE

    @property
    def _target(self) -> Estimate:
        return self._estimate.of(self.target_port.ship)

    def update(self, ship: Vessel, dt: float) -> None:
        if self.port.stage != self._port_stage:
            self._port_stage, self._steps_to_review, self._steps_in_period = self.port.stage, 0, 0
            self._corridor.touching = self._port_stage == "contact"
        Traveler.update(self, ship, dt)

    def _start(self) -> None:
        check_owner(self.port, self._ship)

    def _waits_for_sensors(self, ship: Vessel) -> bool:
        if self._stack is None:
            check_owner(self.port, ship)
            if self._navigation is not None:
                ship.use_navigation(self._navigation)
        ship.estimate.aim(self.port, self.target_port)
        return super()._waits_for_sensors(ship)

    def _is_held(self) -> bool:
        """Whether the mechanism has the ship, or had it when the pilot docked."""
        docked = self._state is State.LATCHING and self.done and self.failure is None
        return docked or self._port_stage in ("captured", "latched")

    def _yields(self) -> bool:
        """Whether to keep still: for a ship that is docking with this one, or for one ahead in the queue."""
        self._ahead = None if self.done else ahead_in_queue(self, self._ship)
        waits_for = self._ahead or partner_to_wait_for(self, self._ship)
        if waits_for and not self.done and waits_for.deadline < math.inf:
            self.deadline = max(
                self.deadline, waits_for.deadline + SECONDS_BETWEEN_LOOKS + 4.0 * self._review_seconds
            )
        return waits_for is not None

    def _keep_still(self, state: State) -> None:
        self._state, self.blocker, self._evasion = state, None, None
        self._drift = Drift(self._traffic)
        self._fly_by(self._drift)

    def _let_go(self) -> None:
        """After capture the mechanism does the rest."""
        if self._state is not State.LATCHING:
            self._state, self.blocker, self._evasion = State.LATCHING, None, None
            self.done = self.failure is not None
            self._fly_by(idle)
        if self._port_stage == "latched" and not self.done:
            self.done = True
            if self.port.docked_to is not self.target_port:
                self._fail(f"port {self.port.name!r} of {self.port.ship.name!r} is in use")

    def _after_mishap(self, reason: str) -> None:
        """Once docked, only a break of its own latch undoes the pilot's work."""
        if not (self.done and self._state is State.LATCHING) or (
            self._mishaps.latch_broke and not self.port.docked_to
        ):
            self._fail(reason)

    def _why_late(self) -> str:
        if self._state is State.LATCHING:
            return "the ports jammed while drawing in"
        if self.blocker is None and self._target.stack["force"].any():
            return f"{self._target.ship.name!r} keeps accelerating, and could not be caught"
        return super()._why_late()

    def _fail(self, reason: str) -> None:
        super()._fail(reason)
        if not self._is_held():
            self._keep_still(State.FAILED)
