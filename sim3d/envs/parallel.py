"""A PettingZoo parallel environment in which both ships fly."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from sim3d.dynamics.body import MOTION
from sim3d.envs.advisor import Advisor
from sim3d.envs.beginning import restart
from sim3d.envs.fleet import Fleet
from sim3d.envs.measuring import measure_one
from sim3d.envs.observer import Observer, Picture
from sim3d.envs.rows import IMPULSE, REWARD
from sim3d.envs.saving import check_state, restore_state, save_state
from sim3d.envs.settings import settings_for
from sim3d.envs.single import ShipEnv, add_load
from sim3d.envs.spaces import SINGLE, Singles
from sim3d.envs.stepping import command_one
from sim3d.envs.task import Scene, Task
from sim3d.envs.tasks import DetumbleTask
from sim3d.errors import InputError, Named
from sim3d.model.files import shown

AGENTS = ("ship", "target")
_SHARED = ("action", "action_repeat", "dt", "time_limit", "wear", "observe_health")
_OTHER_STREAM = 2**63
"""Added to the seed, so that the target's random stream is not the ship's."""


class _TargetTask(DetumbleTask):
    """The target's side, which never ends an episode, and earns only what its impulse costs."""

    arrived = spinning = progress = guidance = too_fast = None


class _HeldAction:
    """The target's pilot, which holds its agent's action."""

    done, failure = False, None

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self.action: Singles = np.zeros(len(fleet.ship.thrusters), SINGLE)

    def update(self, ship: object, dt: float) -> None:
        self._fleet.call(command_one, self.action)


class DockingParallelEnv(ParallelEnv):  # type: ignore[misc]
    """The agents "ship" and "target" dock together. It takes any task that docks, and its keywords.

    Both observe the same motion, and each its own thrusters' health. They share one reward, which counts the
    impulse of both. `target_start` holds the target's own faults and mass scatter, named as in `start`.
    """

    metadata: dict[str, Any] = {"name": "sim3d_docking_v0", "render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self, task: Task | str = "dock", target_start: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        if not (checked := settings_for(task, keywords)).docks or checked.planar:
            raise InputError(f"Two agents need a task that docks, and no table. This is {checked.task_name}")
        self._arguments = {"task": task, "target_start": target_start, **keywords}
        self.ship_env = env = ShipEnv(task, **keywords)
        """The ship's side, with `world`, `state`, `configure` and `observation_names`."""
        settings, target = env.settings, env.target
        assert target is not None
        own = {name: getattr(settings, name) for name in _SHARED}
        weights = {"success": 0.0, "failure": 0.0, "safety": 0.0, "time": 0.0}
        weights["impulse"] = 0.0 if settings.reward else dict(settings.weights)["impulse"]
        own |= {"weights": weights, "start": {} if target_start is None else target_start}
        scene = Scene(settings_for(_TargetTask, own), target, None, None, None)
        self._fleet = fleet = Fleet(scene, env._arena)
        Observer(fleet)
        self._advisor = Advisor(fleet)
        target.pilot = self._held_action = _HeldAction(fleet)

        motion = {name: part for name, part in env.observation_names.items() if name != "health"}
        self._motion_size = max(part.stop for part in motion.values())
        self._health = fleet.scorer.observation_names.get("health", slice(0))

        def with_health(thrusters: int) -> spaces.Box:
            return env.fleet.scorer.space(
                motion | {"health": slice(self._motion_size, self._motion_size + thrusters)}
            )

        target_space = with_health(settings.observe_health * len(target.thrusters))
        self.possible_agents, self.render_mode = list(AGENTS), env.render_mode
        self.agents: list[str] = []
        self.observation_spaces = Named(
            "agent", zip(AGENTS, (env.observation_space, target_space), strict=True)
        )
        self.action_spaces = Named("agent", zip(AGENTS, (env.action_space, fleet.action_space), strict=True))
        self.state_space = with_health(len(env.ship.thrusters) + len(target.thrusters))

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        """Begin an episode. Of `options` only "start" is read, since PettingZoo's wrappers pass their own."""
        env, fleet = self.ship_env, self._fleet
        start = {"start": options["start"]} if options and "start" in options else None
        seen, info = env.reset(seed=seed, options=start)
        # Restarting the target renews its mass and thrusters, but the ship's start has said how it moves.
        assert env.target is not None
        motion = [getattr(env.target, name) for name in MOTION]
        fleet.seed([None if seed is None else int(seed) + _OTHER_STREAM], env.np_random)
        own = fleet.new_outputs()[0]
        fleet.due[0] = True
        restart(fleet, own)
        add_load(fleet)
        env.target.place(*motion)
        self.agents = list(AGENTS)
        return self._observations(seen, own[0]), {agent: dict(info) for agent in AGENTS}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Fly one action of each agent. A bad one is an error that changes nothing."""
        env, fleet = self.ship_env, self._fleet
        if not self.agents:
            raise InputError("No episode is under way. Call reset() before step()")
        if not isinstance(actions, Mapping) or set(actions) != set(AGENTS):
            raise InputError(f"step takes an action for each of {' and '.join(AGENTS)}, not {shown(actions)}")
        env.fleet.checked(actions["ship"], (env.fleet.action_size,))
        action = fleet.checked(actions["target"], (fleet.action_size,))
        wrench = fleet.settings.action == "wrench"
        self._held_action.action = fleet.throttles_for(action[None], 0, 0, 1)[0] if wrench else action
        seen, reward, terminated, truncated, info = env.step(actions["ship"])
        own, results, outcomes = fleet.new_outputs()
        fleet.call(measure_one)
        fleet.score(own, results, outcomes)
        own_reward, impulse = results.item(REWARD), results.item(IMPULSE)
        if terminated or truncated:
            self.agents = []
        return (
            self._observations(seen, own[0]),
            *(dict.fromkeys(AGENTS, value) for value in (reward + own_reward, terminated, truncated)),
            {"ship": info, "target": info | {"impulse": impulse}},
        )

    def state(self) -> Singles:
        """For a central critic: the observed motion with no noise, then both ships' thrusters' health."""
        if not self._fleet.started:
            raise InputError("Call reset() before state()")
        ship, target = (fleet.last_observations(true=True)[0] for fleet in (self.ship_env.fleet, self._fleet))
        healths = (
            ship[self.ship_env.critic_names["health"]],
            target[self._fleet.scorer.critic_names["health"]],
        )
        return np.concatenate([ship[: self._motion_size], *healths])

    def expert_action(self) -> dict[str, Any]:
        """The autopilot's actions: the ship docks, and the target keeps from turning."""
        return {"ship": self.ship_env.expert_action(), "target": self._advisor.actions()[0]}

    def save_state(self) -> dict[str, Any]:
        """A copy of the whole state, random streams included."""
        return self.ship_env.save_state() | {"target": save_state(self._fleet), "agents": list(self.agents)}

    def restore_state(self, saved: Mapping[str, Any]) -> None:
        """Go back to what `save_state` returned."""
        check_state(self.ship_env.fleet, saved)
        restore_state(self._fleet, saved.get("target", "the state of one ship"))
        self.ship_env.restore_state(saved)
        add_load(self._fleet)
        self.agents = list(saved["agents"])

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._arguments, self.save_state())

    def render(self) -> Picture | None:
        return self.ship_env.render()

    def close(self) -> None:
        self.ship_env.close()

    def _observations(self, seen: Any, own: Singles) -> dict[str, Any]:
        motion = (seen["state"] if isinstance(seen, dict) else seen)[: self._motion_size]
        return {"ship": seen, "target": np.concatenate([motion, own[self._health]])}


def _unpickle(arguments: dict[str, Any], saved: dict[str, Any]) -> DockingParallelEnv:
    env = DockingParallelEnv(**arguments)
    env.restore_state(saved)
    return env


parallel_env = DockingParallelEnv
"""The name by which PettingZoo's users look for it."""
