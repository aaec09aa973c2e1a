"""Reinforcement-learning environments. `import sim3d` registers them, and docs/learning.md is their manual.

`sim3d.envs.parallel` is for PettingZoo, `sim3d.envs.sb3` for Stable-Baselines3, and `sim3d.envs.state` for
rewards and tasks of your own.
"""
