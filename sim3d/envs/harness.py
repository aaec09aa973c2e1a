"""An environment's observations, actions and timing, on a ship in any `World`.

It has no rules of its own: it hands the ship's rows to the kernels that the environments run.
"""

import math
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.docking.port import Port
from sim3d.dynamics.body import new_body
from sim3d.envs.arena import Arena
from sim3d.envs.cameras import port_view
from sim3d.envs.fleet import Fleet
from sim3d.envs.policies import Policy
from sim3d.envs.rows import FLYING, Episode
from sim3d.envs.settings import Settings
from sim3d.envs.setups import new_setup
from sim3d.envs.spaces import SINGLE, checked_actions, observation_names, observation_space
from sim3d.envs.state import apply_own_rules
from sim3d.envs.stepping import all_finite, command_one, conclude_one
from sim3d.envs.wrench import allocate_all
from sim3d.errors import InputError
from sim3d.ship import Ship


class Harness:
    """`goal` is the target's port in the docking tasks, and otherwise a world point (m).

    It reads the ship's estimate, as the other pilots do. It sets no bounds and no time limit.
    """

    def __init__(self, settings: Settings, ship: Ship, goal: Port | Array) -> None:
        self.ship, self.target_port = ship, goal if isinstance(goal, Port) else None
        self.settings = settings = _suited(settings, ship, self.target_port)
        # An action is a share of what the ship could give as it was built, whatever has befallen it since.
        arena = Arena(settings)
        with arena.world:
            self._setups, _ = new_setup(settings, arena, arena.ship)
        self._setups["step_limit"] = np.iinfo(np.int64).max
        self.port = ship.ports[arena.port.name] if settings.docks else None
        self._point = new_body(1.0, np.zeros(3), np.eye(3))
        self._point["position"] = 0.0 if isinstance(goal, Port) else goal
        self._episodes = Episode.rows(1)
        self._episodes["bounds"] = (math.inf,) * 4
        self._held: Rows = np.zeros(0, SINGLE)

    @property
    def is_due(self) -> bool:
        """Whether the coming step needs a new action."""
        return (
            len(self._held) != len(self.ship.thrusters)
            or self._episodes["repeats"].item() >= self.settings.action_repeat
        )

    @property
    def _observation_size(self) -> int:
        parts = observation_names(self.settings, len(self.ship.thrusters)).values()
        return int(max(part.stop for part in parts))

    def check_fits(self, policy: Policy) -> None:
        """Raise an error unless `policy` takes this ship's observations, and gives its actions."""
        self._checked(policy(observation_space(self._observation_size, self.settings.pixels).sample()))

    def interrupt(self) -> None:
        """Another pilot has flown meanwhile, so the action is over, and so is any time at the goal."""
        self._held = self._held[:0]
        self._episodes["repeats"] = self._episodes["held"] = 0

    def observe(self) -> tuple[Any, int]:
        """End the action. Returns the observation, and the outcome by the environment's rules."""
        ship, believed, episodes = self.ship, self.ship.thrusters.estimate, self._episodes
        if self._setups["noisy"].item() and not episodes["steps"].item():
            episodes["sensors"]["state"] = ship.rng.integers(2**64, dtype=np.uint64)
        observation: Rows = np.empty(self._observation_size, SINGLE)
        episodes["engaged"], episodes["outcome"] = self.port is not None and self.port.stage != "free", FLYING
        rows = believed.units[None], believed.states, ship.estimate.body, self._target_body()
        outcome = conclude_one(self._setups, *rows, episodes, observation)[-1]
        if (self.settings.success or self.settings.failure) and episodes["steps"].item():
            outcome = self._by_own_rules(outcome)
        if self.settings.pixels:
            return {"state": observation, "pixels": self._pixels(self.settings.pixels)}, outcome
        return observation, outcome

    def take(self, action: Any) -> None:
        """Begin an action."""
        believed, count = self.ship.thrusters.estimate, len(self.ship.thrusters)
        if self.settings.action != "wrench":
            self._held = self._checked(action)
            return
        wrenches = self._checked(action)[None]
        throttles: Rows = np.empty((1, count), SINGLE)
        rows = (
            believed.units[None],
            believed.firing[None],
            believed.states,
            self.ship.estimate.stack,
            self._point,
        )
        allocate_all(self._setups, *rows, self._episodes, believed.columns, wrenches, throttles, 0, 1)
        self._held = throttles[0]

    def command(self) -> None:
        """Pass the action to the thrusters, for the coming step."""
        array = self.ship.thrusters
        command_one(
            self._setups, array.hardware[None], array.firing[None], array.states, self._episodes, self._held
        )

    def _checked(self, action: Any) -> Rows:
        size = 6 if self.settings.action == "wrench" else len(self.ship.thrusters)
        try:
            return checked_actions(action, (size,), all_finite).copy()
        except InputError as error:
            raise InputError(
                f"The policy's {self.settings.action} action for {self.ship.name}: {error}"
            ) from None

    def _target_body(self) -> Any:
        return self._point if self.target_port is None else self.ship.estimate.of(self.target_port.ship).body

    def _by_own_rules(self, outcome: int) -> int:
        array, outcomes = self.ship.thrusters, np.array([outcome])
        rows = {"hardware": array.hardware[None], "firing": array.firing[None], "plants": array.states}
        rows |= {"bodies": self.ship.world_body, "episodes": self._episodes, "setups": self._setups}
        fleet = SimpleNamespace(settings=self.settings, count=1, due=np.zeros(1, bool), **rows)
        apply_own_rules(cast(Fleet, fleet), np.zeros(1), outcomes)
        return int(outcomes[0])

    def _pixels(self, size: int) -> Any:
        from sim3d.render import Snapshot, figure_of

        own = figure_of(self.ship.model, self.ship.body[0], self.ship.thrusters.thrusts)
        others = (figure_of(other.model, other.body[0]) for other in self.ship.neighbors)
        port = self.port or self.ship.ports[self.settings.port or next(iter(self.ship.ports), "any")]
        return port_view(Snapshot((own, *others)), port.name, size)


def _suited(settings: Settings, ship: Ship, target: Port | None) -> Settings:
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
    }
    if target is not None:
        changes |= {"target": target.ship.model, "target_port": target.name}
    return settings.model_copy(update=changes)
