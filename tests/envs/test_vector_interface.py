"""What Gymnasium's own vector environments offer, and its wrappers expect."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from sim3d import Sim3dError

NOISY = {"noise": {"position": 0.1, "rate_deg": 0.1}, "time_limit": 0.3}


@pytest.mark.parametrize("mode", ["Disabled", "NextStep"])
def test_a_reset_mask_acts_as_in_gymnasiums_own_vector(make, mode):
    ours = make("Dock", 3, autoreset_mode=mode, **NOISY)
    theirs = make("Dock", 3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **NOISY)
    runs = []
    for envs in (ours, theirs):
        seen = [envs.reset(seed=0)[0]]
        for step in range(9):
            observations, _, terminated, truncated, _ = envs.step(np.full((3, 24), 0.1))
            mask = (terminated | truncated) & (mode == "Disabled") | (np.arange(3) == step)
            seen.append(observations)
            if mask.any():
                seen.append(envs.reset(seed=7 if step == 1 else None, options={"reset_mask": mask})[0])
        runs.append(seen)
    np.testing.assert_allclose(*runs, atol=1e-6)


def test_a_missing_or_bad_reset_is_refused(make):
    envs = make("Detumble", 2, autoreset_mode="Disabled", time_limit=0.1)
    with pytest.raises(Sim3dError, match="first reset"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset()
    for mask in ([True, False], np.array([0, 1]), np.ones(3, bool)):
        with pytest.raises(Sim3dError, match="2 booleans"):
            envs.reset(options={"reset_mask": mask})
    envs.step(np.zeros((2, 24)))
    envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(Sim3dError, match="environment 1 is over"):
        envs.step(np.zeros((2, 24)))


def test_call_answers_as_in_gymnasiums_own_vector(make):
    answers = []
    for envs in (make("Dock", 2), make("Dock", 2, vectorization_mode="sync")):
        envs.call("configure", distance=20)
        envs.reset(seed=0)
        distances = [state.distance for state in envs.get_attr("state")]
        answers.append((envs.call("expert_action"), envs.call("render"), np.array(distances)))
        assert envs.get_attr("action_space") == (envs.single_action_space,) * 2
    assert data_equivalence(*answers)
    with pytest.raises(Sim3dError, match="expert_action"):
        make("Dock", 2).call("step", np.zeros(24))
    with pytest.raises(Sim3dError, match="no effect"):
        make("Dock", 2).set_attr("time_limit", 5)


@pytest.mark.parametrize("count", [None, 2])
def test_reset_and_step_give_the_same_kind_of_info(make, count):
    env = make("Dock", count)
    infos = env.reset(seed=0)[1], env.step(env.action_space.sample())[4]
    first, second = ({key: (type(x), np.asarray(x).dtype) for key, x in info.items()} for info in infos)
    assert first == second


def test_numpy_to_torch_keeps_the_reason_of_failure(make):
    torch = pytest.importorskip("torch")
    pytest.importorskip("array_api_compat")
    from gymnasium.wrappers import NumpyToTorch, vector

    env = NumpyToTorch(make("Dock", time_limit=0.1))
    env.reset(seed=0)
    observation, *_, info = env.step(torch.zeros(24))
    assert info["failure"] == "time_limit"
    envs = vector.NumpyToTorch(make("Dock", 2, time_limit=0.1, autoreset_mode="SameStep"))
    envs.reset(seed=0)
    info = envs.step(torch.zeros(2, 24))[4]
    assert (info["final_info"]["failure"] == "time_limit").sum() == 2
    assert type(info["failure"] == "") is np.ndarray
    assert torch.allclose(info["final_obs"][0], observation, atol=1e-6)
