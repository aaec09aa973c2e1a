"""What must hold for every task and every kind of action."""

import pickle
import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from sim3d import Sim3dError

pytestmark = [
    pytest.mark.parametrize("task", ["Dock", "Capture", "Detumble", "Waypoint"]),
    pytest.mark.parametrize("action", ["throttle", "binary", "on_time", "wrench"]),
]

ROUGH = {
    "time_limit": 1.5,
    "observe_health": True,
    "noise": {"position": 0.01, "rate_deg": 0.01},
    "start": {"stuck_off": (0, 2), "damaged": 1, "mass_scatter": 0.1, "fault_time": (0, 1)},
}


def random_actions(env, count):
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(count)]


def test_gymnasium_finds_no_fault(make, task, action):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", message=".*symmetric and normalized")  # On-times are in seconds.
        check_env(make(task, action=action).unwrapped, skip_render_check=True, skip_close_check=True)


def test_threads_change_nothing(make, task, action):
    runs = []
    for threads in (1, 3):
        envs = make(task, 7, action=action, threads=threads, **ROUGH)
        run = [envs.reset(seed=5)]
        run += [(envs.step(a), envs.expert_action()) for a in random_actions(envs, 40)]
        runs.append(run)
    assert data_equivalence(*runs, exact=True)


@pytest.mark.parametrize("count", [None, 3])
def test_observations_are_in_their_space_and_never_change(make, task, action, count):
    env = make(task, count, action=action, **ROUGH)
    results = [env.reset(seed=1)]
    copies = pickle.loads(pickle.dumps(results))
    for one in random_actions(env, 15):
        results.append(env.step(one))
        copies.append(pickle.loads(pickle.dumps(results[-1])))
        assert env.unwrapped.expert_action() in env.action_space
    assert all(result[0] in env.observation_space for result in results)
    assert data_equivalence(results, copies, exact=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_autoreset_is_that_of_gymnasiums_own_vector_of_single_environments(make, task, action, mode):
    keywords = {"action": action, "action_repeat": 2, **ROUGH}
    ours = make(task, 2, autoreset_mode=mode, **keywords)
    theirs = make(task, 2, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **keywords)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    np.testing.assert_allclose(ours.reset(seed=3)[0], theirs.reset(seed=3)[0], atol=1e-6)
    ends = 0
    for one in random_actions(ours, 20):
        (*got, info), (*wanted, their_info) = ours.step(one), theirs.step(one)
        for mine, other in zip(got, wanted, strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-6)
        for n in np.flatnonzero(got[2] | got[3]):
            ends += 1
            if mode == "SameStep":
                np.testing.assert_allclose(info["final_obs"][n], their_info["final_obs"][n], atol=1e-6)
            final, their_final = (i.get("final_info", i) for i in (info, their_info))
            assert final["failure"][n] == their_final["failure"][n] == "time_limit"
            assert final["impulse"][n] == pytest.approx(their_final["impulse"][n])
    assert ends == 4


@pytest.mark.parametrize("count", [None, 3])
def test_a_bad_action_changes_nothing(make, task, action, count):
    env = make(task, count, action=action).unwrapped
    env.reset(seed=0)
    good = random_actions(env, 1)[0].astype(float)
    env.step(good)
    before = pickle.dumps(env.save_state())
    spoiled = [good.copy(), good.copy()]
    spoiled[0].flat[-1], spoiled[1].flat[0] = np.nan, np.inf
    for bad in (*spoiled, good[..., :-1], good[None], 0.5, None, "fire", [[1], [1, 2]]):
        with pytest.raises(Sim3dError, match="An action must"):
            env.step(bad)
    assert pickle.dumps(env.save_state()) == before


@pytest.mark.parametrize("count", [None, 2])
def test_a_restored_or_unpickled_environment_goes_on_alike(make, task, action, count):
    env = make(task, count, action=action, **ROUGH).unwrapped
    env.reset(seed=2)
    for one in random_actions(env, 4):
        env.step(one)
    saved, twin = env.save_state(), pickle.loads(pickle.dumps(env))

    def go_on(env):
        return [*(env.step(env.expert_action()) for _ in range(8)), env.reset()]

    first = go_on(env)
    env.restore_state(saved)
    assert data_equivalence(go_on(env), first)
    assert data_equivalence(go_on(twin), first)
    twin.close()


def test_the_expert_succeeds_and_random_actions_do_not(make, first_episodes, task, action):
    envs = make(task, 20, action=action)
    assert list(first_episodes(envs)) == [""] * 20
    envs.action_space.seed(0)
    assert (first_episodes(envs, envs.action_space.sample) != "").all()
