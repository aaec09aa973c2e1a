"""The pilot that docks by the rules of an approach, and can abort one."""

import math
from enum import Enum, auto

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.guidance.corridor import BACKING_OFF, MAX_LOOSENESS, TOP_RATE
from sim3d.controllers.guidance.kicks import Kick, add_kick, fly_kick
from sim3d.controllers.guidance.pose import fly_to_pose, new_goal
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.controllers.pilots.autopilot import idle
from sim3d.controllers.pilots.dock import Dock as DirectDock
from sim3d.controllers.pilots.dock import State, StopAt
from sim3d.controllers.pilots.far_approach import FarApproach
from sim3d.controllers.pilots.port_pair import misfit, port_problem
from sim3d.controllers.planning.itinerary import Planner
from sim3d.controllers.planning.transit import Transit
from sim3d.controllers.protocol import DockingPort
from sim3d.controllers.rules import TIP, Rules, checked_rules, zones_of
from sim3d.errors import InputError
from sim3d.sensors.settings import NavigationLike
from sim3d.spatial import quat, rotate, vec

ABORT_HORIZON = 86_400.0
"""Seconds for which a ship stays clear after an abort, unless the rules ask for longer."""
_SPEED_SHARE, _LOOK_AHEAD = 0.85, 6.0
"""The ship keeps to this share of the speed limit, as that will be in these seconds."""
_CORRIDOR_SECONDS, _STRETCH_SECONDS = 600.0, 300.0
"""A corridor that would take longer at docking speed is flown faster, and a short way between stops
slower."""
_WELL_INSIDE, _STILL_INSIDE = 0.75, 0.92
"""Shares of the cone's width: to join the corridor, and to stay in it."""
_BRAKING_ROOM = 0.3
"""The share of the cone's width at the entry within which an arrival must be stopped."""
_CLEAR = 1.35
"""An abort retreats to this many times the sphere's radius."""
_AT_HOLD, _STOPPED = 0.01, 0.01
"""A share of a hold's range, and m/s."""
_LEAD, _ROUND_SECONDS = math.radians(15), 200.0
"""Flying round, the ship makes for a point this far ahead, and takes these seconds for a radian."""


class Phase(Enum):
    """Any but the last three leads to RETREAT on an abort, and `resume` starts again at NEAR."""

    NEAR = auto()
    """The states of `DirectDock` apply. With rules, to FAR or ROUND if the ship is outside the corridor."""
    FAR = auto()
    """The ship burns and coasts by a plan. To NEAR at the entry or, if that has moved, to ROUND."""
    ROUND = auto()
    """It flies round the sphere to the entry, under thrust. To NEAR there."""
    RETREAT = auto()
    """It backs out along the corridor. To DEPART once clear of the sphere."""
    DEPART = auto()
    """It burns to a path that stays clear. Then to AWAY."""
    AWAY = auto()
    """It is done, and fires no more."""


class Dock(DirectDock):
    """Dock `port` with `target_port`, from anywhere: match speed, fly round the target, enter along the axis.

    `port` is on the pilot's ship, or on one that it carries. `stop_at` is a distance from port to port (m),
    or "match_speed". Once there the pilot is done and holds station until `resume`. With `rules` it plans
    burns and coasts that keep them, and aborts if it cannot. Having failed, it keeps clear of others as best
    it can. With `navigation`, the ship has those sensors for as long as this pilot flies it.
    """

    _phase = Phase.NEAR
    _hold_ends: float | None = None

    def __init__(
        self,
        port: DockingPort,
        target_port: DockingPort,
        stop_at: StopAt = 0.0,
        navigation: NavigationLike | None = None,
        rules: Rules | None = None,
    ) -> None:
        self.rules = checked_rules(rules)
        self._holds: list[tuple[float, float]] | None = None
        super().__init__(port, target_port, stop_at, navigation)

    def resume(self, stop_at: StopAt = 0.0) -> None:
        """Go on from a hold, or go on or back to another stage. A failed or aborted pilot tries again."""
        super().resume(stop_at)
        if self._hold_ends is not None and self._holds:
            self._holds.pop(0)
        elif self.aborted:
            self._holds = None
        self._phase, self._hold_ends, self._far = Phase.NEAR, None, FarApproach()
        self._abort_reason: str | None = None
        self._stretch: tuple[float, float] | None = None

    def abort(self) -> None:
        """Retreat, and burn to a path that stays clear for a day with no more thrust. The pilot is then
        done."""
        if self.port.stage in ("captured", "latched"):
            raise InputError(
                f"It is too late to abort: port {self.port.name!r} is {self.port.stage}. Undock it"
            )
        if not self.aborted:
            self._abort(None)

    @property
    def aborted(self) -> bool:
        return self._phase in (Phase.RETREAT, Phase.DEPART, Phase.AWAY)

    @property
    def stage(self) -> str:
        phase = self._phase
        if phase is Phase.NEAR or self._state in (State.FAILED, State.LATCHING):
            return super().stage if self._hold_ends is None else "holding"
        if phase is Phase.FAR:
            return "burn" if self._kicks["trims_left"].item() else "coast"
        return {Phase.ROUND: "fly round", Phase.RETREAT: "retreat", Phase.DEPART: "depart"}.get(
            phase, "aborted"
        )

    def _start(self) -> None:
        super()._start()
        self._contact_speed = float(self._corridor.contact_speed)
        if self.rules:
            self._ship.judge_by(self.rules, self.target_port, self.port, pilot=self)

    def _time_needed(self) -> float:
        if not self.rules:
            return super()._time_needed()
        zones = zones_of(self.rules, self._ship, self._target.ship)
        waits = sum(seconds for _, seconds in zones.holds if seconds < math.inf)
        return super()._time_needed() + _CORRIDOR_SECONDS + zones.entry / min(zones.speeds) + waits

    def _abort(self, reason: str | None) -> None:
        is_flying = self._began is not None
        DirectDock.resume(self, zones_of(self.rules or Rules(), self.port.ship, self.target_port.ship).entry)
        self._began = self._estimate.time if is_flying else None
        self._phase, self._abort_reason, self._hold_ends = Phase.RETREAT, reason, None
        self._corridor.state = BACKING_OFF

    def _choose_way(self) -> None:
        if (not self.rules or self.stop_at == "match_speed") and not self.aborted:
            super()._choose_way()
            return
        self._lay_out()
        if self._phase is Phase.RETREAT and self._center_distance() > _CLEAR * self._zones.clear_radius:
            self._depart()
        elif self._phase in (Phase.FAR, Phase.DEPART):
            self._fly_by(self._bind(fly_kick, self._goals, self._target_stack, self._kicks))
        elif self._phase is Phase.AWAY:
            self._fly_by(idle)
        elif self._is_in_cone(_WELL_INSIDE if self._phase is Phase.ROUND else 1.0):
            self._enter_corridor()
        elif self._phase is Phase.RETREAT:
            super()._choose_way()
        elif self._center_distance() < self._zones.radius:
            self._abort("the ship is inside the keep-out sphere, and not in the corridor")
            self._choose_way()
        else:
            self._go_to_entry()

    def _lay_out(self) -> None:
        zones = zones_of(self.rules or Rules(), self._ship, self._target.ship)
        stop_at = 0.0 if isinstance(self.stop_at, str) else self.stop_at
        growth = max(1.0, stop_at / zones.entry)
        self._zones = zones._replace(entry=growth * zones.entry, length=growth * zones.length)
        self._target_stack, self._planned = self._target.stack, self._estimate.time
        self._transit = Transit(self._traffic, self._target, self._corridors)
        self._acceleration = 0.95 * float(self._actuator.authority[:, :3].min()) / self._mass
        if self._phase in (Phase.NEAR, Phase.RETREAT):
            self._goals, self._kicks = new_goal(), Kick.rows(1)
            self._kicks["in_orbit"] = self._estimate.frame is not None
            goal = self._goals[0]
            goal.orientation, goal.top_rate, goal.looseness = (
                self._corridor.orientation,
                TOP_RATE,
                MAX_LOOSENESS,
            )

    def _go_to_entry(self) -> None:
        assert self.rules
        speed = math.dist(self._estimate.velocity, self._target.velocity)
        is_near = (
            self._center_distance() < 1.5 * math.hypot(*self._entry()) and speed < 2.0 * self._arrival_speed()
        )
        if (is_near or self._phase is Phase.ROUND) and not self.rules.passive_safety:
            self._phase = Phase.ROUND
            self._fly_by(self._bind(fly_to_pose, self._goals, self._target_stack))
        else:
            self._phase = Phase.FAR
            self._far.forget()
            self._fly_by(self._bind(fly_kick, self._goals, self._target_stack, self._kicks))

    def _enter_corridor(self) -> None:
        corridor, zones = self._corridor, self._zones
        if not self.aborted:
            self._phase = Phase.NEAR
            ports, span = (self.port, self.target_port), (float(corridor.entry), float(corridor.stop_at))
            if reason := misfit(
                self._estimate, ports, self._corridors, (min(span[0], self.distance), span[1])
            ):
                self._abort(reason)
        if self._holds is None:
            self._holds = [hold for hold in zones.holds if hold[0] < 1.2 * self.distance]
        corridor.entry, corridor.taper = zones.length, max(corridor.taper, 2.0 / math.tan(zones.half_angle))
        self._fly(State.CORRIDOR)
        self._govern()

    def _review(self) -> None:
        phase = self._phase
        if phase is Phase.AWAY:
            return
        if phase in (Phase.NEAR, Phase.RETREAT) or self._state is State.FAILED:
            super()._review()
            if (
                phase is Phase.RETREAT
                and self._state not in (State.FAILED, State.LATCHING)
                and self._center_distance() > _CLEAR * self._zones.clear_radius
            ):
                self._depart()
        elif phase is Phase.DEPART:
            if not self._kicks["trims_left"].item():
                self._depart()
        elif reason := port_problem(self._estimate, self.port, self.target_port):
            self._fail(reason)
        elif self._target.stack is not self._target_stack:
            self._adapt()
        elif phase is Phase.ROUND:
            self._fly_round()
        elif not self._kicks["trims_left"].item():
            self._watch_legs()

    def _watch_legs(self) -> None:
        far, now = self._far, self._estimate.time
        if len(far.legs) == 1:
            braking = math.dist(self._estimate.velocity, self._target.velocity) / self._acceleration
            if (
                now
                > far.legs[0].arrival
                - 0.5 * min(braking, 2.0 * self._arrival_speed() / self._acceleration)
                - self._review_seconds
            ):
                self._phase = Phase.ROUND
                self._choose_way()
                return
        if far.is_stuck:
            self._abort("no way to the corridor was found that keeps the rules")
        elif now >= far.due:
            entry = np.array(rotate(quat(self._target.orientation), vec(self._entry())))
            kick = far.next_kick(self._planner(), entry, self._arrival_speed())
            if kick is not None:
                add_kick(self._kicks, self._estimate.stack, vec(kick))
            self.deadline = max(
                self.deadline, (far.legs[-1].arrival if far.legs else far.due) + 2.0 * self._time_needed()
            )

    def _fly_round(self) -> None:
        if self._is_in_cone(0.5 * _WELL_INSIDE):
            self._enter_corridor()
            return
        entry, place, goal = self._entry(), self._place(), self._goals[0]
        radius, up = math.hypot(*entry), place / math.hypot(*place)
        spin = math.hypot(*self._target.angular_velocity)
        if (
            spin + 1.0 / _ROUND_SECONDS
        ) ** 2 * radius > 0.7 * self._acceleration and spin * _ROUND_SECONDS > 0.5:
            self._abort(f"{self._target.ship.name!r} turns too fast for the thrusters to follow its corridor")
            return
        ahead = entry + 1e-6 * radius * np.array([0.1, 0.3, -1.0])
        ahead -= up * (up @ ahead)
        point = radius * (up * math.cos(_LEAD) + ahead / math.hypot(*ahead) * math.sin(_LEAD))
        goal.position = self._target_stack["center"][0] + (
            entry if up @ entry > radius * math.cos(_LEAD) else point
        )
        goal.acceleration = 0.3 * self._acceleration
        limit = self._zones.speed_at(self.distance - 0.1 * radius)
        goal.top_speed = min(
            radius / _ROUND_SECONDS, _SPEED_SHARE * limit, math.sqrt(0.2 * self._acceleration * radius)
        )

    def _watch_corridor(self) -> None:
        if not self.rules and not self.aborted:
            super()._watch_corridor()
            return
        if self._hold_ends is None:
            super()._watch_corridor()
        if self.aborted:
            self.done, self.failure = False, None
        elif self.failure:
            self._abort(self.failure)
        elif (
            self._phase is Phase.NEAR
            and self.port.stage == "free"
            and not self._is_in_cone(_STILL_INSIDE)
            and self._center_distance() < _CLEAR * self._zones.radius
        ):
            self._abort("the ship could not be kept in the corridor")
        elif self._phase is Phase.NEAR:
            self._watch_holds()
        if self._state is State.CORRIDOR:
            self._govern()

    def _watch_holds(self) -> None:
        if not self._holds or self._holds[0][0] != self._corridor.stop_at:
            return
        (at, seconds), now = self._holds[0], self._estimate.time
        if self._hold_ends is None:
            velocity = relative_motion(self._estimate.stack[0], self._target_stack[0], math.inf)[1]
            if abs(self.distance - at) < _AT_HOLD * at and math.hypot(*velocity) < _STOPPED:
                self._hold_ends, self.done = now + seconds, seconds == math.inf or self.stop_at == at
        elif now >= self._hold_ends + self._review_seconds and not self.done:
            self._holds, self._hold_ends = self._holds[1:], None

    def _govern(self) -> None:
        """Set where the ship is next to stop in the corridor, and how fast it may go."""
        corridor, zones, distance = self._corridor, self._zones, self.distance
        speed = max(self._ship.model.settings.docking_speed, zones.entry / _CORRIDOR_SECONDS)
        if not self.aborted:
            assert not isinstance(self.stop_at, str)
            stop_at = corridor.stop_at = max(self.stop_at, self._holds[0][0] if self._holds else 0.0)
            if self._stretch is None or self._stretch[0] != stop_at:
                self._stretch = stop_at, abs(distance - stop_at)
            speed = min(speed, max(self._stretch[1] / _STRETCH_SECONDS, 2.0 * self._contact_speed))
            ahead = speed * (_LOOK_AHEAD + speed / corridor.axial_acceleration)
            limits = [zones.speed_at(max(distance - way, 0.0)) for way in np.linspace(0.0, ahead, 4)]
            speed = min(speed, _SPEED_SHARE * min(limits))
        corridor.top_speed = speed
        corridor.contact_speed = min(self._contact_speed, speed if distance > 0.95 * TIP else math.inf)

    def _depart(self) -> None:
        """Begin the burn or, if the drift is already safe, end the abort."""
        horizon = max(ABORT_HORIZON, (self.rules and self.rules.passive_safety) or 0.0)
        planner, has_burned = self._planner(), self._phase is Phase.DEPART
        is_safe = has_burned and planner.coasting.miss(horizon) > 1.05 * self._zones.clear_radius
        kick = np.zeros(3) if is_safe else planner.departure(horizon, self._is_in_cone(1.0))
        self._state, self.blocker, self._evasion, self._kicks["trims_left"] = State.TRANSIT, None, None, 0
        if kick is None:
            self._fail("no burn was found after which the ship would stay clear")
        elif kick.any():
            self._phase = Phase.DEPART
            add_kick(self._kicks, self._estimate.stack, vec(kick))
            self._fly_by(self._bind(fly_kick, self._goals, self._target_stack, self._kicks))
        else:
            self._phase, self.done, self.failure = (
                Phase.AWAY,
                True,
                self._abort_reason and f"it aborted: {self._abort_reason}",
            )
            self._fly_by(idle)

    def _arrive(self) -> None:
        at_hold = self._holds and self._holds[0][0] == self._corridor.stop_at
        if (self._phase is Phase.NEAR and not at_hold) or (
            self._phase is Phase.RETREAT and self._state is not State.CORRIDOR
        ):
            super()._arrive()

    def _planner(self) -> Planner:
        own, horizon = self._estimate, (self.rules and self.rules.passive_safety) or 0.0
        coasting = Coasting(own.frame, (self._ship, own.stack), (self._target.ship, self._target_stack))
        return Planner(coasting, own.time, self._zones, horizon, self._acceleration)

    def _place(self) -> Array:
        """Of the ship's center of mass from the target's, in the target's axes, as is `_entry`."""
        place = relative_motion(self._estimate.stack[0], self._target_stack[0], math.inf)[0]
        return np.array(place - self._target_stack["center"][0])

    def _entry(self) -> Array:
        corridor = self._corridor
        return np.array(
            corridor.mated_position + self._zones.entry * corridor.axis - self._target_stack["center"][0]
        )

    def _center_distance(self) -> float:
        return math.dist(self._estimate.stack["position"][0], self._target_stack["position"][0])

    def _arrival_speed(self) -> float:
        width = self._zones.entry * min(math.tan(self._zones.half_angle), 0.5)
        return math.sqrt(2.0 * self._acceleration * _BRAKING_ROOM * width)

    def _is_in_cone(self, share: float) -> bool:
        now, zones = self._estimate.conditions(self.port, self.target_port), self._zones
        width = max(share * math.tan(zones.half_angle) * now.distance, self._corridor.max_offset)
        return bool(now.lateral_offset <= width and -TIP < now.distance < zones.length)
