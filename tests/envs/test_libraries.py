"""PettingZoo and Stable-Baselines3."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import sim3d


@pytest.fixture
def parallel_env():
    pytest.importorskip("pettingzoo")
    from sim3d.envs.parallel import parallel_env

    return parallel_env


@pytest.mark.parametrize("task", ["dock", "capture"])
@pytest.mark.parametrize("action", ["throttle", "binary", "on_time", "wrench"])
def test_pettingzoo_finds_no_fault_and_the_experts_dock(parallel_env, task, action):
    from pettingzoo.test import parallel_api_test

    env = parallel_env(task, action=action, observe_health=True, start={"target_rate_deg": (0.1, 0.2)})
    parallel_api_test(env, num_cycles=100)
    env.reset(seed=0)
    while env.agents:
        observations, *_, infos = env.step(env.expert_action())
        assert all(observations[agent] in env.observation_space(agent) for agent in observations)
    assert infos["ship"]["is_success"]
    assert infos["target"]["impulse"] > 0
    env.close()


def test_both_ships_fly_and_a_bad_action_moves_neither(parallel_env):
    env = parallel_env(action="wrench", observe_health=True, target_start={"stuck_off": 1})
    observations, _ = env.reset(seed=0)
    assert (observations["target"][22:] == 0).sum() == 1
    before = pickle.dumps(env.save_state())
    for bad in ({"ship": np.ones(6)}, {"ship": np.full(6, np.nan), "target": np.ones(6)}):
        with pytest.raises(sim3d.Sim3dError):
            env.step(bad)
    assert pickle.dumps(env.save_state()) == before

    twin, actions = pickle.loads(pickle.dumps(env)), {"ship": np.zeros(6), "target": np.eye(6)[1]}
    assert data_equivalence(env.step(actions), twin.step(actions))
    assert env.ship_env.target.velocity[1] > 0
    env.close()
    twin.close()


def test_the_sb3_adapter_reports_endings_as_sb3_expects(make):
    pytest.importorskip("stable_baselines3")
    from sim3d.envs.sb3 import SB3VecEnv

    adapter, single = SB3VecEnv("sim3d/Detumble-v0", 2, time_limit=0.1), make("Detumble", time_limit=0.1)
    adapter.seed(3)
    np.testing.assert_array_equal(adapter.reset()[1], single.reset(seed=4)[0])
    observations, _, dones, infos = adapter.step(np.zeros((2, 24)))
    assert dones.all()
    assert (infos[1]["TimeLimit.truncated"], infos[1]["is_success"]) == (True, False)
    np.testing.assert_allclose(infos[1]["terminal_observation"], single.step(np.zeros(24))[0], atol=1e-6)
    np.testing.assert_array_equal(observations[1], single.reset()[0])
    adapter.env_method("configure", rate_deg=1)
    assert adapter.get_attr("settings")[1].start.rate_deg == (0, 1)
    adapter.close()


def test_the_demo_learns_to_detumble():
    pytest.importorskip("stable_baselines3")
    demo = runpy.run_path(str(Path(__file__).parents[2] / "demos" / "train_ppo.py"))
    model = demo["train"]("Detumble", 80_000, 0, lambda _: None)
    assert demo["success_rate"]("Detumble", demo["policy_of"](model), 100, 1000) >= 0.95
