"""An environment's observations, actions and timing, on a ship in any `World`.

It has no rules of its own: it hands the ship's rows to the kernels that the environments run.
"""

import math
from typing import Any

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.docking.port import Port
from sim3d.dynamics.body import Body, new_body
from sim3d.envs.arena import Arena
from sim3d.envs.beginning import ask_task
from sim3d.envs.fleet import Fleet
from sim3d.envs.measuring import measure_one
from sim3d.envs.observer import Observer
from sim3d.envs.own_rules import apply_own_rules
from sim3d.envs.policies import Policy
from sim3d.envs.rows import FLYING, REWARD
from sim3d.envs.sensing import fit_sensors
from sim3d.envs.settings import Settings
from sim3d.envs.spaces import SINGLE, checked_actions
from sim3d.envs.starts import renew_one
from sim3d.envs.stepping import all_finite, command_one
from sim3d.envs.tables import Bounds
from sim3d.envs.wrench import allocate_all
from sim3d.errors import InputError
from sim3d.ship import Ship

_SLACK = 1e-5
"""Of a step, by which a pulse may outlast it through rounding."""
_NO_BOUNDS = Bounds.model_construct(position=math.inf, attitude_deg=math.inf, rate_deg=math.inf)
_OF_THE_SHIP = dict.fromkeys(("force", "torque", "stuck_off", "stuck_on", "damaged"), 0)
"""What an environment draws, and a world's ship has for itself."""


class Harness:
    """`goal` is the target's port, the target, or a world point (m), as the task has it.

    With sensors in its settings it reads those, and otherwise the ship's estimate, as the other pilots do.
    It sets no bounds and no time limit.
    """

    def __init__(self, settings: Settings, ship: Ship, goal: Port | Ship | Array) -> None:
        self.ship, self.target_port = ship, goal if isinstance(goal, Port) else None
        self._target = goal.ship if isinstance(goal, Port) else goal if isinstance(goal, Ship) else None
        # An action is a share of what the ship could give as it was built, whatever has befallen it since.
        arena = Arena(_suited(settings, ship, self._target, self.target_port))
        with arena.world:
            self._fleet = fleet = Fleet(arena.scene, arena)
        self.settings, self._observer = fleet.settings, Observer(fleet)
        fleet.setups["step_limit"] = np.iinfo(np.int64).max
        self.port = ship.ports[arena.port.name] if arena.port else None
        self._point = new_body(1.0, np.zeros(3), np.eye(3))
        self._point["position"] = 0.0 if self._target else goal
        self._held: Rows = np.zeros(0, SINGLE)
        self._lent: Array = np.zeros((2, 0))
        """Each pulse's seconds as they were cut for the last step, and as they were before."""

    @property
    def is_due(self) -> bool:
        """Whether the coming step needs a new action."""
        return (
            len(self._held) != len(self.ship.thrusters)
            or self._fleet.episodes["repeats"].item() >= self.settings.action_repeat
        )

    def reason(self, outcome: int) -> str:
        """The name of a failure."""
        return self._fleet.scorer.reasons[outcome]

    def check_fits(self, policy: Policy) -> None:
        """Raise an error unless `policy` takes this ship's observations, and gives its actions."""
        self._checked(policy(self._observer.space.sample()))

    def interrupt(self) -> None:
        """Another pilot has flown meanwhile, so the episode is over."""
        self._held, self._lent, self._fleet.due[0] = self._held[:0], self._lent[:, :0], True

    def observe(self) -> tuple[Any, int]:
        """End the action. Returns the observation, and the outcome by the environment's rules."""
        fleet, ship = self._fleet, self.ship
        if self.settings.observe_health and len(ship.thrusters) != len(fleet.as_built):
            raise InputError(f"{ship.name} no longer has the thrusters whose health its policy observes")
        self._use_rows(believed=fleet.sensors is None)
        if fleet.due[0]:
            self._begin()
        if frame := ship.world.frame:
            fleet.episodes["drawn"]["sun"] = frame.view().sun
        fleet.episodes["engaged"] = self.port is not None and self.port.stage != "free"
        fleet.episodes["outcome"] = FLYING
        fleet.call(measure_one)
        observations, results, outcomes = fleet.new_outputs()
        fleet.score(observations, results, outcomes)
        if (self.settings.success or self.settings.failure) and fleet.episodes["steps"].item():
            apply_own_rules(fleet, results[REWARD], outcomes)
        if self._observer.is_plain:
            return observations[0], outcomes.item()
        self._use_rows(believed=False)
        others = ship.neighbors
        self._observer.look_at([other.model for other in others])
        bodies = np.concatenate(
            [Body.rows(0), *(other.world_body for other in others)], dtype=Body.row_type()
        )
        return self._observer.one(observations, bodies[None]), outcomes.item()

    def take(self, action: Any) -> None:
        """Begin an action."""
        fleet, believed, count = self._fleet, self.ship.thrusters.estimate, len(self.ship.thrusters)
        if fleet.waiting.shape[2] != count:
            fleet.replace_rows(waiting=np.zeros((*fleet.waiting.shape[:2], count), SINGLE))
        if self.settings.action != "wrench":
            self._held = self._checked(action)
            return
        throttles: Rows = np.empty((1, count), SINGLE)
        as_built = fleet.as_built if len(fleet.as_built) == count else believed.units
        thrusters = believed.units[None], as_built, believed.firing[None], believed.states
        rows = fleet.setups, *thrusters, self.ship.estimate.stack, fleet.episodes, believed.columns
        allocate_all(*rows, self._checked(action)[None], throttles, 0, 1)
        self._held = throttles[0]

    def command(self) -> None:
        """Pass the action to the thrusters, for the coming step."""
        fleet, array, dt = self._fleet, self.ship.thrusters, self.settings.dt
        left = array.firing["time_left"]
        busy = left > 0.0
        if self._lent.shape[1] == len(left):
            cut, whole = self._lent
            goes_on = (cut < whole) & (left == np.maximum(cut - dt, 0.0))
            left[goes_on], busy[goes_on] = whole[goes_on] - dt, False
        rows = fleet.setups, array.hardware[None], array.firing[None], fleet.waiting, array.states
        command_one(*rows, fleet.episodes, self._held)
        if self.settings.action == "on_time":
            # A pulse is lent a step at a time, so that it ends if another pilot takes over.
            least = np.maximum(array.hardware["min_on_time"], dt)
            cut = np.where(busy | (left < least + dt * _SLACK), left, least)
            self._lent = np.array([cut, left])
            left[:] = cut

    def _use_rows(self, believed: bool) -> None:
        ship, array, target = self.ship, self.ship.thrusters, self._target
        other = self._point
        if target:
            other = ship.estimate.of(target).body if believed else target.world_body
        self._fleet.replace_rows(
            hardware=(array.estimate.units if believed else array.hardware)[None],
            firing=array.firing[None],
            supplies=array.states,
            bodies=ship.estimate.body if believed else ship.world_body,
            targets=other,
        )

    def _begin(self) -> None:
        """Draw the episode's sun, action delay and sensors. The task's start only sets memory."""
        fleet = self._fleet
        fleet.episodes["starts"]["state"] = self.ship.rng.integers(2**64, dtype=np.uint64)
        fleet.call(renew_one)
        fleet.waiting[:] = 0.0
        fleet.scorer.memory.forget(slice(None))
        if fleet.sensors is not None:
            fleet.call(fit_sensors, 0, 1)
        fleet.call(measure_one)
        ask_task(fleet, np.zeros(1, int))
        fleet.due[0] = False

    def _checked(self, action: Any) -> Rows:
        size = 6 if self.settings.action == "wrench" else len(self.ship.thrusters)
        try:
            return checked_actions(action, (size,), all_finite).copy()
        except InputError as error:
            raise InputError(
                f"The policy's {self.settings.action} action for {self.ship.name}: {error}"
            ) from None


def _suited(settings: Settings, ship: Ship, target: Ship | None, port: Port | None) -> Settings:
    """The environment's settings, for these ships and their world's step."""
    period, dt = settings.dt * settings.action_repeat, ship.world.dt
    repeats = round(period / dt)
    if not math.isclose(repeats * dt, period, rel_tol=1e-9):
        raise InputError(
            f"The policy acts every {period:g} s, which is no whole number of the world's {dt:g} s steps. "
            f"Set dt = {settings.dt:g}"
        )
    changes = {
        "model": ship.model,
        "dt": dt,
        "action_repeat": repeats,
        "limits": ship.world.limits,
        "reward": None,
        "orbit": None,
        "bounds": _NO_BOUNDS,
        "target": target and target.model,
        "target_port": port and port.name,
    }
    return settings.changed(_OF_THE_SHIP).model_copy(update=changes)
