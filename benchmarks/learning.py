"""How the expert and random actions score in each task: python -m benchmarks.learning."""

import collections
from collections.abc import Callable, Iterator

import gymnasium
import numpy as np

from benchmarks.timing import Row
from sim3d.envs.registration import TASK_NAMES
from sim3d.envs.rows import ACTIONS

EPISODES = {"Inspect": 200, "Rendezvous": 60, "DockHard": 200}
"""For the tasks whose flights are long."""


def endings(envs: gymnasium.vector.VectorEnv, policy: Callable[[], np.ndarray]) -> collections.Counter[str]:
    """How each environment's first episode ends: "" or the reason that it failed."""
    envs.reset(seed=0)
    envs.action_space.seed(0)
    counts, flying = collections.Counter(), np.ones(envs.num_envs, bool)
    while flying.any():
        *_, terminated, truncated, info = envs.step(policy())
        counts.update(info["failure"][flying & (terminated | truncated)])
        flying &= ~(terminated | truncated)
    return counts


def agreement(task: str, episodes: int) -> float:
    """The share of episodes that end alike in both forms, under the same actions of an unsteady expert."""
    envs, env = gymnasium.make_vec(f"sim3d/{task}-v0", 1), gymnasium.make(f"sim3d/{task}-v0")
    rng, alike = np.random.default_rng(0), 0
    for seed in range(episodes):
        envs.reset(seed=seed), env.reset(seed=seed)
        batch = single = None
        while batch is None or single is None:
            action = env.unwrapped.expert_action() if single is None else envs.unwrapped.expert_action()[0]
            action += rng.random(action.shape) * (seed % 4) * 0.15
            if single is None and any((step := env.step(action))[2:4]):
                single = step[4]["failure"]
            if batch is None and any((step := envs.step(action[None]))[2:4]):
                batch = step[4]["failure"][0]
        alike += batch == single
    return alike / episodes


def scores() -> Iterator[Row]:
    for task in TASK_NAMES:
        for action in ACTIONS:
            episodes = EPISODES.get(task, 500)
            envs = gymnasium.make_vec(f"sim3d/{task}-v0", episodes, action=action, threads=1)
            policies = envs.unwrapped.expert_action, envs.action_space.sample
            expert, random = (endings(envs, policy)[""] / episodes for policy in policies)
            result = f"expert {expert:.1%}, random {random:.1%} of {episodes}"
            least = 0.95 if task in EPISODES else 0.99
            yield Row(f"`{task}-v0`, {action}", result, f"{least:.0%}, none", expert >= least and not random)
            envs.close()
    for task in ("Dock", "Capture"):
        share = agreement(task, 100)
        yield Row(f"`{task}-v0`, same outcome in both forms", f"{share:.0%}", "99%", share >= 0.99)


if __name__ == "__main__":
    for row in scores():
        print(row, flush=True)
