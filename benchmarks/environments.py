"""The learning environments beside their peers."""

import subprocess
import sys
import time
from collections.abc import Iterator

import gymnasium
import numpy as np

from benchmarks.timing import Job, Row, megabytes, rates, versus
from sim3d.envs import cost, observation
from sim3d.envs.tasks import DockTask

COUNT = 4096
WHOLE_EPISODES = 650
"""Steps in which the expert ends every default docking. A shorter job would skip the contacts."""
DRAWN = {
    "mass_scatter": 0.1,
    "center_of_mass": 0.05,
    "inertia_scatter": 0.2,
    "thrust_scatter": 0.05,
    "alignment_scatter_deg": 1,
    "action_delay": (0, 0.3),
    "force": 5,
    "torque": 5,
    "stuck_off": (0, 1),
}


def off_axis(state) -> np.ndarray:
    x, y, z = state.port_position.T
    return np.arctan2(np.hypot(y, z), x + 0.5)


class ConeDock(DockTask):
    """A user's task, in numpy."""

    @observation(scale=0.25)
    def cone_angle(self, state):
        return off_axis(state)

    @cost
    def outside_cone(self, state):
        return state.seconds * (off_axis(state) > 0.25)


def batch_job(
    name: str, expert: bool, count: int = COUNT, threads: int = 1, steps: int = WHOLE_EPISODES, **keywords
) -> Job:
    """Rewards, resets and contacts are included. Drawing the random actions is not, as for the peers."""
    envs = gymnasium.make_vec(f"sim3d/{name}-v0", count, threads=threads, **keywords)
    envs.reset(seed=0)
    # Each environment takes other rows of the pool at each step, so none has a steady push.
    rng, space = np.random.default_rng(0), envs.single_action_space
    pool = rng.uniform(space.low, space.high, (4 * count, *space.shape)).astype(np.float32)
    envs.step(envs.unwrapped.expert_action() if expert else pool[:count])  # Loads the compiled code.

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
    for task, targets, rounds in (("Dock", (12, 3), 3), ("Capture", (None, 0.5), 1)):
        theirs, random, expert = rates(rollout, batch_job(task, False), batch_job(task, True), rounds=rounds)
        yield versus(f"`{task}-v0` x {COUNT}, random actions", random, "MuJoCo rollout", theirs, targets[0])
        yield versus(
            f"`{task}-v0` x {COUNT}, flown by the expert", expert, "MuJoCo rollout", theirs, targets[1]
        )
    others = {
        "`Dock-v0`, random `wrench` actions": (batch_job("Dock", False, steps=200, action="wrench"), 3),
        "`Rendezvous-v0`, random actions": (batch_job("Rendezvous", False, steps=300), 4),
        "`DockHard-v0`, random actions": (batch_job("DockHard", False, steps=300), 4),
        "A user's docking task in numpy, random actions": (batch_job("Task", False, task=ConeDock()), 4),
        "`Inspect-v0`, which is wholly in numpy": (batch_job("Inspect", False, steps=100), None),
    }
    theirs, *speeds = rates(rollout, *(job for job, _ in others.values()), rounds=3)
    for (label, (_, target)), ours in zip(others.items(), speeds, strict=True):
        yield versus(f"{label}, x {COUNT}", ours, "MuJoCo rollout", theirs, target)
    flaws = {}, {"start": DRAWN}, {"start": DRAWN, "navigation": "typical"}
    plain, drawn, sensed = rates(*(batch_job("Dock", False, steps=400, **each) for each in flaws), rounds=4)
    yield versus("`Dock-v0` with every flaw of the ship drawn", drawn, "the plain task", plain, 0.7)
    yield versus("The same, on typical sensors and with hidden faults", sensed, "the plain task", plain, 0.7)
    jobs = (batch_job("Dock", False, threads=threads, steps=300) for threads in (1, 2))
    one, two = rates(*jobs, rounds=4, clock=time.perf_counter)
    yield versus(f"`Dock-v0` x {COUNT}, random actions, two threads", two, "one thread", one, 1.7)
    ours, theirs = rates(single_job(), peers.basilisk(ship))
    yield versus("One `Dock-v0` through `gymnasium.make`", ours, "Basilisk", theirs, 3)


def _growth() -> None:
    """Print the growth over 1e7 steps, and over 1e4 resets, and then the peak with 65,536 environments."""
    batch, env = batch_job("Dock", False, steps=1250), gymnasium.make("sim3d/Dock-v0")
    batch()
    env.reset(seed=0)
    warm = megabytes()
    batch(), batch()
    stepped = megabytes()
    for _ in range(10_000):
        env.reset()
        env.step(env.action_space.sample())
    print(stepped - warm, megabytes() - stepped)


def _large() -> None:
    batch_job("Dock", True, 65_536, steps=3)()
    print(megabytes(peak=True))


def _apart(part: str) -> list[float]:
    """Peak memory is that of a whole process, so each measurement has its own."""
    output = subprocess.check_output([sys.executable, "-c", f"import {__name__} as b; b.{part}()"], text=True)
    return [float(word) for word in output.split()]


def memory() -> Iterator[Row]:
    (steps, resets), (peak,) = _apart("_growth"), _apart("_large")
    grown = f"{steps:+.0f} MB over 1e7 steps, {resets:+.0f} MB over 1e4 resets"
    yield Row("Memory of `Dock-v0`", grown, "flat", steps + resets < 10)
    yield Row("65,536 `Dock-v0` environments, whole process", f"{peak:.0f} MB", "1 GB", peak <= 1000)


def rows() -> Iterator[Row]:
    yield from speed()
    yield from memory()
