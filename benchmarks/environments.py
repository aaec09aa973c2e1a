"""Times the environments beside MuJoCo's `rollout` and Basilisk, and measures their memory.

    python benchmarks/environments.py [speed] [threads] [memory]
"""
