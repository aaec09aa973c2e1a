"""How the learning tasks score: python -m benchmarks.learning [--curves].

`--curves` draws docs/curves/*.csv instead.
"""

import collections
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import gymnasium
import numpy as np

from benchmarks.timing import Row
from sim3d.envs.registration import TASK_NAMES
from sim3d.envs.rows import ACTIONS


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


def scores(episodes: int = 500) -> Iterator[Row]:
    for task in TASK_NAMES:
        for action in ACTIONS:
            envs = gymnasium.make_vec(f"sim3d/{task}-v0", episodes, action=action, threads=1)
            policies = envs.unwrapped.expert_action, envs.action_space.sample
            expert, random = (endings(envs, policy)[""] / episodes for policy in policies)
            result = f"expert {expert:.1%}, random {random:.1%}"
            yield Row(f"`{task}-v0`, {action}", result, "99%, under 1%", expert >= 0.99 and random < 0.01)
            envs.close()
    for task in ("Dock", "Capture"):
        share = agreement(task, 100)
        yield Row(f"`{task}-v0`, same outcome in both forms", f"{share:.0%}", "99%", share >= 0.99)


def curves() -> None:
    from matplotlib.figure import Figure

    folder = Path(__file__).parents[1] / "docs" / "curves"
    files = sorted(folder.glob("*.csv"))
    figure = Figure(figsize=(3.2 * len(files), 2.8), layout="constrained")
    for axes, file in zip(figure.subplots(1, len(files), sharey=True), files, strict=True):
        _, seconds, success = np.loadtxt(file, delimiter=",", skiprows=1).T
        axes.plot(seconds, 100 * success, marker="o", markersize=4, label="PPO")
        axes.axhline(100, color="gray", linestyle="--", zorder=0, label="Expert")
        axes.set(title=f"{file.stem.title()}-v0", xlabel="CPU seconds", xlim=0, ylim=(-5, 105))
    figure.axes[0].set_ylabel("Success (%)")
    figure.axes[-1].legend(loc="lower right")
    figure.savefig(folder / "ppo.png", dpi=100)


if __name__ == "__main__":
    if "--curves" in sys.argv:
        curves()
    else:
        for row in scores():
            print(row, flush=True)
