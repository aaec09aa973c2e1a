"""Many environments in one compiled loop, which hands each pair of ships that might touch to pybullet."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from pydantic import Field

from sim3d.compiled import Array, Rows
from sim3d.envs.beginning import finish_starts, restart
from sim3d.envs.common import Common, checked_seed
from sim3d.envs.infos import Objects
from sim3d.envs.observer import Picture, picked
from sim3d.envs.own_rules import apply_own_rules, show_starts
from sim3d.envs.rows import FLYING, PENDING, REWARD, TIME_LIMIT
from sim3d.envs.settings import settings_for
from sim3d.envs.spaces import Singles
from sim3d.envs.state import State
from sim3d.envs.stepping import advance
from sim3d.envs.task import Task
from sim3d.envs.threads import MAX_THREADS
from sim3d.errors import InputError, Named, UnknownNameError
from sim3d.model.files import shown, validated
from sim3d.model.spec import Spec

MAX_ENVIRONMENTS = 2**20

OF_EACH = "expert_action", "render", "state"
"""The names for which `call` gives each environment its own answer."""
_OF_ALL = "configure", "settings", "observation_names", "critic_names", "metadata", "render_mode", "spec"
_SPACES = "observation_space", "action_space"
_MODES = Named("autoreset_mode", {mode.value: mode for mode in AutoresetMode})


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
        task: Task | str = "dock",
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
        self._starts_in_python = fleet.scorer.has_start or bool(settings.place)
        self.num_envs, self.state = batch.num_envs, State(fleet, slice(None))
        self.single_observation_space, self.single_action_space = self._observer.space, fleet.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.metadata = {**self._render_metadata, "autoreset_mode": mode}
        self.render_mode = settings.render_mode
        self._same_step, self._allocates = mode == AutoresetMode.SAME_STEP, settings.action == "wrench"
        self._waits_for_reset = mode == AutoresetMode.DISABLED
        # As plain numbers, which numpy copies many times faster than it does records.
        self._bodies = [
            (own.view(np.float64), rows[:, None].view(np.float64))
            for own, rows in ((self._arena.ship.body, fleet.bodies), (self._arena.target_body, fleet.targets))
        ]

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin an episode in every environment, or in those that the option "reset_mask" marks.

        `options={"start": {...}}` calls `configure` first.
        """
        fleet = self.fleet
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f"There must be one seed, or {self.num_envs}, not {len(seed)}")
            first, seeds = None, [checked_seed(one) for one in seed]
        else:
            first = checked_seed(seed)
            seeds = [] if first is None else list(range(first, first + self.num_envs))
        chosen = self._chosen(options)
        self._take_options(options, "reset_mask")
        super().reset(seed=first)
        fleet.seed([one if chosen[n] else None for n, one in enumerate(seeds)], self.np_random)
        observations, results, outcomes = fleet.new_outputs()
        if not chosen.all():
            observations = fleet.last_observations()
        waiting = fleet.due & ~chosen
        fleet.due[:] = chosen
        restart(fleet, observations)
        fleet.due[:] = waiting
        show_starts(fleet, chosen)
        return self._observer.batch(observations), self._infos.batch(
            results, outcomes, np.zeros_like(chosen), chosen
        )

    def step(self, actions: Any) -> tuple[Any, Array, Rows, Rows, dict[str, Any]]:
        """Fly one action in each. A wrong shape or a NaN is an error that changes nothing."""
        fleet, count = self.fleet, self.num_envs
        actions = fleet.checked(actions, (count, fleet.action_size))
        if self._waits_for_reset and fleet.due.any():
            raise InputError(
                f"The episode of environment {fleet.due.argmax()} is over, and autoreset is disabled. "
                'Call reset(options={"reset_mask": terminated | truncated}) before the next step()'
            )
        observations, results, outcomes = self._fly(actions)
        if self._has_own_rules:
            apply_own_rules(fleet, results[REWARD], outcomes)

        ended, truncated = outcomes != FLYING, outcomes == TIME_LIMIT
        info = self._infos.batch(results, outcomes, ended)
        fleet.due[:] = ended
        if self._same_step and ended.any():
            finals, seen = np.full(count, None, dtype=object), self._observer.batch(observations, ended)
            for k, n in enumerate(ended.nonzero()[0].tolist()):
                finals[n] = picked(seen, k)
            final_info = {key: ended.copy() if key[0] == "_" else value.copy() for key, value in info.items()}
            info |= {
                "final_obs": finals.view(Objects),
                "_final_obs": ended.copy(),
                "final_info": final_info,
                "_final_info": ended.copy(),
            }
            restart(fleet, observations)
            show_starts(fleet, ended)
        return self._observer.batch(observations), results[REWARD], ended ^ truncated, truncated, info

    def _fly(self, actions: Singles) -> tuple[Singles, Array, Rows]:
        """Fly each action, or begin the episode that is due in its place, and score them all."""
        fleet, starting = self.fleet, self.fleet.due.nonzero()[0]
        outputs = _, _, outcomes = fleet.new_outputs()
        if len(starting):
            fleet.scorer.memory.forget(starting)
        # If nothing needs Python in between, each thread scores its share while that is in its cache.
        in_one_go = fleet.scorer.is_compiled and not (len(starting) and self._starts_in_python)

        def fly(thread: int, first: int, last: int) -> Singles:
            commands = fleet.throttles_for(actions, thread, first, last) if self._allocates else actions
            fleet.call(advance, commands, outcomes, first, last)
            if len(starting):
                fleet.draw_starts(first, last)
            if in_one_go:
                fleet.score_share(*outputs, first, last)
            return commands

        commands = fleet.pool.run(fly)[0]
        for n in (outcomes == PENDING).nonzero()[0].tolist():
            while outcomes[n] == PENDING:
                self._hand_to_engine(n)
                fleet.call(advance, commands, outcomes, n, n + 1)
            if in_one_go:
                fleet.score_share(*outputs, n, n + 1)
        if not in_one_go:
            finish_starts(fleet, starting)
            fleet.score(*outputs)
        return outputs

    def expert_action(self) -> Rows:
        """What the autopilot would do now in each environment, from the true state."""
        return self._advisor.actions()

    def render(self) -> tuple[Picture, ...] | None:
        """A 480 x 640 picture of each environment, if `render_mode` is "rgb_array"."""
        return tuple(map(self._observer.frame, range(self.num_envs))) if self.render_mode else None

    def call(self, name: str, *args: Any, **keywords: Any) -> tuple[Any, ...]:
        """A method's result, or an attribute, for each environment. `configure` acts once, on them all."""
        if name not in (known := (*OF_EACH, *_OF_ALL, *_SPACES)):
            raise UnknownNameError("attribute of a batch's environments", name, known)
        if name == "state":
            return tuple(State(self.fleet, n) for n in range(self.num_envs))
        found = getattr(self, f"single_{name}" if name in _SPACES else name)
        answer = found(*args, **keywords) if callable(found) else found
        return tuple(answer) if name in OF_EACH and answer is not None else (answer,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call`, as in Gymnasium's own vector environments."""
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """Always an error, since the compiled loop reads no attributes."""
        raise InputError(
            f"Setting {name!r} would have no effect on a batch. Change its starts and weights with "
            "configure(), and give any other setting as a keyword when you make it"
        )

    def close_extras(self, **_: Any) -> None:
        self._close()

    def _chosen(self, options: object) -> Rows:
        """Which environments `reset` is to restart."""
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            return np.ones(self.num_envs, bool)
        mask = options["reset_mask"]
        if not isinstance(mask, np.ndarray) or (mask.dtype, mask.shape) != (bool, (self.num_envs,)):
            raise InputError(
                f"reset_mask must be a numpy array of {self.num_envs} booleans, not {shown(mask)}"
            )
        if not (self.fleet.started or mask.all()):
            raise InputError("The first reset() must be of every environment, so leave out reset_mask")
        return mask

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
