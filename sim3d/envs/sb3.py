"""The vector environments as Stable-Baselines3 wants them."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from sim3d.envs.vector import ShipVectorEnv
from sim3d.errors import InputError

Indices = int | Sequence[int] | None


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """`SB3VecEnv("sim3d/Dock-v0", 256, action="wrench")` takes the keywords of `gymnasium.make_vec`.

    `env` is the batch itself. A method or attribute that is asked for by index is the whole batch's.
    """

    def __init__(self, env_id: str, num_envs: int, **keywords: Any) -> None:
        env = gymnasium.make_vec(env_id, num_envs, **{**keywords, "autoreset_mode": AutoresetMode.SAME_STEP})
        if not isinstance(env, ShipVectorEnv):
            raise InputError(f"{env_id} did not give one of sim3d's own vector environments")
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        observations, _ = self.env.reset(seed=self._seeds, options=self._options[0] or None)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{"cost": cost} for cost in info["cost"].tolist()]
        ended = terminated | truncated
        for n in np.flatnonzero(ended).tolist():
            infos[n] |= {key: info[key].item(n) for key in ("is_success", "failure", "impulse")}
            infos[n] |= {
                "terminal_observation": info["final_obs"][n],
                "TimeLimit.truncated": truncated.item(n),
            }
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[Any]:
        return self.env.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return self._for_each(getattr(self.env, attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **keywords: Any) -> list[Any]:
        return self._for_each(getattr(self.env, method_name)(*args, **keywords), indices)

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return self._for_each(False, indices)

    def _for_each(self, value: Any, indices: Indices) -> list[Any]:
        return [value for _ in self._get_indices(indices)]
