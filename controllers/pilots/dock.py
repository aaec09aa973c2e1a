"""The pilot that docks."""

import math
from collections.abc import Collection
from enum import Enum, auto
from typing import Literal, TypeAlias

from sim3d.controllers.guidance.corridor import (
    CLEARED,
    TIME_CONSTANT,
    TOP_RATE,
    Corridor,
    corridor_looseness,
    fly_corridor,
    line_up,
    new_corridor,
)
from sim3d.controllers.guidance.pose import fly_to_pose, new_goal
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.model import point_motion
from sim3d.controllers.pilots.autopilot import WAITING, idle
from sim3d.controllers.pilots.corridor_watch import CorridorWatch
from sim3d.controllers.pilots.port_pair import misfit, port_frame, port_problem
from sim3d.controllers.pilots.right_of_way import ahead_in_queue, partner_to_wait_for
from sim3d.controllers.pilots.sight import SightWatch
from sim3d.controllers.pilots.traveler import Traveler, is_busy
from sim3d.controllers.planning.evasion import Evasion
from sim3d.controllers.planning.hulls import members_of
from sim3d.controllers.planning.traffic import LONGEST_HORIZON, Conflict, Course
from sim3d.controllers.planning.transit import Transit
from sim3d.controllers.protocol import DockingPort, Vessel, check_owner, checked_port
from sim3d.errors import UnknownNameError, number
from sim3d.sensors.settings import NavigationLike, as_navigation
from sim3d.spatial import vec

StopAt: TypeAlias = float | Literal["match_speed"]

_SECONDS_BETWEEN_LOOKS = 4.0
"""For a ship that only keeps clear."""
_PLAN_LIFETIME = 10.0
"""Seconds, after which a plan may be made again."""
_CORRIDOR_LENGTHS = 10.0
"""The deadline allows for a way this many times the ships' size, besides the distance."""


class State(Enum):
    """Each state's law, and where it leads. Any leads to FAILED, and `resume` starts again at MATCHING."""

    MATCHING = auto()
    """The ship brings its velocity onto the route. To TRANSIT once on course."""
    TRANSIT = auto()
    """It flies from waypoint to waypoint. To CORRIDOR at the last or, if the target spins, to MEETING."""
    MEETING = auto()
    """It coasts to meet the corridor of a spinning target. To CORRIDOR as that comes by."""
    CORRIDOR = auto()
    """It comes down the axis. To LATCHING on capture, or to MATCHING if it is thrown far off."""
    PASSIVE = auto()
    """It keeps still for another ship's `Dock` (see `right_of_way`). To LATCHING, or to MATCHING if that
    stops."""
    LATCHING = auto()
    """It leaves the rest to the mechanism. Done once latched; to MATCHING if the mechanism lets go."""
    FAILED = auto()
    """It keeps clear of other ships."""


_ON_ROUTE = State.MATCHING, State.TRANSIT, State.MEETING


class DirectDock(Traveler):
    """The part of `Dock` that needs no rules: match speed, fly round the target, enter along the axis."""

    _time_constant = TIME_CONSTANT
    _sight: SightWatch | None = None

    def __init__(
        self,
        port: DockingPort,
        target_port: DockingPort,
        stop_at: StopAt = 0.0,
        navigation: NavigationLike | None = None,
    ) -> None:
        self.port, self.target_port = checked_port("port", port), checked_port("target_port", target_port)
        self._navigation, self._other = as_navigation(navigation), target_port.ship
        self._corridors = new_corridor(port.coupling(target_port))
        self._port_stage = ""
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

    def update(self, ship: Vessel, dt: float) -> None:
        if self.port.stage != self._port_stage:
            self._port_stage, self._steps_to_review, self._steps_in_period = self.port.stage, 0, 0
            self._corridor.touching = self._port_stage == "contact"
        Traveler.update(self, ship, dt)

    def _start(self) -> None:
        check_owner(self.port, self._ship)

    @property
    def _target(self) -> Estimate:
        return self._estimate.of(self.target_port.ship)

    def _waits_for_sensors(self, ship: Vessel) -> bool:
        if self._stack is None:
            check_owner(self.port, ship)
            if self._navigation is not None:
                ship.use_navigation(self._navigation)
        ship.estimate.aim(self.port, self.target_port)
        return super()._waits_for_sensors(ship)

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
        ):
            self._fail(reason)
        else:
            line_up(self._corridor, actuator.limits, body, frame, self.target_port.frame[0])
            self._choose_way()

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
                self.deadline, waits_for.deadline + _SECONDS_BETWEEN_LOOKS + 4.0 * self._review_seconds
            )
        return waits_for is not None

    @property
    def is_passive(self) -> bool:
        """Whether it is keeping still for another ship's pilot."""
        return self._state is State.PASSIVE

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

    def _keep_still(self, state: State) -> None:
        self._state, self._next_look, self.blocker, self._evasion = state, -math.inf, None, None
        self._drift = Evasion(self._traffic)
        self._fly_by(self._drift)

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
        if self._state in (State.FAILED, State.PASSIVE) and self._estimate.time >= self._next_look:
            self._next_look = self._estimate.time + _SECONDS_BETWEEN_LOOKS
            self._traffic.is_holding = False
            self._drift.look(
                self._traffic.others(),
                LONGEST_HORIZON,
                self._target.stack if self.is_passive and self._ahead else None,
            )

    def _watch_flight(self) -> None:
        transit, state, age = self._transit, self._state, self._estimate.time - self._planned
        if state is State.CORRIDOR:
            self._watch_corridor()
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
