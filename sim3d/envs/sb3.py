"""The vector environments as Stable-Baselines3 wants them."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from sim3d.envs.vector import OF_EACH, ShipVectorEnv
from sim3d.errors import InputError

Indices = int | Sequence[int] | None


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """`SB3VecEnv("sim3d/Dock-v0", 256, action="wrench")` takes the keywords of `gymnasium.make_vec`.

    `env` is the batch itself. Each episode's return and length are reported, as by a `Monitor`.
    """

    def __init__(self, env_id: str, num_envs: int, **keywords: Any) -> None:
        env = gymnasium.make_vec(env_id, num_envs, **{**keywords, "autoreset_mode": AutoresetMode.SAME_STEP})
        if not isinstance(env, ShipVectorEnv):
            raise InputError(f"{env_id} did not give one of sim3d's own vector environments")
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata["render_fps"] = env.metadata["render_fps"]
        self._returns, self._lengths = np.zeros(env.num_envs), np.zeros(env.num_envs, int)
        self._made_at = time.monotonic()

    def reset(self) -> Any:
        if any(options != self._options[0] for options in self._options):
            raise InputError("A batch's environments share their options, so give set_options one dictionary")
        observations, _ = self.env.reset(seed=self._seeds, options=self._options[0] or None)
        self._returns[:] = self._lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        keys = [key for key in info if key.startswith("cost")]
        costs = zip(*(info[key].tolist() for key in keys), strict=True)
        infos: list[dict[str, Any]] = [dict(zip(keys, each, strict=True)) for each in costs]
        ended = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        seconds = time.monotonic() - self._made_at
        for n in np.flatnonzero(ended).tolist():
            infos[n] |= {key: info[key].item(n) for key in ("is_success", "failure", "impulse")}
            infos[n] |= {
                "terminal_observation": info["final_obs"][n],
                "TimeLimit.truncated": truncated.item(n),
                "episode": {"r": self._returns.item(n), "l": self._lengths.item(n), "t": seconds},
            }
            self._returns[n] = self._lengths[n] = 0
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[Any]:
        return self.env.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        if attr_name == "state":
            return self._picked(self.env.call(attr_name), indices)
        return self._for_each(getattr(self.env, attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self.env.set_attr(attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **keywords: Any) -> list[Any]:
        if method_name in OF_EACH:
            return self._picked(self.env.call(method_name, *args, **keywords), indices)
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError(f"{method_name} acts on the whole batch, so leave out indices")
        return self._for_each(getattr(self.env, method_name)(*args, **keywords), indices)

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return self._for_each(wrapper_class is Monitor, indices)

    def _picked(self, values: Sequence[Any], indices: Indices) -> list[Any]:
        return [values[n] for n in self._get_indices(indices)]

    def _for_each(self, value: Any, indices: Indices) -> list[Any]:
        return [value for _ in self._get_indices(indices)]
