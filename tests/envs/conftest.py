import gymnasium
import numpy as np
import pytest

import sim3d  # noqa: F401  It registers the tasks.


@pytest.fixture
def make():
    """Builds a single environment or, given a count, a vector one. Closes them afterwards."""
    made = []

    def build(task, count=None, /, **keywords):
        name = f"sim3d/{task}-v0"
        env = (
            gymnasium.make(name, **keywords) if count is None else gymnasium.make_vec(name, count, **keywords)
        )
        made.append(env)
        return env

    yield build
    for env in made:
        env.close()


@pytest.fixture
def first_episodes():
    """Flies each of a batch's environments to its first end. Returns "" or the reason of failure for each."""

    def fly(envs, policy=None, seed=0):
        envs.reset(seed=seed)
        reasons, flying = np.full(envs.num_envs, "", object), np.ones(envs.num_envs, bool)
        while flying.any():
            *_, terminated, truncated, info = envs.step((policy or envs.expert_action)())
            ended = (terminated | truncated) & flying
            assert (info["is_success"][ended] == (info["failure"][ended] == "")).all()
            reasons[ended] = info["failure"][ended]
            flying &= ~ended
        return reasons

    return fly
