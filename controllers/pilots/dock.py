"""The flight of a docking pilot that has no rules: round the target, and down the corridor."""

import math
from collections.abc import Collection

from sim3d.controllers.guidance.corridor import (
    CLEARED,
    TOP_RATE,
    corridor_looseness,
    fly_corridor,
    line_up,
)
from sim3d.controllers.guidance.pose import fly_to_pose, new_goal
from sim3d.controllers.pilots.autopilot import WAITING
from sim3d.controllers.pilots.corridor_watch import CorridorWatch
from sim3d.controllers.pilots.port_pair import misfit, port_frame, port_problem, unsteadiness
from sim3d.controllers.pilots.port_pilot import PortPilot, State, StopAt
from sim3d.controllers.pilots.sight import SightWatch
from sim3d.controllers.pilots.traveler import is_busy
from sim3d.controllers.planning.hulls import members_of
from sim3d.controllers.planning.traffic import Conflict, Course
from sim3d.controllers.planning.transit import Transit
from sim3d.controllers.protocol import DockingPort, Vessel
from sim3d.errors import UnknownNameError, number
from sim3d.sensors.settings import NavigationLike

_PLAN_LIFETIME = 10.0
"""Seconds, after which a plan may be made again."""
_CORRIDOR_LENGTHS = 10.0
"""The deadline allows for a way this many times the ships' size, besides the distance."""


_ON_ROUTE = State.MATCHING, State.TRANSIT, State.MEETING


class DirectDock(PortPilot):
    """The part of `Dock` that needs no rules: match speed, fly round the target, enter along the axis."""

    _sight: SightWatch | None = None

    def __init__(
        self,
        port: DockingPort,
        target_port: DockingPort,
        stop_at: StopAt = 0.0,
        navigation: NavigationLike | None = None,
    ) -> None:
        super().__init__(port, target_port, navigation)
        self.resume(stop_at)

    def resume(self, stop_at: StopAt = 0.0) -> None:
        """Go on, or back, to another stage. This also has a failed pilot try again."""
        if isinstance(stop_at, str) and stop_at != "match_speed":
            raise UnknownNameError("stop_at", stop_at, ["a distance in meters", "match_speed"])
        self._corridor.stop_at = 0.0 if stop_at == "match_speed" else number("stop_at", stop_at, 0.0, 1e9)
        self.stop_at, self._watch = stop_at, CorridorWatch(self._corridors)
        self.done, self.failure, self._state = False, None, State.MATCHING
        self._began = self.blocker = self._evasion = self._acquisition = self._sight = None
        self._corridor.keep_back = 0.0
        self._reconfigure_soon()

    @property
    def stage(self) -> str:
        state = self._state
        if state is State.LATCHING:
            return "failed" if self.failure else "docked" if self.done else "capture"
        if state is State.FAILED:
            return "stay clear"
        if self._acquisition or self._blackout:
            return "failed" if self.failure else WAITING
        if self.blocker:
            return "giving way"
        if self.done:
            return "holding"
        if state is State.CORRIDOR:
            if self._sight and self._sight.problem:
                return WAITING if self._sight.is_holding_back() else "close to 5 m"
            return self._watch.stage
        words = {State.MATCHING: "match speed", State.PASSIVE: "keep still", State.MEETING: "meet the port"}
        return words.get(state) or f"close to {max(self._corridors['stop_at'].item(), 5):g} m"

    def _turning_reach(self) -> float:
        return math.inf if self._state is State.CORRIDOR else 0.0

    def _looseness(self) -> float:
        if self._state is State.CORRIDOR:
            return corridor_looseness(self._corridor)
        return float(self._transit.goals["looseness"][0]) if self._state in _ON_ROUTE else 1.0

    def _trip(self) -> tuple[float, float, float]:
        sizes = sum(ship.shape.radius for ship in (*members_of(self._ship), *members_of(self._target.ship)))
        distance = self.distance + self._corridor.stop_at + _CORRIDOR_LENGTHS * sizes
        speed = math.dist(self._estimate.velocity, self._target.velocity)
        return distance, speed, Transit.speed_for(self._ship, distance)

    def _adapt(self) -> None:
        actuator, body, frame = (
            self._actuator,
            self._estimate.stack[0],
            port_frame(self._estimate, self.port)[0],
        )
        self._measure(arm=math.dist(frame.point, body.center))
        if self._is_held():
            return
        navigation = self._ship.navigation
        if self._sight and self._sight.navigation != navigation:
            self._sight, self._corridor.keep_back = None, 0.0
        if navigation is not None and self._sight is None:
            self._sight = SightWatch(navigation, self.target_port, self._corridors)
        if self._state is State.FAILED:
            self._keep_still(State.FAILED)
        elif (
            reason := port_problem(self._estimate, self.port, self.target_port)
            or actuator.lack()
            or actuator.flaw
            or (unsteadiness(actuator, self._corridor) if self.stop_at == 0 else None)
        ):
            self._fail(reason)
        else:
            line_up(self._corridor, actuator.limits, body, frame, self.target_port.frame[0])
            self._choose_way()

    def _choose_way(self) -> None:
        """Choose the way in from where the ship is now."""
        self._target_stack, self._planned = self._target.stack, self._estimate.time
        if self._yields():
            self._keep_still(State.PASSIVE)
            return
        self._transit = transit = Transit(self._traffic, self._target, self._corridors)
        if self.stop_at == "match_speed":
            transit.match_speed()
            self._fly(State.MATCHING)
            return
        corridor = self._corridor
        inside = self.distance if self._state is State.CORRIDOR else transit.corridor_distance()
        if transit.spins and not transit.can_circle() and (inside is None or inside < corridor.stop_at):
            self._fail(f"{self._target.ship.name!r} turns too fast for the thrusters to follow its port")
            return
        span = float(corridor.entry if inside is None else max(inside, 0.0)), float(corridor.stop_at)
        if reason := misfit(self._estimate, (self.port, self.target_port), self._corridors, span):
            self._fail(reason)
        elif inside is not None:
            self._fly(State.CORRIDOR)
        elif transit.spins and transit.plan_meeting(self._pace(transit.goals)):
            self._fly(State.MEETING)
        elif not transit.plan():
            self._fail(f"there is no clear way to port {self.target_port.name!r}")
        elif self._state is State.TRANSIT or transit.spins:
            self._fly(State.TRANSIT)
        else:
            self._fly(State.MATCHING)

    def _replan(self) -> None:
        if self._state is not State.TRANSIT or self.blocker:
            self._state = State.MATCHING
        self._choose_way()

    def _fly(self, state: State) -> None:
        self._state, self._corridor.distance = state, self.distance
        in_corridor = state is State.CORRIDOR
        if in_corridor:
            self._transit.enter_corridor()
        law = self._bind(
            fly_corridor if in_corridor else fly_to_pose,
            self._corridors if in_corridor else self._transit.goals,
            self._target_stack,
        )
        self._fly_by(law)
        self._watch.restart(self._estimate.time)
        if in_corridor:
            self._watch_sight()

    def _review(self) -> None:
        if self._is_held():
            self._let_go()
            return
        state = self._state
        if self.failure and state is State.LATCHING:
            self._keep_still(State.FAILED)
        elif state is State.FAILED:
            pass
        elif reason := port_problem(self._estimate, self.port, self.target_port):
            self._fail(reason)
        elif state is State.LATCHING or self._target.stack is not self._target_stack:
            self._adapt()
        elif self._yields() != (state is State.PASSIVE):
            self._began = None
            self._reconfigure_soon()
        elif self.blocker is None and state is not State.PASSIVE and self.stop_at != "match_speed":
            self._watch_flight()
        if self._state not in (State.FAILED, State.PASSIVE):
            self._keep_clear()
        if self._state in (State.FAILED, State.PASSIVE):
            self._drift.review(self._target.stack if self.is_passive and self._ahead else None)

    def _watch_flight(self) -> None:
        transit, state, age = self._transit, self._state, self._estimate.time - self._planned
        if state is State.CORRIDOR:
            self._watch_corridor()
        elif state is State.MEETING and age >= _PLAN_LIFETIME and transit.is_off_forecast():
            self._replan()
        elif state is State.MEETING:
            seconds = transit.keep_time()
            if seconds < 0.5 * self._traffic.period:
                self._fly(State.CORRIDOR)
            else:
                self._steps_to_review = min(
                    self._steps_to_review, math.ceil(seconds / self._actuator.array.dt)
                )
        elif state is State.MATCHING:
            if transit.goal.on_course and transit.plan():
                self._state = State.TRANSIT
        elif transit.is_stale(age >= _PLAN_LIFETIME):
            self._replan()

    def _watch_sight(self) -> None:
        """On sensors: hold back from the port, or retreat from it, while it is not well enough known."""
        if (sight := self._sight) is None:
            return
        sight.review(self._target, self._traffic.period)
        if sight.problem and sight.is_overdue() and self.failure is None:
            self.done, self.failure, self._corridor.stop_at = True, sight.problem, self._corridor.entry

    def _watch_corridor(self) -> None:
        self._watch_sight()
        if self.done:
            return
        if self._watch.is_thrown_off(self._transit.margin):
            self._replan()
        elif reason := self._watch.review(self._estimate.time, self._actuator):
            # The ship holds station where the corridor begins.
            self.done, self.failure, self._corridor.stop_at = True, reason, self._corridor.entry
        if self._watch.needs_measuring():
            self._reconfigure_soon()

    def _conflict(self, ships: list[Vessel]) -> Conflict | None:
        """A ship that can no longer stop short of the port goes on, since braking would only spoil the
        contact."""
        if self._state is State.CORRIDOR and self.blocker is None and self.stop_at == 0:
            row = self._corridors[0]
            run = 0.5 * row["contact_speed"] ** 2 / row["axial_acceleration"]
            if row["state"] == CLEARED and row["distance"] < row["mouth"] + run:
                return None
        return super()._conflict(ships)

    def _exempt(self) -> Collection[Vessel]:
        transit = self._transit
        keeps_to_route = self._state is State.TRANSIT or (
            len(transit.route.waypoints) and transit.can_stop_at_once()
        )
        on_plan = keeps_to_route and not (transit.spins or self.blocker or is_busy(self._target.ship))
        return (
            members_of(self._target.ship) if on_plan or self._state in (State.CORRIDOR, State.MEETING) else ()
        )

    def _course(self) -> Course:
        pace, row = self._pace(self._transit.goals), self._corridors[0]
        if self._state is not State.CORRIDOR:
            return Course(self._target_stack, self._transit.waypoints(), pace)
        pace = pace._replace(
            spin_radius=math.inf,
            top_speed=float(row["top_speed"]),
            top_rate=TOP_RATE,
            radius=0.0,
            orientation=tuple(row["orientation"].tolist()),
            final_speed=float(row["contact_speed"]),
            seconds=float(row["pace"]),
        )
        return Course(self._target_stack, self._transit.corridor_waypoints(), pace)

    def _arrive(self) -> None:
        if self._state is State.CORRIDOR:
            super()._arrive()
            goals, corridor = new_goal(), self._corridor
            goals["position"] = corridor.mated_position + corridor.stop_at * corridor.axis
            goals["orientation"] = corridor.orientation
            self._hold(goals, self._target_stack)
        elif self.stop_at == "match_speed":
            super()._arrive()
        elif self._state is not State.MEETING and not self._transit.next_leg():
            self._fly(State.CORRIDOR)
