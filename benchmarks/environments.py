"""The learning environments beside their peers: python -m benchmarks.environments [PART ...].

The parts are speed, memory, scores, and curves, which draws docs/curves/*.csv.
"""

import collections
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import gymnasium
import numpy as np

from benchmarks.timing import Job, Row, rates, versus
from sim3d.envs.registration import TASK_NAMES
from sim3d.envs.rows import ACTIONS

COUNT = 4096
WHOLE_EPISODES = 650
"""Steps in which the expert ends every default docking. A shorter job would skip the contacts."""


def batch_job(
    task: str, expert: bool, count: int = COUNT, threads: int = 1, steps: int = WHOLE_EPISODES
) -> Job:
    """Rewards, resets and contacts are included. Drawing the random actions is not, as for the peers."""
    envs = gymnasium.make_vec(f"sim3d/{task}-v0", count, threads=threads)
    envs.reset(seed=0)
    envs.step(envs.unwrapped.expert_action())  # Loads the compiled code.
    # Each environment takes other rows of the pool at each step, so none has a steady push.
    rng = np.random.default_rng(0)
    pool = rng.random((4 * count, *envs.single_action_space.shape), dtype=np.float32)

    def job() -> int:
        for first in rng.integers(3 * count, size=steps).tolist():
            envs.step(envs.unwrapped.expert_action() if expert else pool[first : first + count])
        return steps * count

    return job


def single_job(steps: int = 5000) -> Job:
    env = gymnasium.make("sim3d/Dock-v0")
    env.reset(seed=0)
    actions = list(np.random.default_rng(0).random((steps, *env.action_space.shape), dtype=np.float32))

    def job() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return job


def speed() -> Iterator[Row]:
    from benchmarks import peers

    ship = peers.job_ship()
    rollout = peers.mujoco_rollout(ship, steps=400)
    for task, targets, rounds in (("Dock", (10, 2), 3), ("Capture", (None, None), 1)):
        theirs, random, expert = rates(rollout, batch_job(task, False), batch_job(task, True), rounds=rounds)
        yield versus(f"`{task}-v0` x {COUNT}, random actions", random, "MuJoCo rollout", theirs, targets[0])
        yield versus(
            f"`{task}-v0` x {COUNT}, flown by the expert", expert, "MuJoCo rollout", theirs, targets[1]
        )
    jobs = (batch_job("Dock", False, threads=threads, steps=300) for threads in (1, 2))
    one, two = rates(*jobs, rounds=4, clock=time.perf_counter)
    yield versus(f"`Dock-v0` x {COUNT}, random actions, two threads", two, "one thread", one, 1.7)
    ours, theirs = rates(single_job(), peers.basilisk(ship))
    yield versus("One `Dock-v0` through `gymnasium.make`", ours, "Basilisk", theirs, 3)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def _growth() -> None:
    """Print the growth over 1e7 steps, and over 1e4 resets, and then the peak with 65,536 environments."""
    batch, env = batch_job("Dock", False, steps=1250), gymnasium.make("sim3d/Dock-v0")
    batch()
    env.reset(seed=0)
    warm = _peak_megabytes()
    batch(), batch()
    stepped = _peak_megabytes()
    for _ in range(10_000):
        env.reset()
        env.step(env.action_space.sample())
    print(stepped - warm, _peak_megabytes() - stepped)


def _large() -> None:
    batch_job("Dock", True, 65_536, steps=3)()
    print(_peak_megabytes())


def _apart(part: str) -> list[float]:
    """Peak memory is that of a whole process, so each measurement has its own."""
    output = subprocess.run(
        [sys.executable, "-m", "benchmarks.environments", part], capture_output=True, text=True, check=True
    ).stdout
    return [float(word) for word in output.split()]


def memory() -> Iterator[Row]:
    (steps, resets), (peak,) = _apart("_growth"), _apart("_large")
    grown = f"+{steps:.0f} MB over 1e7 steps, +{resets:.0f} MB over 1e4 resets"
    yield Row("Memory of `Dock-v0`", grown, "flat", steps + resets < 10)
    yield Row("65,536 `Dock-v0` environments, whole process", f"{peak:.0f} MB", "1 GB", peak <= 1000)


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


def rows() -> Iterator[Row]:
    yield from speed()
    yield from memory()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, scores, curves, _growth, _large)}
    for name in sys.argv[1:] or ["speed", "memory"]:
        for row in parts[name]() or ():
            print(row, flush=True)
