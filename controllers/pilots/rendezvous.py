"""The pilot that docks by the rules of an approach, and can abort one."""

import functools
import math
from enum import Enum, auto
from typing import TYPE_CHECKING

from sim3d.compiled import Array
from sim3d.controllers.guidance.corridor import BACKING_OFF, MAX_LOOSENESS, TOP_RATE
from sim3d.controllers.guidance.kicks import Kick, add_kick, fly_kick
from sim3d.controllers.guidance.pose import fly_to_pose, new_goal
from sim3d.controllers.navigation.estimate import DEVIATIONS
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.controllers.pilots.autopilot import idle
from sim3d.controllers.pilots.corridor_rules import CORRIDOR_SECONDS, CorridorRules
from sim3d.controllers.pilots.dock import DirectDock
from sim3d.controllers.pilots.far_approach import FarApproach
from sim3d.controllers.pilots.port_pair import misfit, port_problem
from sim3d.controllers.pilots.port_pilot import State, StopAt
from sim3d.controllers.planning.transit import Transit
from sim3d.controllers.protocol import DockingPort
from sim3d.controllers.rules import Rules, checked_rules, zones_of
from sim3d.errors import InputError
from sim3d.sensors.settings import NavigationLike
from sim3d.spatial import vec

if TYPE_CHECKING:
    from sim3d.controllers.planning.zoning import Zoning

ABORT_HORIZON = 86_400.0
"""Seconds for which a ship stays clear after an abort, unless the rules ask for longer."""
_ON_AXIS, _WELL_INSIDE, _STILL_INSIDE = 0.4, 0.75, 0.92
"""Shares of the cone's width: to end a flight round, to join the corridor from a coast, and to stay in it."""


class Phase(Enum):
    """Any but the last four leads to RETREAT on an abort, and `resume` starts again at NEAR."""

    NEAR = auto()
    """The states of `DirectDock` apply. With rules, to FAR or ROUND if the ship is outside the corridor."""
    FAR = auto()
    """The ship burns and coasts by a plan. To NEAR at the entry or, if that has moved, to ROUND."""
    ROUND = auto()
    """It flies round the sphere to the entry, under thrust. To NEAR there."""
    RETREAT = auto()
    """It backs out along the corridor. To DEPART once clear of the sphere, or to LEAVE if not in the
    corridor."""
    LEAVE = auto()
    """Clear of the target's hull, it flies straight outward. To DEPART once clear of the sphere."""
    DEPART = auto()
    """It burns to a path that stays clear. Then to AWAY."""
    AWAY = auto()
    """It is done, and fires no more."""


_STAGES = {
    Phase.ROUND: "fly round",
    Phase.RETREAT: "retreat",
    Phase.LEAVE: "retreat",
    Phase.DEPART: "depart",
    Phase.AWAY: "aborted",
}


class Dock(DirectDock):
    """Dock `port` with `target_port`, from anywhere: match speed, fly round the target, enter along the axis.

    `port` is on the pilot's ship, or on one that it carries. `stop_at` is a distance from port to port (m),
    or "match_speed". Once there the pilot is done and holds station until `resume`. With `rules` it plans
    burns and coasts that keep them, and aborts if it cannot. Having failed, it keeps clear of others as best
    it can. With `navigation`, the ship has those sensors for as long as this pilot flies it.
    """

    _phase = Phase.NEAR

    def __init__(
        self,
        port: DockingPort,
        target_port: DockingPort,
        stop_at: StopAt = 0.0,
        navigation: NavigationLike | None = None,
        rules: Rules | None = None,
    ) -> None:
        self.rules = checked_rules(rules)
        super().__init__(port, target_port, stop_at, navigation)

    @functools.cached_property
    def _holds(self) -> CorridorRules:
        return CorridorRules(self._corridors)

    def resume(self, stop_at: StopAt = 0.0) -> None:
        """Go on from a hold, or go on or back to another stage. A failed or aborted pilot tries again."""
        super().resume(stop_at)
        if self._holds.is_holding:
            self._ship.end_hold()
        self._holds.go_on()
        self._phase, self._far = Phase.NEAR, FarApproach()
        self._abort_reason: str | None = None

    def abort(self) -> None:
        """Retreat, and burn to a path that stays clear for a day with no more thrust. Then it is done."""
        if self.port.stage in ("captured", "latched"):
            raise InputError(
                f"It is too late to abort: port {self.port.name!r} is {self.port.stage}. Undock it"
            )
        if not self.aborted:
            self._abort(None)

    @property
    def aborted(self) -> bool:
        return self._phase in (Phase.RETREAT, Phase.LEAVE, Phase.DEPART, Phase.AWAY)

    @property
    def stage(self) -> str:
        phase = self._phase
        if self._state in (State.FAILED, State.LATCHING) or self._acquisition or self._blackout:
            return super().stage
        if phase is Phase.NEAR:
            return "holding" if self._holds.is_holding else super().stage
        if phase is Phase.FAR:
            return "burn" if self._is_burning else "coast"
        return _STAGES[phase]

    @property
    def _is_burning(self) -> bool:
        return bool(self._kicks["trims_left"].item())

    def _start(self) -> None:
        super()._start()
        if self.rules:
            self._ship.judge_by(self.rules, self.target_port, self.port, pilot=self)

    def _time_needed(self) -> float:
        if not self.rules:
            return super()._time_needed()
        zones = zones_of(self.rules, self._ship, self._target.ship)
        waits = sum(seconds for _, seconds in zones.holds if seconds < math.inf)
        return super()._time_needed() + CORRIDOR_SECONDS + zones.entry / min(zones.speeds) + waits

    def _abort(self, reason: str | None) -> None:
        is_flying = self._began is not None
        DirectDock.resume(self, zones_of(self.rules or Rules(), self.port.ship, self.target_port.ship).entry)
        self._began = self._estimate.time if is_flying else None
        self._phase, self._abort_reason, self._corridor.state = Phase.RETREAT, reason, BACKING_OFF
        self._holds.start_again()

    def _choose_way(self) -> None:
        if (not self.rules or self.stop_at == "match_speed") and not self.aborted:
            super()._choose_way()
            return
        zoning, phase = self._lay_out(), self._phase
        if phase is Phase.RETREAT and zoning.is_clear:
            self._depart()
        elif phase in (Phase.FAR, Phase.DEPART):
            self._coast(phase)
        elif phase is Phase.AWAY:
            self._fly_by(idle)
        elif phase is Phase.LEAVE or (phase is Phase.RETREAT and zoning.can_leave()):
            self._leave()
        elif zoning.is_in_cone(_WELL_INSIDE if phase is Phase.ROUND else 1.0):
            self._enter_corridor()
        elif phase is Phase.RETREAT:
            super()._choose_way()
        elif zoning.distance < zoning.zones.radius:
            self._abort("the ship is inside the keep-out sphere, and not in the corridor")
            self._choose_way()
        elif (zoning.is_near or phase is Phase.ROUND) and not zoning.rules.passive_safety:
            self._phase = Phase.ROUND
            zoning.steer_round(self._goals[0])
            self._fly_by(self._bind(fly_to_pose, self._goals, self._target_stack))
        else:
            self._far.forget()
            self._coast(Phase.FAR)

    def _lay_out(self) -> "Zoning":
        # Only an approach by rules, or an abort, pays for importing the planners.
        from sim3d.controllers.planning.zoning import Zoning

        ports, rules = (self.port, self.target_port), self.rules or Rules()
        self._corridor.stop_at = 0.0 if isinstance(self.stop_at, str) else self.stop_at
        self._zoning = Zoning(self._estimate, ports, rules, self._corridors, self._actuator)
        self._target_stack, self._planned = self._target.stack, self._estimate.time
        self._transit = Transit(self._traffic, self._target, self._corridors)
        if self._phase in (Phase.NEAR, Phase.RETREAT):
            self._goals, self._kicks = new_goal(), Kick.rows(1)
            self._goals["orientation"] = self._corridor.orientation
            self._goals["top_rate"], self._goals["looseness"] = TOP_RATE, MAX_LOOSENESS
        self._kicks["in_orbit"] = self._estimate.frame is not None
        self._kicks["acceleration"] = self._zoning.acceleration
        return self._zoning

    def _coast(self, phase: Phase, kick: Array | None = None) -> None:
        self._phase, self._state, self.blocker, self._evasion = phase, State.TRANSIT, None, None
        if kick is not None:
            add_kick(self._kicks, self._estimate.stack, vec(kick))
        self._fly_by(self._bind(fly_kick, self._goals, self._target_stack, self._kicks))

    def _leave(self) -> None:
        self._phase, self._state, self.blocker, self._evasion = Phase.LEAVE, State.TRANSIT, None, None
        self._zoning.steer_out(self._goals[0])
        self._fly_by(self._bind(fly_to_pose, self._goals, self._target_stack))

    def _enter_corridor(self) -> None:
        corridor, zones = self._corridor, self._zoning.zones
        if not self.aborted:
            self._phase, span = (
                Phase.NEAR,
                (min(float(corridor.entry), self.distance), float(corridor.stop_at)),
            )
            reason = misfit(self._estimate, (self.port, self.target_port), self._corridors, span)
            if reason := reason or self._zoning.lack_of_propellant(0.0, self.distance):
                self._abort(reason)
            else:
                self._holds.join(zones, self.distance)
        # Until it is lined up, the ship keeps to half the cone's width.
        corridor.entry, corridor.taper = zones.length, max(corridor.taper, 2.0 / math.tan(zones.half_angle))
        self._fly(State.CORRIDOR)
        self._govern()

    def _govern(self) -> None:
        stop_at = None if self.aborted or isinstance(self.stop_at, str) else self.stop_at
        self._holds.govern(
            self._zoning.zones, self.distance, self._ship.model.settings.docking_speed, stop_at
        )

    def _review(self) -> None:
        phase = self._phase
        if phase in (Phase.NEAR, Phase.RETREAT) or self._state is State.FAILED:
            super()._review()
            is_free = self._state not in (State.FAILED, State.LATCHING)
            if phase is Phase.RETREAT and self._phase is phase and is_free:
                self._watch_retreat()
        elif phase is Phase.AWAY:
            return
        elif reason := port_problem(self._estimate, self.port, self.target_port):
            self._fail(reason)
        elif self._target.stack is not self._target_stack:
            self._adapt()
        elif phase is Phase.LEAVE:
            self._watch_retreat()
        elif phase is Phase.ROUND:
            self._fly_round()
        elif phase is Phase.FAR and not self._is_burning:
            self._watch_legs()
        elif not self._is_burning:
            self._depart()

    def _watch_retreat(self) -> None:
        zoning = self._zoning
        if zoning.is_clear:
            self._depart()
        elif self._phase is Phase.LEAVE and (blocker := zoning.ship_ahead()):
            self._fail(f"{blocker.name!r} is in the way")
        elif self._phase is Phase.LEAVE:
            zoning.steer_out(self._goals[0])
        elif zoning.can_leave():
            self._leave()

    def _watch_legs(self) -> None:
        far, zoning, now = self._far, self._zoning, self._estimate.time
        if len(far.legs) == 1 and now + self._review_seconds + zoning.braking_lead() > far.legs[0].arrival:
            self._phase = Phase.ROUND
            self._choose_way()
        elif now >= far.due:
            kick = far.next_kick(planner := zoning.planner(), zoning.entry, zoning.arrival_speed)
            ends = far.legs[-1].arrival if far.legs else max(far.due, now)
            self.deadline = max(self.deadline, ends + 2.0 * self._time_needed())
            if lack := zoning.lack_of_propellant(planner.delta_v, zoning.zones.entry):
                self._abort(lack)
            elif kick is not None:
                add_kick(self._kicks, self._estimate.stack, vec(kick))
            elif far.is_in_danger:
                self._fail(far.problem)
            elif far.is_stuck:
                self._abort(far.problem)

    def _fly_round(self) -> None:
        zoning = self._zoning
        if zoning.is_in_cone(_ON_AXIS):
            self._enter_corridor()
        elif not zoning.can_circle():
            self._abort(f"{self._target.ship.name!r} turns too fast for the thrusters to follow its corridor")
        elif blocker := zoning.ship_ahead():
            self._fail(f"{blocker.name!r} is in the way")
        else:
            zoning.steer_round(self._goals[0])

    def _watch_corridor(self) -> None:
        if not self.rules and not self.aborted:
            super()._watch_corridor()
            return
        if not self._holds.is_holding:
            super()._watch_corridor()
        zoning = self._zoning
        if self._state is not State.CORRIDOR:
            return
        if self.aborted:
            self.done, self.failure = False, None
        elif self.failure:
            self._abort(self.failure)
        elif self.port.stage == "free" and not zoning.is_clear and not zoning.is_in_cone(_STILL_INSIDE):
            self._abort("the ship could not be kept in the corridor")
        elif self.port.stage == "free" and (lack := zoning.lack_of_propellant(0.0, 0.0)):
            self._abort(lack)
        else:
            velocity = relative_motion(self._estimate.stack[0], self._target_stack[0], math.inf)[1]
            speed = math.hypot(*velocity) - DEVIATIONS * self._target.spread(math.inf).velocity
            self._holds.watch_holds(self._estimate.time, self.distance, speed, float(self.stop_at))
            self.done |= self._holds.waits_for_resume
        self._govern()

    def _depart(self) -> None:
        """Begin the burn or, if the drift is already safe, end the abort."""
        zoning = self._zoning
        horizon, planner = max(ABORT_HORIZON, zoning.rules.passive_safety or 0.0), zoning.planner()
        self._kicks["trims_left"] = 0
        if not (self._phase is Phase.DEPART and planner.stays_clear(horizon)):
            kick = planner.departure(horizon, zoning.is_in_cone())
            if kick is None:
                self._fail("no burn was found after which the ship would stay clear")
                return
            if kick.any():
                self._coast(Phase.DEPART, kick)
                return
        self._phase, self._state, self.blocker, self._evasion = Phase.AWAY, State.TRANSIT, None, None
        self.done, self.failure = True, self._abort_reason and f"it aborted: {self._abort_reason}"
        self._fly_by(idle)

    def _arrive(self) -> None:
        """A hold and a retreat end by rules of their own, and not when the law has settled."""
        on_route = self._phase is Phase.RETREAT and self._state is not State.CORRIDOR
        if on_route or (self._phase is Phase.NEAR and not self._holds.makes_for_hold):
            super()._arrive()
