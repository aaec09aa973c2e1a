"""The pilot that docks."""

import math
from typing import Literal, TypeAlias

import numpy as np

from sim3d.controllers.guidance.corridor import LAG, Corridor, fly_corridor, line_up, new_corridor
from sim3d.controllers.guidance.pose import fly_to_pose
from sim3d.controllers.guidance.steering import GENTLE
from sim3d.controllers.navigation.tracking import Navigation, Tracker
from sim3d.controllers.pilots.autopilot import Autopilot, idle, is_turning
from sim3d.controllers.planning.evasion import Evasion
from sim3d.controllers.planning.transit import Transit
from sim3d.controllers.protocol import Berth, Vessel, check_owner, checked_port
from sim3d.errors import InputError, UnknownNameError, number

StopAt: TypeAlias = float | Literal["match_speed"]

MAX_RETRIES = 5
_DODGING, _MATCHING, _ROUTING, _CORRIDOR, _LATCHING, _EVADING = range(6)
_SECONDS_BETWEEN_PLANS = 20.0
_PROGRESS, _STALL_SECONDS = 0.01, 15.0
_NOISE_MARGIN = 3.0


class Dock(Autopilot):
    """Dock `port` with `target_port`, from anywhere: match speed, fly round the target, enter along the axis.

    `stop_at` is a distance from port to port (m), or "match_speed". Once there the pilot is done and holds
    station until `resume`. Having failed, it keeps the ship clear of others as best it can.
    """

    _lag = LAG

    def __init__(
        self, port: Berth, target_port: Berth, stop_at: StopAt = 0.0, navigation: Navigation | None = None
    ) -> None:
        self.port, self.target_port = checked_port("port", port), checked_port("target_port", target_port)
        if navigation is not None and not isinstance(navigation, Navigation):
            raise InputError(f"navigation must be a Navigation, not {navigation!r}")
        self._corridors = new_corridor(port.coupling(target_port))
        self._corridor: Corridor = self._corridors[0]
        self._progress = self._corridors[["distance", "stop_at", "backing_off", "touching"]]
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
        self._phase, self._version, self._waited = _MATCHING, -1, 0.0

    @property
    def distance(self) -> float:
        """Meters from port to port."""
        return math.dist(self.port.position, self.target_port.position)

    @property
    def retries(self) -> int:
        """How often the ship has backed off."""
        return int(self._corridor.retries)

    @property
    def stage(self) -> str:
        if self._phase == _EVADING:
            return "stay clear"
        if self._phase == _LATCHING:
            return "docked" if self.done else "capture"
        if self.done:
            return "holding"
        if self._phase <= _MATCHING:
            return "match speed"
        distance, stop_at, backing_off, touching = self._progress.item()
        if backing_off or touching:
            return "back off" if backing_off else "capture"
        goal = 5 if distance > 5 or self._phase != _CORRIDOR else 1 if distance > 1 else 0
        return f"close to {max(stop_at, goal):g} m"

    def update(self, ship: Vessel, dt: float) -> None:
        if self.port.stage != self._port_stage:
            self._port_stage, self._steps_to_review, self._steps_in_period = self.port.stage, 0, 0
            self._corridor.touching = self._port_stage == "contact"
        super().update(ship, dt)

    def _start(self) -> None:
        check_owner(self.port, self._ship)

    def _adapt(self) -> None:
        controls, body, frame = self._controls, self._ship.stack[0], self.port.frame[0]
        controls.survey(arm=math.dist(frame.point, body.center))
        if self._is_held():
            return
        if self._tracker:
            position, speed, angle, rate = _NOISE_MARGIN * self._tracker.uncertainty(controls.helm.period)
            controls.allow_for_noise(speed, position, rate, angle)
        if self._phase == _EVADING:
            self._law = Evasion(self._ship, controls)
        elif reason := self._hindrance() or controls.lack():
            self._fail(reason)
        else:
            line_up(self._corridor, controls.helm, body, frame, self.target_port.frame[0])
            self._set_out()

    def _is_held(self) -> bool:
        """Whether the mechanism has the ship, or had it when the pilot finished."""
        return self._port_stage in ("captured", "latched") or (self.done and self._phase == _LATCHING)

    def _is_steady(self) -> bool:
        return self._phase != _EVADING and not is_turning(self.target_port.ship)

    def _hindrance(self) -> str | None:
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

    def _set_out(self) -> None:
        """Choose the way in from where the ship is now."""
        corridor, target = self._corridor, self.target_port.ship
        self._target_stack = target.stack
        acceleration = self._controls.least_acceleration()
        # Circling with a turning target takes a steady push toward its center.
        spin = math.hypot(*target.angular_velocity)
        circling = spin * spin * (math.dist(corridor.berth, target.stack[0].center) + corridor.stop_at)
        if circling > 0.8 * acceleration:
            self._fail(f"{target.name!r} turns too fast for the thrusters to follow its port")
            return
        self._transit = transit = Transit(self._ship, target, corridor, GENTLE * (acceleration - circling))
        only_matches = self.stop_at == "match_speed"
        if not only_matches and (self._phase >= _CORRIDOR or transit.is_in_corridor()):
            self._fly(_CORRIDOR)
        elif self._phase <= _MATCHING and not transit.can_stop(acceleration):
            self._phase, self._law = _DODGING, Evasion(self._ship, self._controls)
        elif only_matches:
            transit.goal.top_speed, transit.goal.top_rate, transit.goal.slack = 0.0, 0.0, 1.0
            self._fly(_MATCHING)
        elif self._plan():
            self._fly(max(self._phase, _MATCHING))
            if self._phase == _MATCHING:
                transit.shed_stray_speed()

    def _plan(self) -> bool:
        self._seconds = 0.0
        if not self._transit.plan():
            self._fail(f"there is no clear way to port {self.target_port.name!r}")
        return self.failure is None

    def _fly(self, phase: int) -> None:
        self._phase, self._seconds, self._corridor.distance = phase, 0.0, self.distance
        self._nearest = math.inf
        tracker, truth, helm = self._tracker, self._target_stack, self._controls.helm
        kernel, plan = (
            (fly_corridor, self._corridors) if phase == _CORRIDOR else (fly_to_pose, self._transit.goals)
        )
        law = self._law = self._controls.bind(
            kernel, plan, self._ship.stack, tracker.estimates if tracker else truth
        )
        if tracker:
            period = float(helm.period)

            def sight_and_fly() -> int:
                tracker.sight(truth, period)
                return law()

            self._law = sight_and_fly

    def _review(self) -> None:
        target = self.target_port.ship
        if self._is_held():
            self._let_go()
        elif self._phase == _EVADING:
            return
        elif reason := self._hindrance():
            self._fail(reason)
        elif self._phase == _LATCHING or target.stack is not self._target_stack:
            self._adapt()
        elif self._phase == _DODGING:
            if self._transit.can_stop(self._controls.least_acceleration()):
                self._set_out()
        else:
            self._seconds += self._review_seconds
            if self._phase == _CORRIDOR:
                self._watch_corridor()
            elif self.stop_at != "match_speed":
                self._watch_route()

    def _let_go(self) -> None:
        """After capture the mechanism does the rest."""
        self._law = idle
        if self.done and self._phase == _LATCHING:
            return
        self._phase, self.failure = _LATCHING, None
        self.done = self._port_stage == "latched"
        if self.done and self.port.docked_to is not self.target_port:
            self._fail(f"port {self.port.name!r} of {self._ship.name!r} is in use")
            self._phase, self._law = _LATCHING, idle

    def _watch_route(self) -> None:
        transit = self._transit
        if self._phase == _MATCHING:
            if transit.goal.on_course and self._plan():
                self._phase = _ROUTING
        elif transit.is_blocked() or (self._seconds >= _SECONDS_BETWEEN_PLANS and transit.is_changing()):
            self._plan()

    def _watch_corridor(self) -> None:
        corridor = self._corridor
        distance, stop_at, _, _ = self._progress.item()
        if self.done:
            return
        if corridor.offset > distance + self._transit.margin:
            self._phase = _MATCHING
            self._set_out()
        elif self.retries - self._earlier_retries > MAX_RETRIES:
            self._give_up(f"it backed off {MAX_RETRIES + 1} times, and could not arrive within the limits")
        elif not corridor.cleared:
            self._nearest, self._waited = math.inf, self._waited + self._review_seconds
            if self._waited <= self._patience():
                return
            if self._controls.take_more_care():
                self._waited, self._version = 0.0, -1
            else:
                self._give_up("the ship cannot be held steady enough to arrive within the contact limits")
        elif stop_at > 0.0 or distance < self._nearest - _PROGRESS:
            self._nearest, self._seconds = distance, 0.0
        elif self._seconds > _STALL_SECONDS + corridor.contact_speed / corridor.axial_acceleration:
            # The latches have not caught, or something is in the way.
            corridor.backing_off, corridor.cleared = True, False
            corridor.retries += 1

    def _patience(self) -> float:
        """Seconds: many times what it should take to line up."""
        corridor, inertia = self._corridor, self._ship.stack[0].inertia
        slowest_turn = np.max(inertia.diagonal() / self._controls.reach[:, 3:])
        sliding = corridor.entry / min(corridor.lateral_acceleration, corridor.axial_acceleration)
        return 900.0 + 20.0 * (math.sqrt(sliding) + math.sqrt(math.pi * slowest_turn))

    def _give_up(self, reason: str) -> None:
        """Fail, and hold station where the corridor begins."""
        self.done, self.failure, self._corridor.stop_at = True, reason, self._corridor.entry

    def _fail(self, reason: str) -> None:
        super()._fail(reason)
        self._phase, self._law = _EVADING, Evasion(self._ship, self._controls)

    def _arrive(self) -> None:
        if self._phase == _CORRIDOR or self.stop_at == "match_speed":
            super()._arrive()
        elif not self._transit.next_leg():
            self._fly(_CORRIDOR)
