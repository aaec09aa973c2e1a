"""Reinforcement-learning environments. `import sim3d` registers them, and docs/learning.md is their manual.

The names here are for writing a task: see docs/tasks.md. `sim3d.envs.tasks` has the stock tasks,
`sim3d.envs.parallel` is for PettingZoo, and `sim3d.envs.sb3` for Stable-Baselines3.
"""

from sim3d.envs.task import Memory, Scene, Task
from sim3d.envs.terms import cost, each_step, ending, observation, potential, reward

__all__ = ["Memory", "Scene", "Task", "cost", "each_step", "ending", "observation", "potential", "reward"]
