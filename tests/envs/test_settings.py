"""Starts, faults, observations, rewards and users' own tasks."""

import multiprocessing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.envs.saving import FORMAT
from sim3d.envs.single import ShipEnv
from sim3d.envs.state import batched
from sim3d.envs.vector import ShipVectorEnv


def idle(env):
    return np.zeros(env.action_space.shape)


def test_dock_starts_fill_the_stated_ranges(make):
    env, seen = make("Dock").unwrapped, []
    for seed in range(400):
        env.reset(seed=seed)
        port, target = env.ship.ports["nose"], env.target.ports["forward"]
        apart = port.position - target.position
        distance = np.linalg.norm(apart)
        cone = np.degrees(np.arccos(apart @ target.axis / distance))
        angle = np.degrees(Rotation.from_quat(env.ship.orientation).magnitude())
        rate = np.degrees(np.linalg.norm(env.ship.angular_velocity))
        seen.append(np.array([distance - 5, cone, angle, np.linalg.norm(env.ship.velocity), rate]))
    shares = np.array(seen) / [10, 30, 15, 0.05, 0.5]
    assert ((shares.min(axis=0) >= 0) & (shares.min(axis=0) < 0.15)).all()
    assert ((shares.max(axis=0) <= 1) & (shares.max(axis=0) > 0.95)).all()


def test_detumble_starts_and_time_allowed(make):
    envs = make("Detumble", 500)
    envs.reset(seed=0)
    rates = np.degrees(np.linalg.norm(envs.state.world_angular_velocity, axis=1))
    assert 2 <= rates.min() < 2.2
    assert 9.8 < rates.max() <= 10
    ends = [envs.step(idle(envs))[3].sum() for _ in range(600)]
    assert ends == [0] * 599 + [500]


def test_max_episode_steps_truncates_a_batch(make):
    envs = make("Dock", 2, max_episode_steps=3, action_repeat=4)
    envs.reset(seed=0)
    assert [envs.step(idle(envs))[3].all() for _ in range(3)] == [False, False, True]


def test_a_curriculum_changes_only_later_episodes(make):
    envs = make("Waypoint", 64, observe_health=True, time_limit=1, start={"fault_time": 0.5})
    health = envs.observation_names["health"]
    envs.reset(seed=0)
    envs.configure(distance=1, stuck_off=2, stuck_on=1, damaged=3, damaged_health=0.75, mass_scatter=0.2)
    for _ in range(10):
        assert (envs.step(idle(envs))[0][:, health] == 1).all()
    assert (envs.step(idle(envs))[0][:, health] == 1).all()
    np.testing.assert_allclose(envs.state.distance, 1)
    assert 12_000 <= envs.state.mass.min() < 13_000 < 17_000 < envs.state.mass.max() <= 18_000
    shares = [envs.step(idle(envs))[0][:, health] for _ in range(6)]
    assert (shares[4] == 1).all()
    assert (np.sort(shares[5])[:, :7] == [-1, 0, 0, 0.5, 0.5, 0.5, 1]).all()
    assert ((envs.state.thrusts > 0) == (shares[5] == -1)).all()


def test_the_expert_docks_with_faults(make, first_episodes):
    envs = make("Dock", 20, start={"stuck_off": 1, "damaged": 2, "mass_scatter": 0.2, "fault_time": (0, 30)})
    assert list(first_episodes(envs)) == [""] * 20


@pytest.mark.parametrize("model", ["freeflyer", "corsair", "courier", "cruiser", "dreadnought"])
def test_the_expert_flies_other_models(make, first_episodes, model):
    for task in ("Dock", "Detumble", "Waypoint"):
        assert list(first_episodes(make(task, 4, model=model))) == [""] * 4


def test_no_start_is_out_of_bounds_on_a_long_ship(make):
    envs = make("Dock", 20, model="dreadnought", start={"distance": (30, 60)})
    envs.reset(seed=0)
    assert not envs.step(idle(envs))[2].any()


@pytest.mark.parametrize("count", [None, 2])
def test_each_episode_has_fresh_propellant_and_scatter(make, count):
    builder = sim3d.ShipBuilder("rocket").box((1, 1, 1), mass=100).tank("tank", (0, 0, 0), propellant=10)
    model = builder.thruster(
        "one", (-0.5, 0, 0), (1, 0, 0), 100, specific_impulse=100, thrust_scatter=0.1
    ).build()
    env, thrusts = make("Waypoint", count, model=model).unwrapped, []
    for seed in (0, 5, 0):
        env.reset(seed=seed)
        np.testing.assert_allclose(env.state.mass, 110)
        env.step(idle(env) + 1)
        thrusts.append(env.state.thrusts.ravel())
        np.testing.assert_allclose(env.state.mass, 110 - thrusts[-1] * 0.1 / 980.665)
    assert (thrusts[0] == thrusts[2]).all()
    assert (thrusts[0] != thrusts[1]).all()


def test_observations_are_the_named_errors(make):
    env = make("Waypoint").unwrapped
    observation, _ = env.reset(seed=1)
    ship, turn = env.ship, Rotation.from_quat(env.ship.orientation)
    wanted = {
        "position": (turn.inv().apply(ship.position), 5),
        "fine_position": (turn.inv().apply(ship.position), 0.3),
        "velocity": (turn.inv().apply(ship.velocity), 0.1),
        "attitude": (turn.as_rotvec(degrees=True), 8),
        "rate": (np.degrees(turn.inv().apply(ship.angular_velocity)), 5),
        "fine_rate": (np.degrees(turn.inv().apply(ship.angular_velocity)), 0.5),
    }
    assert set(wanted) == set(env.observation_names)
    for name, (error, size) in wanted.items():
        np.testing.assert_allclose(
            observation[env.observation_names[name]], error / (abs(error) + size), atol=1e-6
        )


def test_noise_has_the_size_asked_for_and_leaves_the_truth_alone(make):
    noisy, clean = make("Dock", 1000, noise={"velocity": 0.01}), make("Dock", 1000)
    seen = noisy.reset(seed=0)[0][:, noisy.observation_names["velocity"]]
    clean.reset(seed=0)
    np.testing.assert_array_equal(noisy.state.velocity, clean.state.velocity)
    assert (0.1 * seen / (1 - abs(seen)) - clean.state.velocity).std() == pytest.approx(0.01, rel=0.05)


def test_the_reward_is_the_weighted_terms(make):
    env = make("Dock", weights={"progress": 0, "guidance": 0, "impulse": 2, "time": 3}, action_repeat=5)
    env.reset(seed=0)
    _, reward, *_, info = env.step(idle(env) + 0.5)
    assert info["impulse"] == pytest.approx(24 * 400 * 0.25)
    assert reward == pytest.approx(-2 * 0.25 - 3 * 0.5)
    assert env.unwrapped.state.terms["time"] == -0.5


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.floats(-1e30, 1e30), min_size=6, max_size=6), st.integers(0, 2**70))
def test_an_action_beyond_its_space_is_clipped(wrench, seed):
    envs = ShipVectorEnv(2, "detumble", action="wrench")
    envs.reset(seed=[seed, seed])
    observations = envs.step([wrench, np.clip(wrench, -1, 1)])[0]
    envs.close()
    np.testing.assert_array_equal(*observations)


@pytest.mark.parametrize("count", [None, 2])
@pytest.mark.parametrize("form", [lambda function: function, batched])
def test_a_task_of_ones_own(make, count, form):
    keywords = {
        "place": lambda rng: {"position": (0, 0, 0), "velocity": (1, 0, 0)},
        "success": form(lambda state: state.world_position[..., 0] > 0.25),
    }
    env = make("Waypoint", count, reward=form(lambda state: state.time), **keywords)
    env.reset(seed=0)
    steps = [env.step(idle(env)) for _ in range(3)]
    np.testing.assert_allclose([np.mean(step[1]) for step in steps], [0.1, 0.2, 0.3])
    assert [np.all(step[2] & step[4]["is_success"]) for step in steps] == [False, False, True]

    weights = {"progress": 0, "guidance": 0, "safety": 0, "failure": 2}
    env = make("Waypoint", count, failure=form(lambda state: state.time > 0), weights=weights, **keywords)
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(idle(env))
    assert np.all(terminated & (reward == -2) & (info["failure"] == "failure"))


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"action": "thrust"}, "throttle"),
        ({"actoin": "wrench"}, "Did you mean 'action'"),
        ({"action_repeat": 0}, "action_repeat"),
        ({"start": {"distance": (9, 3)}}, "least, most"),
        ({"start": {"distanse": 3}}, "Did you mean 'distance'"),
        ({"start": {"stuck_off": 30}}, "the ship has 24"),
        ({"weights": {"fuel": 1}}, "impulse"),
        ({"model": "capsul"}, "capsule"),
        ({"target_port": "ring", "port": "nose"}, "a probe docks with a drogue"),
        ({"task": "detumble", "target": "station"}, "no target"),
        ({"threads": 0}, "threads"),
        ({"autoreset_mode": "never"}, "SameStep"),
        ({"num_envs": 10**9}, "num_envs"),
        ({"start": {"distance": 0, "cone_deg": 0}}, "overlaps"),
        ({"reward": lambda state: float("nan")}, "one finite number"),
        ({"place": lambda rng: {"position": (0, 0, 0)}}, "inside its target"),
    ],
)
def test_bad_settings_are_named(keywords, words):
    with pytest.raises(sim3d.Sim3dError, match=words):
        envs = ShipVectorEnv(**keywords)
        envs.reset(seed=0)
        envs.step(idle(envs))


def test_calls_out_of_turn_and_foreign_states_are_refused(make):
    env = ShipEnv("detumble", time_limit=0.1)
    with pytest.raises(sim3d.Sim3dError, match="reset"):
        env.step(idle(env))
    env.reset()
    env.step(idle(env))
    with pytest.raises(sim3d.Sim3dError, match="episode is over"):
        env.step(idle(env))
    with pytest.raises(sim3d.Sim3dError, match="newer"):
        env.restore_state(env.save_state() | {"format": FORMAT + 1})
    with pytest.raises(sim3d.Sim3dError, match="1 x waypoint"):
        env.restore_state(make("Waypoint").unwrapped.save_state())
    env.close()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_survive_a_fork(make):
    envs = make("Detumble", 4, threads=2)
    envs.reset(seed=0)
    child = multiprocessing.get_context("fork").Process(target=envs.step, args=(idle(envs),), daemon=True)
    envs.step(idle(envs))
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("count", [None, 2])
def test_pictures_follow_the_ship(make, count):
    env = make("Dock", count, pixels=32, render_mode="rgb_array")
    first, second = env.reset(seed=0)[0], env.reset(seed=9)[0]
    assert first in env.observation_space
    assert (first["pixels"] != second["pixels"]).mean() > 0.1
    frames = np.array(env.render())
    assert (frames.shape[-3:], frames.dtype) == ((480, 640, 3), np.uint8)
    assert frames.std() > 10
