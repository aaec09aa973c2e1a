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


def test_the_sb3_adapter_logs_returns_and_heeds_indices():
    pytest.importorskip("stable_baselines3")
    from stable_baselines3 import PPO

    from sim3d.envs.sb3 import SB3VecEnv

    envs = SB3VecEnv("sim3d/Detumble-v0", 3, time_limit=1, action_repeat=5, reward=lambda state: state.time)
    assert envs.metadata["render_fps"] == 2
    model = PPO("MlpPolicy", envs, n_steps=4, batch_size=12, n_epochs=1).learn(12)
    assert [(episode["r"], episode["l"]) for episode in model.ep_info_buffer] == [(1.5, 2)] * 6
    np.testing.assert_array_equal(envs.env_method("expert_action", indices=2), envs.env.expert_action()[2:])
    np.testing.assert_array_equal(envs.get_attr("state", 1)[0].rate, envs.env.state.rate[1])
    with pytest.raises(sim3d.Sim3dError, match="whole batch"):
        envs.env_method("configure", rate_deg=1, indices=[0])
    with pytest.raises(sim3d.Sim3dError, match="no effect"):
        envs.set_attr("time_limit", 5)
    assert envs.env.settings.start.rate_deg == (2, 10)
    envs.close()


def test_pettingzoos_state_is_the_truth_about_both_ships(parallel_env):
    keywords = {"start": {"stuck_off": 2}, "target_start": {"stuck_off": 1}}
    noisy = parallel_env(noise={"position": 1}, **keywords)
    clean = parallel_env(observe_health=True, **keywords)
    noisy.reset(seed=0)
    seen, _ = clean.reset(seed=0)
    assert noisy.state() in noisy.state_space
    np.testing.assert_array_equal(noisy.state(), np.concatenate([seen["ship"], seen["target"][22:]]))
    np.testing.assert_array_equal(noisy.state(), clean.state())
    noisy.close()
    clean.close()


def test_the_demo_learns_to_detumble():
    pytest.importorskip("stable_baselines3")
    demo = runpy.run_path(str(Path(__file__).parents[2] / "demos" / "train_ppo.py"))
    model = demo["train"]("Detumble", 80_000, 0, lambda _: None)
    assert demo["success_rate"]("Detumble", demo["policy_of"](model), 100, 1000) >= 0.95
