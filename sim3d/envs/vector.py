"""Many environments in one compiled loop, which hands each pair of ships that might touch to pybullet."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from pydantic import Field

from sim3d.compiled import Array, Rows
from sim3d.envs.cameras import Picture
from sim3d.envs.common import Common, checked_seed
from sim3d.envs.rows import COST, FLYING, IMPULSE, NEAR, REASONS, REWARD, SUCCEEDED, TIME_LIMIT
from sim3d.envs.settings import settings_for
from sim3d.envs.spaces import SINGLE, Singles
from sim3d.envs.state import State, apply_own_rules
from sim3d.envs.stepping import advance
from sim3d.envs.threads import MAX_THREADS
from sim3d.errors import InputError, Named
from sim3d.model.files import validated
from sim3d.model.spec import Spec

MAX_ENVIRONMENTS = 2**20

_REASONS = np.array(REASONS, dtype=object)
_MODES = Named("autoreset_mode", {"NextStep": AutoresetMode.NEXT_STEP, "SameStep": AutoresetMode.SAME_STEP})


class _Batch(Spec):
    num_envs: Annotated[int, Field(ge=1, le=MAX_ENVIRONMENTS)]
    threads: Annotated[int, Field(ge=1, le=MAX_THREADS)] | None
    max_episode_steps: Annotated[int, Field(ge=1)] | None


class ShipVectorEnv(Common, VectorEnv[Any, Any, Any]):
    """What `gymnasium.make_vec` returns. It takes `ShipEnv`'s keywords, and its results do not depend on
    `threads`. Environment i, reset with seed s, has the episodes of a single one with seed s + i.
    """

    def __init__(
        self,
        num_envs: int = 1,
        task: str = "dock",
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        sizes = {"num_envs": num_envs, "threads": threads, "max_episode_steps": max_episode_steps}
        self._arguments = {"task": task, "autoreset_mode": autoreset_mode, **sizes, **keywords}
        batch, settings = validated(_Batch, sizes, "sim3d environment"), settings_for(task, keywords)
        mode = _MODES[str(getattr(autoreset_mode, "value", autoreset_mode))]
        if batch.max_episode_steps:
            limit = min(settings.time_limit, batch.max_episode_steps * settings.action_repeat * settings.dt)
            settings = settings.model_copy(update={"time_limit": limit})
        self._build(settings, batch.num_envs, batch.threads)
        fleet = self.fleet
        self.num_envs, self.state = batch.num_envs, State(fleet, slice(None))
        self.single_observation_space, self.single_action_space = self._one_observation, fleet.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.metadata = {**self._render_metadata, "autoreset_mode": mode}
        self.render_mode = settings.render_mode
        self._same_step, self._allocates = mode == AutoresetMode.SAME_STEP, settings.action == "wrench"
        # As plain numbers, which numpy copies many times faster than it does records.
        self._bodies = [
            (own.view(np.float64), rows[:, None].view(np.float64))
            for own, rows in ((self._arena.ship.body, fleet.bodies), (self._arena.target_body, fleet.targets))
        ]

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin an episode in every environment. `options={"start": {...}}` calls `configure` first."""
        fleet = self.fleet
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f"There must be one seed, or {self.num_envs}, not {len(seed)}")
            first, seeds = None, [checked_seed(one) for one in seed]
        else:
            first = checked_seed(seed)
            seeds = [] if first is None else list(range(first, first + self.num_envs))
        self._take_options(options)
        super().reset(seed=first)
        fleet.seed(seeds, self.np_random)
        observations = np.empty((self.num_envs, fleet.observation_size), SINGLE)
        fleet.due[:] = True
        fleet.restart(observations)
        return self._seen(observations), {}

    def step(self, actions: Any) -> tuple[Any, Array, Rows, Rows, dict[str, Any]]:
        """Fly one action in each. A wrong shape or a NaN is an error that changes nothing."""
        fleet, count = self.fleet, self.num_envs
        actions = fleet.checked(actions, (count, fleet.action_size))
        observations = np.empty((count, fleet.observation_size), SINGLE)
        results, outcomes = np.zeros((3, count)), np.zeros(count, np.int8)
        outputs = observations, results, outcomes, fleet.due

        def fly(thread: int, first: int, last: int) -> Singles:
            commands = fleet.throttles_for(actions, thread, first, last) if self._allocates else actions
            fleet.call(advance, *fleet.shapes, commands, *outputs, first, last)
            fleet.restart_share(observations, first, last)
            return commands

        commands = fleet.pool.run(fly)[0]
        for n in (outcomes == NEAR).nonzero()[0].tolist():
            while outcomes[n] == NEAR:
                self._hand_to_engine(n)
                fleet.call(advance, *fleet.shapes, commands, *outputs, n, n + 1)
        if self._has_own_rules:
            apply_own_rules(fleet, results[REWARD], outcomes)
        fleet.finish_restart(observations)

        ended, truncated = outcomes != FLYING, outcomes == TIME_LIMIT
        which = ended.nonzero()[0]
        info: dict[str, Any] = {"impulse": results[IMPULSE], "cost": results[COST]}
        info["_impulse"], info["_cost"] = np.ones((2, count), bool)
        info |= {"is_success": outcomes == SUCCEEDED, "_is_success": ended.copy()}
        info |= {"failure": _REASONS.take(outcomes), "_failure": ended.copy()}
        fleet.due[:] = ended
        if self._same_step and len(which):
            finals = np.full(count, None, dtype=object)
            for n in which.tolist():
                finals[n] = self._seen_one(observations[n].copy(), n)
            final_info = {key: ended.copy() if key[0] == "_" else value.copy() for key, value in info.items()}
            info |= {
                "final_obs": finals,
                "_final_obs": ended.copy(),
                "final_info": final_info,
                "_final_info": ended.copy(),
            }
            fleet.restart(observations)
        return self._seen(observations), results[REWARD], ended ^ truncated, truncated, info

    def expert_action(self) -> Rows:
        """What the autopilot would do now in each environment, from the true state."""
        return self.fleet.expert_actions()

    def render(self) -> tuple[Picture, ...] | None:
        """A 480 x 640 picture of each environment, if `render_mode` is "rgb_array"."""
        return tuple(map(self._cameras.frame, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_arena"):
            self._arena.world.close()

    def _hand_to_engine(self, n: int) -> None:
        """Have the arena's world fly the control step that environment `n` has begun."""
        fleet, arena = self.fleet, self._arena
        episode, head = fleet.episodes[n : n + 1], fleet.heads[n : n + 1]
        for own, stored in self._bodies:
            own[:] = stored[n]
        arena.take_up(episode, head, episode["steps"].item() - 1)
        arena.finish_step(episode["left"].item())
        arena.judge(episode, head)
        for own, stored in self._bodies:
            stored[n] = own

    def _seen(self, observations: Singles) -> Any:
        if not self._pixels:
            return observations
        return {"state": observations, "pixels": np.stack([*map(self._cameras.pixels, range(self.num_envs))])}

    def _seen_one(self, observation: Singles, n: int) -> Any:
        return {"state": observation, "pixels": self._cameras.pixels(n)} if self._pixels else observation
