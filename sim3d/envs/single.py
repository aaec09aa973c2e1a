"""One Gymnasium environment, flown wholly by a `World` on pybullet."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from sim3d.compiled import Rows
from sim3d.envs.beginning import restart
from sim3d.envs.common import Common, checked_seed
from sim3d.envs.episode_world import ChangeWatch
from sim3d.envs.fleet import Fleet
from sim3d.envs.loads import DrawnLoad
from sim3d.envs.measuring import measure_one
from sim3d.envs.observer import Picture
from sim3d.envs.own_rules import apply_own_rules, show_starts
from sim3d.envs.rows import FLYING, REWARD, TIME_LIMIT
from sim3d.envs.saving import check_state
from sim3d.envs.settings import settings_for
from sim3d.envs.spaces import SINGLE
from sim3d.envs.state import State
from sim3d.envs.stepping import command_one
from sim3d.envs.task import Task
from sim3d.errors import InputError


class ShipEnv(Common, gymnasium.Env[Any, Any]):
    """What `gymnasium.make("sim3d/Dock-v0")` and its kin return. docs/learning.md lists the keywords.

    `world`, `ship` and `target` are the simulation itself, and `state` is the truth behind the observation.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, task: Task | str = "dock", **keywords: Any) -> None:
        self._arguments = {"task": task, **keywords}
        settings = settings_for(task, keywords)
        self._build(settings)
        fleet, arena = self.fleet, self._arena
        self.world, self.ship, self.target = arena.world, arena.ship, arena.target
        self._watch = ChangeWatch(self.world, self.ship, self.target)
        self.state = State(fleet, 0)
        self.observation_space, self.action_space = self._observer.space, fleet.action_space
        self.metadata, self.render_mode = self._render_metadata, settings.render_mode

        self._action_shape, self._allocates = (fleet.action_size,), settings.action == "wrench"
        self._repeats, self._steps_left = settings.action_repeat, 0
        _, self._results, self._outcomes = fleet.new_outputs()
        self._observation_shape = 1, fleet.scorer.observation_size

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin an episode. `options={"start": {...}}` calls `configure` first."""
        seed, fleet = checked_seed(seed), self.fleet
        self._watch.check_layout()
        self._take_options(options)
        super().reset(seed=seed)
        fleet.seed([seed], self.np_random)
        observations = np.empty(self._observation_shape, SINGLE)
        fleet.due[0], self._steps_left = True, 0
        self._watch.undo()
        restart(fleet, observations)
        self._take_up()
        show_starts(fleet, ~fleet.due)
        return self._observer.one(observations), self._infos.one([0.0] * len(self._infos.numbers), FLYING)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Fly one action. One that is not finite, or is misshapen, is an error that changes nothing."""
        fleet = self.fleet
        command = fleet.checked(action, self._action_shape)
        if not self._steps_left:
            raise InputError("This episode is over. Call reset() before the next step()")
        if self._watch.has_moved():
            self._take_up_move()
        if self._allocates:
            command = fleet.throttles_for(command[None], 0, 0, 1)[0]
        for _ in range(self._repeats):
            fleet.call(command_one, command)
            self.world.step()
            self._steps_left -= 1
            if self._arena.judge(fleet.episodes, fleet.heads) or not self._steps_left:
                break
        self._watch.note()
        observations = np.empty(self._observation_shape, SINGLE)
        results, outcomes = self._results, self._outcomes
        fleet.call(measure_one)
        fleet.score(observations, results, outcomes)
        if self._has_own_rules:
            apply_own_rules(fleet, results[REWARD], outcomes)
        (reward, *numbers), outcome = results.ravel().tolist(), outcomes.item()
        if outcome != FLYING:
            self._steps_left = 0
        info, truncated = self._infos.one(numbers, outcome), outcome == TIME_LIMIT
        return self._observer.one(observations), reward, outcome != FLYING and not truncated, truncated, info

    def expert_action(self) -> Rows:
        """What the autopilot would do now, from the true state."""
        if self._steps_left and self._watch.has_moved():
            self._take_up_move()
        action: Rows = self._advisor.actions()[0]
        return action

    def save_state(self) -> dict[str, Any]:
        if self._steps_left and self._watch.has_moved():
            self._take_up_move()
        cargo = {name: dict(ship.cargo) for name, ship in self.world.ships.items()}
        return super().save_state() | {"cargo": cargo}

    def restore_state(self, saved: Mapping[str, Any]) -> None:
        self._watch.check_layout()
        check_state(self.fleet, saved)
        self._watch.unlatch()
        super().restore_state(saved)
        for name, ship in self.world.ships.items():
            ship.cargo.clear()
            ship.cargo.update(saved.get("cargo", {}).get(name, {}))
        self._take_up()

    def render(self) -> Picture | None:
        """A 480 x 640 picture, if `render_mode` is "rgb_array"."""
        return self._observer.frame(0) if self.render_mode else None

    def close(self) -> None:
        self._close()

    def _take_up(self) -> None:
        fleet = self.fleet
        episode = fleet.episodes[0]
        self._arena.take_up(fleet.episodes, fleet.heads, int(episode.steps))
        flying = fleet.started and episode.outcome == FLYING
        self._steps_left = int(fleet.setups["step_limit"][0] - episode.steps) if flying else 0
        add_load(fleet)
        for ship in self.world.ships.values():
            ship.refresh()
        self._watch.note()

    def _take_up_move(self) -> None:
        """Note that Python has moved a ship. That earns nothing, and before any action it is the start."""
        fleet = self.fleet
        is_start = not fleet.episodes["steps"].item()
        kept = [fleet.episodes, fleet.term_values, *([] if is_start else [fleet.memories])]
        kept += [] if fleet.sensors is None else [fleet.sensors, fleet.samples, fleet.seen]
        before = [rows.copy() for rows in kept]
        fleet.call(measure_one)
        fleet.score(*fleet.new_outputs())
        for rows, copy in zip(kept, before, strict=True):
            rows[:] = copy
        fleet.episodes["briefed"] = False
        self._watch.note()


def add_load(fleet: Fleet) -> None:
    """Have the world of a fleet's only ship apply what was drawn for its episode."""
    if fleet.episodes["is_loaded"].item():
        load = DrawnLoad(fleet.setups, fleet.episodes, fleet.bodies, fleet.references)
        fleet.ship.world.contact_manager.space.forces.add(load)
