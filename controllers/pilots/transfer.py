"""The pilot that arrives at a set time on the least propellant."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.corridor import MAX_LOOSENESS, TIME_CONSTANT, TOP_RATE
from sim3d.controllers.guidance.kicks import Kick, add_kick, fly_kick
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.navigation.model import wrenches
from sim3d.controllers.pilots.pose_pilot import PosePilot
from sim3d.controllers.planning.bystanders import Bystanders
from sim3d.controllers.planning.evasion import Drift
from sim3d.controllers.planning.propellant import DeltaV
from sim3d.controllers.planning.sides import Side
from sim3d.controllers.planning.transfer_bounds import Limits
from sim3d.controllers.protocol import Vessel, checked_ship
from sim3d.controllers.rules import Rules, checked_rules, zones_of
from sim3d.errors import InputError, positive, vector
from sim3d.spatial import quat, to_matrix, vec

if TYPE_CHECKING:
    from sim3d.controllers.planning.least_propellant import Burns

MAX_SECONDS = 1e6
_FIRST_SHARES, _LATER_SHARE = (0.94, 1.0), 1.0
"""Of each thruster. The first plan leaves some for corrections, if it can."""
_REPLAN_SHARE, _LAST_PLAN_PERIODS = 0.45, 40
"""A new plan is made when this share of the time has passed, until so few periods are left."""
_NEAR_ENOUGH, _SLOW_ENOUGH = 0.25, 0.01
"""m and m/s. The pilot goes on settling once it is done."""
_SETTLING_SECONDS = 30.0
_LOOK_SECONDS = 30.0
"""Between looks at the other ships, on the way."""


class Transfer(PosePilot):
    """Come to rest at `point` in `seconds`, on the least propellant, and hold there. The attitude is kept.

    `point` (m) is in the world frame or, in the world's axes, from the center of mass of `relative_to`.
    `rules` apply to that ship, or else to the heaviest other one. The path goes round other ships.
    From the set time on it flies as a `Hold` does.
    """

    _time_constant = TIME_CONSTANT
    _drift: Drift | None = None
    _next_look = -math.inf

    def __init__(
        self, point: ArrayLike, seconds: float, relative_to: Vessel | None = None, rules: Rules | None = None
    ) -> None:
        super().__init__("transfer")
        self.point, self.seconds = vector("point", point), positive("seconds", seconds, MAX_SECONDS)
        self._other = self.relative_to = (
            None if relative_to is None else checked_ship("relative_to", relative_to)
        )
        self.rules = checked_rules(rules)
        if rules and rules.holds:
            raise InputError(
                "A transfer has no corridor to hold in. Leave out holds, or give the rules to Dock"
            )
        self._kicks = Kick.rows(1)
        self._burns: list[tuple[float, Array]] = []
        self._is_settling, self._planned = False, 0.0
        self._sides: list[Side] = []

    @property
    def _references(self) -> Rows:
        return self._world

    def update(self, ship: Vessel, dt: float) -> None:
        if self._is_settling:
            self._follow()
        super().update(ship, dt)

    def _start(self) -> None:
        ship, own = self._ship, self._estimate
        self._refuse_own_stack()
        self._target = self.relative_to
        if self.rules and self._target is None:
            others = [other for other in ship.neighbors if other not in ship.docked_ships]
            if not others:
                raise InputError("A transfer's rules need another ship to apply to")
            self._target = max(others, key=lambda other: own.of(other).stack["mass"].item())
        if self.rules and self._target:
            ship.judge_by(self.rules, self._target, pilot=self)
        # The center of mass that is steered is that of the whole stack.
        self._aim = self.point + own.stack["position"][0] - own.position
        self._goal.position[:], self._goal.orientation[:] = self.point, own.orientation
        self._goal.top_rate, self._goal.looseness = TOP_RATE, MAX_LOOSENESS
        self._kicks["in_orbit"], self._kicks["acceleration"] = own.frame is not None, math.inf
        self._end, self._next_plan, self._has_plan = own.time + self.seconds, own.time, False

    def _trip(self) -> tuple[float, float, float]:
        return 0.0, 0.0, 0.0

    def _turning_reach(self) -> float:
        return 0.0

    def _looseness(self) -> float:
        return super()._looseness() if self._is_settling else 1.0

    def _time_needed(self) -> float:
        return self.seconds + super()._time_needed()

    def _adapt(self) -> None:
        if self._is_settling:
            super()._adapt()
            return
        self._measure()
        self._drift, self._next_plan = None, -math.inf
        if not self.done and (lack := self._actuator.lack()):
            self._fail(lack)
        self._fly_by(self._bind(fly_kick, self._goals, self._world, self._kicks))

    def _review(self) -> None:
        target = self._target
        if self._is_settling:
            super()._review()
            return
        if target and (not self._estimate.knows(target) or target in self._ship.docked_ships):
            self._target = self._other = None
            self._fail(f"{target.name!r} is no longer a separate ship in this world")
        if self.failure is None:
            self._fly_plan(self._estimate.time, float(self._actuator.limits.period))
        if self.failure and not self._is_settling:
            self._coast_clear()

    def _coast_clear(self) -> None:
        if self._drift is None:
            self._drift = Drift(self._traffic)
            self._fly_by(self._drift)
        self._drift.review()

    def _fly_plan(self, now: float, period: float) -> None:
        if now >= self._next_look and self._has_plan:
            self._next_look = now + _LOOK_SECONDS
            self._next_plan = now if self._is_blocked(now) else self._next_plan
        if now >= self._next_plan and (not self._has_plan or self._end - now > _LAST_PLAN_PERIODS * period):
            self._plan(now, period)
        while self._burns and self._burns[0][0] < now + 0.5 * period:
            add_kick(self._kicks, self._estimate.stack, vec(self._burns.pop(0)[1]))
        if self.failure:
            return
        if now > self._end - 1e-6:
            self._settle()
        else:
            wait = (self._burns[0][0] - 0.5 * period if self._burns else self._end - 1e-6) - now
            self._steps_to_review = min(self._steps_to_review, math.ceil(wait / self._actuator.array.dt))

    def _coasting(self) -> Coasting:
        own, target = self._estimate, self._target
        return Coasting(
            own.frame, (self._ship, own.stack), (target, own.of(target).stack) if target else None
        )

    def _bystanders(self) -> Bystanders:
        limits = self._limits()
        return Bystanders(self._estimate, self._target, ignores_target=bool(limits and limits.keeps_out))

    def _is_blocked(self, now: float) -> bool:
        """Whether the coast to the next burn passes too near another ship."""
        if self._kicks["trims_left"].item() or not (others := self._bystanders()):
            return False
        times = np.linspace(0.0, max((self._burns[0][0] if self._burns else self._end) - now, 0.0), 50)
        return others.in_the_way(times, self._coasting().path(times)[:, :3]) is not None

    def _plan(self, now: float, period: float) -> None:
        # scipy's solvers take a while to import.
        from sim3d.controllers.planning.least_propellant import Program

        own, seconds, goal = self._estimate, self._end - now, self._aim
        self._next_plan = now + _REPLAN_SHARE * seconds
        if self._target and self.relative_to is None:
            target = Coasting(own.frame, (self._target, own.of(self._target).stack), None)
            goal = goal - target.path(np.array([seconds]))[0, :3]
        limits, others = self._limits(), self._bystanders()
        if problem := self._problem_with(goal, seconds, limits, others):
            self._fail(problem)
            return
        program = Program(self._coasting(), goal, seconds, self._thrusters(), period)
        earlier = [side.later(now - self._planned) for side in self._sides] if self._has_plan else None
        for share in (_LATER_SHARE,) if self._has_plan else _FIRST_SHARES:
            if burns := program.solve(share, limits, others, earlier):
                lack = DeltaV(own).lack(float(np.abs(burns.kicks).sum()))
                if lack:
                    self._fail(f"there is too little propellant: {lack}")
                else:
                    self._schedule(burns, now, period)
                return
        # The earlier plan goes on, unless it has become dangerous.
        if not self._has_plan or self._is_blocked(now):
            self._fail(
                f"it cannot arrive in {self.seconds:g} s: {program.broken or 'the thrusters are too weak'}"
            )

    def _problem_with(
        self, goal: Array, seconds: float, limits: Limits | None, others: Bystanders
    ) -> str | None:
        """Why the ship may not be at `goal` in these seconds, by whatever way it comes."""
        if limits and limits.keeps_out and math.hypot(*goal) < limits.zones.radius:
            return "the point is inside the keep-out sphere"
        if limits and limits.horizon:
            miss = self._coasting().later(seconds, np.append(goal, np.zeros(3))).miss(limits.horizon)
            if miss < limits.zones.clear_radius:
                return f"the point breaks passive_safety: a drift from there passes within {miss:.0f} m"
        if blocker := others.within_reach(goal, seconds):
            return f"{blocker.name!r} is in the way: the point will be within its reach"
        return None

    def _schedule(self, burns: "Burns", now: float, period: float) -> None:
        """Each kick is given at full thrust, about the middle of its span."""
        per_axis = self._actuator.authority[:, :3].min() / self._mass
        durations = np.minimum(np.abs(burns.kicks).max(axis=1) / per_axis, burns.spans)
        starts = now + burns.times - 0.5 * np.maximum(durations, period)
        counts = np.linalg.norm(burns.kicks, axis=1) > 0.5 * self._actuator.limits.translation.deadband
        # One that is too small to give is added to the next.
        kicks = np.diff(burns.kicks.cumsum(axis=0)[counts], axis=0, prepend=0.0)
        self._burns = list(zip(starts[counts].tolist(), kicks, strict=True))
        self._has_plan, self._kicks["trims_left"] = True, 0
        self._planned, self._sides = now, burns.sides

    def _limits(self) -> Limits | None:
        if not (self.rules and self._target):
            return None
        zones, horizon = zones_of(self.rules, self._ship, self._target), self.rules.passive_safety or 0.0
        return Limits(zones, bool(self.rules.keep_out or horizon), horizon)

    def _thrusters(self) -> Array:
        """Each one's acceleration in the world frame, at the attitude that is kept, and its torque."""
        units, stack = self._ship.thrusters.estimate.units, self._estimate.stack[0]
        units = units[(units["available"] > 0.0) & ~units["main"]]
        full = wrenches(units["position"] - stack.center, units["direction"]) * units["available"][:, None]
        full[:, :3] = full[:, :3] @ to_matrix(quat(self._goals["orientation"][0])).T
        return np.array(full / stack.mass)

    def _settle(self) -> None:
        self._is_settling, goal = True, self._goal
        self._follow()
        miss = math.dist(self._estimate.position - self._world["position"][0], self.point)
        goal.near_enough, goal.slow_enough, goal.looseness = _NEAR_ENOUGH, _SLOW_ENOUGH, 1.0
        goal.top_speed = max(0.5 * _SLOW_ENOUGH, miss / _SETTLING_SECONDS)
        self._adapt()
        speed = math.dist(self._estimate.velocity, self._world["velocity"][0])
        if miss < _NEAR_ENOUGH and speed < _SLOW_ENOUGH:
            self._arrive()

    def _follow(self) -> None:
        """Keep the frame of the goal on the other ship, with the world's axes."""
        if self._other and self._estimate.knows(self._other):
            other = self._estimate.of(self._other).stack
            self._world["position"], self._world["velocity"] = other["position"], other["velocity"]

    def _replan(self) -> None:
        # The way back from a sidestep is far longer than the last few centimeters of a transfer.
        self._end_detour()
        self._goal.top_speed = self._ship.model.settings.docking_speed
        super()._replan()
