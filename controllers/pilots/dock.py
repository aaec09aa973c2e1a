"""The pilot that docks."""

import functools
import math
from enum import Enum, auto
from typing import Literal, TypeAlias

import numpy as np

from sim3d.controllers.guidance.corridor import (
    BACKING_OFF,
    CLEARED,
    TIME_CONSTANT,
    Corridor,
    fly_corridor,
    line_up,
    new_corridor,
)
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.controllers.guidance.pose import fly_to_pose
from sim3d.controllers.navigation.model import point_motion
from sim3d.controllers.navigation.tracking import Navigation, Tracker
from sim3d.controllers.pilots.autopilot import Autopilot, idle
from sim3d.controllers.planning.evasion import Evasion
from sim3d.controllers.planning.transit import Transit
from sim3d.controllers.protocol import DockingPort, Vessel, check_owner, checked_port
from sim3d.errors import InputError, UnknownNameError, number
from sim3d.spatial import vec

StopAt: TypeAlias = float | Literal["match_speed"]

MAX_RETRIES = 5
_SECONDS_BETWEEN_PLANS = 20.0
"""Where the route may go stale."""
_PROGRESS, _STALL_SECONDS = 0.01, 15.0
"""A ship that is cleared to dock, and gains less than these meters in these seconds, backs off."""
_NOISE_MARGIN = 3.0
"""Standard deviations of the estimate, within which errors are left alone."""
_MAX_CIRCLING = 0.8
"""The share of its thrust that a ship may need just to circle with the target's port."""


class State(Enum):
    """Each state's law, and where it leads. Any leads to FAILED, and `resume` starts again at MATCHING."""

    DODGING = auto()
    """Too fast to stop short, the ship swerves. To MATCHING once it can stop."""
    MATCHING = auto()
    """It sheds the velocity that is not along the route. To TRANSIT once on course."""
    TRANSIT = auto()
    """It flies from waypoint to waypoint. To CORRIDOR at the last."""
    CORRIDOR = auto()
    """It comes down the axis. To LATCHING on capture, or to MATCHING if it is thrown far off."""
    LATCHING = auto()
    """It leaves the rest to the mechanism. Done once latched; to CORRIDOR if the mechanism lets go."""
    FAILED = auto()
    """It keeps clear of other ships."""


class Dock(Autopilot):
    """Dock `port` with `target_port`, from anywhere: match speed, fly round the target, enter along the axis.

    `stop_at` is a distance from port to port (m), or "match_speed". Once there the pilot is done and holds
    station until `resume`. Having failed, it keeps the ship clear of others as best it can.
    """

    _time_constant = TIME_CONSTANT

    def __init__(
        self,
        port: DockingPort,
        target_port: DockingPort,
        stop_at: StopAt = 0.0,
        navigation: Navigation | None = None,
    ) -> None:
        self.port, self.target_port = checked_port("port", port), checked_port("target_port", target_port)
        if navigation is not None and not isinstance(navigation, Navigation):
            raise InputError(f"navigation must be a Navigation, not {navigation!r}")
        self._corridors = new_corridor(port.coupling(target_port))
        self._tracker = navigation and Tracker(navigation, port.ship.rng, target_port.frame[0].point)
        self._port_stage = ""
        self.resume(stop_at)

    def resume(self, stop_at: StopAt = 0.0) -> None:
        """Go on, or back, to another stage. This also has a failed pilot try again."""
        if isinstance(stop_at, str) and stop_at != "match_speed":
            raise UnknownNameError("stop_at", stop_at, ["a distance in meters", "match_speed"])
        self._corridor.stop_at = 0.0 if stop_at == "match_speed" else number("stop_at", stop_at, 0.0, 1e9)
        self.stop_at = stop_at
        self.done, self.failure, self._earlier_retries = False, None, self.retries
        self._state, self._waited = State.MATCHING, 0.0
        self._reconfigure_soon()

    @property
    def _corridor(self) -> Corridor:
        corridor: Corridor = self._corridors[0]
        return corridor

    @property
    def distance(self) -> float:
        """Meters from port to port, as the ship believes."""
        own, ports = self.port.ship.estimate, (self.port, self.target_port)
        return math.dist(*(point_motion(own.of(p.ship).body[0], vec(p.frame[0].point))[0] for p in ports))

    @property
    def retries(self) -> int:
        """How often the ship has backed off."""
        return int(self._corridors["retries"].item())

    @property
    def stage(self) -> str:
        if self._state is State.FAILED:
            return "stay clear"
        if self._state is State.LATCHING:
            return "docked" if self.done else "capture"
        if self.done:
            return "holding"
        if self._state in (State.DODGING, State.MATCHING):
            return "match speed"
        row = self._corridors[0]
        distance, stop_at, state, touching = row["distance"], row["stop_at"], row["state"], row["touching"]
        if state == BACKING_OFF or touching:
            return "back off" if state == BACKING_OFF else "capture"
        goal = 5 if distance > 5 or self._state is not State.CORRIDOR else 1 if distance > 1 else 0
        return f"close to {max(stop_at, goal):g} m"

    def update(self, ship: Vessel, dt: float) -> None:
        if self.port.stage != self._port_stage:
            self._port_stage, self._steps_to_review, self._steps_in_period = self.port.stage, 0, 0
            self._corridor.touching = self._port_stage == "contact"
        Autopilot.update(self, ship, dt)

    def _start(self) -> None:
        check_owner(self.port, self._ship)
        self._target = self._estimate.of(self.target_port.ship)

    def _adapt(self) -> None:
        actuator, body, frame = self._actuator, self._estimate.stack[0], self.port.frame[0]
        actuator.measure(arm=math.dist(frame.point, body.center))
        if self._is_held():
            return
        if self._tracker:
            actuator.allow_for_noise(*_NOISE_MARGIN * self._tracker.uncertainty(actuator.limits.period))
        if self._state is State.FAILED:
            self._law = Evasion(self._estimate, actuator)
        elif reason := self._port_problem() or actuator.lack():
            self._fail(reason)
        else:
            line_up(self._corridor, actuator.limits, body, frame, self.target_port.frame[0])
            self._choose_way()

    def _is_held(self) -> bool:
        """Whether the mechanism has the ship, or had it when the pilot finished."""
        return self._port_stage in ("captured", "latched") or (self.done and self._state is State.LATCHING)

    def _is_steady(self) -> bool:
        return self._state is not State.FAILED and not self._target.is_turning

    def _port_problem(self) -> str | None:
        """Why the ports cannot meet, if so."""
        target = self.target_port.ship
        if target not in self._ship.neighbors:
            return f"{target.name!r} is not in this world"
        for port in (self.port, self.target_port):
            if port.name not in port.ship.ports:
                return f"{port.ship.name!r} has lost its port {port.name!r}"
            if port.docked_to not in (None, self.port, self.target_port):
                return f"port {port.name!r} of {port.ship.name!r} is in use"
        if target in self._ship.docked_ships:
            return f"{target.name!r} is already docked to {self._ship.name!r}, by another port"
        return None

    def _choose_way(self) -> None:
        """Choose the way in from where the ship is now."""
        corridor, target = self._corridor, self._target
        self._target_stack = target.stack
        acceleration = self._actuator.least_acceleration()
        # Circling with a turning target takes a steady push toward its center.
        spin = math.hypot(*target.angular_velocity)
        circling = (
            spin * spin * (math.dist(corridor.mated_position, target.stack[0].center) + corridor.stop_at)
        )
        if circling > _MAX_CIRCLING * acceleration:
            self._fail(f"{target.ship.name!r} turns too fast for the thrusters to follow its port")
            return
        spare = GENTLE * (acceleration - circling)
        self._transit = transit = Transit(self._estimate, target, self._corridors, spare)
        only_matches = self.stop_at == "match_speed"
        if not only_matches and (self._state in (State.CORRIDOR, State.LATCHING) or transit.is_in_corridor()):
            self._fly(State.CORRIDOR)
        elif self._state in (State.DODGING, State.MATCHING) and not transit.can_stop(acceleration):
            self._state, self._law = State.DODGING, Evasion(self._estimate, self._actuator)
        elif only_matches:
            transit.goal.top_speed, transit.goal.top_rate, transit.goal.looseness = 0.0, 0.0, 1.0
            self._fly(State.MATCHING)
        elif self._plan():
            self._fly(State.TRANSIT if self._state is State.TRANSIT else State.MATCHING)
            if self._state is State.MATCHING:
                transit.shed_stray_speed()

    def _plan(self) -> bool:
        self._seconds = 0.0
        if not self._transit.plan():
            self._fail(f"there is no clear way to port {self.target_port.name!r}")
        return self.failure is None

    def _fly(self, state: State) -> None:
        self._state, self._seconds, self._corridor.distance = state, 0.0, self.distance
        self._nearest = math.inf
        tracker, in_corridor = self._tracker, state is State.CORRIDOR
        law = self._law = self._bind(
            fly_corridor if in_corridor else fly_to_pose,
            self._corridors if in_corridor else self._transit.goals,
            tracker.estimates if tracker else self._target_stack,
        )
        if tracker:
            period = float(self._actuator.limits.period)
            self._law = functools.partial(tracker.sight_and_fly, self._target_stack, period, law)

    def _review(self) -> None:
        if self._is_held():
            self._let_go()
        elif self._state is State.FAILED:
            return
        elif reason := self._port_problem():
            self._fail(reason)
        elif self._state is State.LATCHING or self._target.stack is not self._target_stack:
            self._adapt()
        elif self._state is State.DODGING:
            if self._transit.can_stop(self._actuator.least_acceleration()):
                self._choose_way()
        else:
            self._seconds += self._review_seconds
            if self._state is State.CORRIDOR:
                self._watch_corridor()
            elif self.stop_at != "match_speed":
                self._watch_route()

    def _let_go(self) -> None:
        """After capture the mechanism does the rest."""
        self._law = idle
        if self.done and self._state is State.LATCHING:
            return
        self._state, self.failure = State.LATCHING, None
        self.done = self._port_stage == "latched"
        if self.done and self.port.docked_to is not self.target_port:
            self._fail(f"port {self.port.name!r} of {self._ship.name!r} is in use")
            self._state, self._law = State.LATCHING, idle

    def _watch_route(self) -> None:
        transit = self._transit
        if self._state is State.MATCHING:
            if transit.goal.on_course and self._plan():
                self._state = State.TRANSIT
        elif transit.is_blocked() or (self._seconds >= _SECONDS_BETWEEN_PLANS and transit.is_changing()):
            self._plan()

    def _watch_corridor(self) -> None:
        if self.done:
            return
        corridor = self._corridor
        distance = corridor.distance
        if corridor.offset > distance + self._transit.margin:
            self._state = State.MATCHING
            self._choose_way()
        elif self.retries - self._earlier_retries > MAX_RETRIES:
            self._give_up(f"it backed off {MAX_RETRIES + 1} times, and could not arrive within the limits")
        elif corridor.state != CLEARED:
            self._nearest, self._waited = math.inf, self._waited + self._review_seconds
            if self._waited <= self._time_to_line_up():
                return
            if self._actuator.use_two_bursts():
                self._waited = 0.0
                self._reconfigure_soon()
            else:
                self._give_up("the ship cannot be held steady enough to arrive within the contact limits")
        elif self.stop_at != 0 or distance < self._nearest - _PROGRESS:
            self._nearest, self._seconds = distance, 0.0
        elif self._seconds > _STALL_SECONDS + corridor.contact_speed / corridor.axial_acceleration:
            # The latches have not caught, or something is in the way.
            corridor.state = BACKING_OFF
            corridor.retries += 1

    def _time_to_line_up(self) -> float:
        """Seconds: many times what it should take to line up."""
        corridor, inertia = self._corridor, self._estimate.stack[0].inertia
        slowest_turn = np.max(inertia.diagonal() / self._actuator.authority[:, 3:])
        sliding = corridor.entry / min(corridor.lateral_acceleration, corridor.axial_acceleration)
        return 900.0 + 20.0 * (math.sqrt(sliding) + math.sqrt(math.pi * slowest_turn))

    def _give_up(self, reason: str) -> None:
        """Fail, and hold station where the corridor begins."""
        self.done, self.failure, self._corridor.stop_at = True, reason, self._corridor.entry

    def _fail(self, reason: str) -> None:
        super()._fail(reason)
        self._state, self._law = State.FAILED, Evasion(self._estimate, self._actuator)

    def _arrive(self) -> None:
        if self._state is State.CORRIDOR or self.stop_at == "match_speed":
            super()._arrive()
        elif not self._transit.next_leg():
            self._fly(State.CORRIDOR)
