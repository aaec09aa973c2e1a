"""The batch's own free flight against pybullet's, and both against a plain `World`."""

import numpy as np
import pytest

import sim3d

MOTION = ("world_position", "world_velocity", "world_orientation", "world_angular_velocity")


def motion(env):
    return np.concatenate([getattr(env.unwrapped.state, name) for name in MOTION], axis=-1)


@pytest.mark.parametrize(
    ("task", "keywords"),
    [
        ("Dock", {}),
        ("Dock", {"action": "wrench", "action_repeat": 5, "start": {"target_rate_deg": 0.1}}),
        ("Capture", {"action": "on_time", "start": {"mass_scatter": 0.2, "stuck_off": 1}}),
        ("Capture", {"model": "freeflyer", "action_repeat": 2}),
        ("Capture", {"port": "aft"}),
        ("Detumble", {"action": "binary"}),
        ("Waypoint", {"model": "corsair"}),
    ],
)
def test_vector_and_single_agree_up_to_contact_and_in_outcome(make, task, keywords):
    envs, env = make(task, 1, **keywords), make(task, **keywords)
    for seed in range(3):
        np.testing.assert_array_equal(envs.reset(seed=seed)[0][0], env.reset(seed=seed)[0])
        ended = False
        while not ended:
            actions = envs.expert_action()
            *batch, batch_info = envs.step(actions)
            observation, reward, terminated, truncated, info = env.step(actions[0])
            ended = terminated or truncated or batch[2][0]
            if not env.unwrapped.state.touching and not envs.state.touching[0]:
                assert np.abs(motion(envs)[0] - motion(env)).max() < 1e-6
                assert np.abs(batch[0][0] - observation).max() < 1e-6
                assert abs(batch[1][0] - reward) < 1e-5
        # The engine notices a touch only at its next short step, which can fall in the next action.
        if not terminated:
            info = env.step(actions[0])[4]
        elif not batch[2][0]:
            batch_info = envs.step(actions)[4]
        assert info["is_success"]
        assert batch_info["is_success"][0]


def test_on_times_fly_as_in_a_plain_world(make):
    envs = make("Waypoint", 1, action="on_time")
    envs.reset(seed=4)
    envs.action_space.seed(4)
    with sim3d.World(wear=False) as world:
        start = {name.removeprefix("world_"): getattr(envs.state, name)[0] for name in MOTION}
        ship = world.add("capsule", **start)
        for _ in range(100):
            actions = envs.action_space.sample()
            info = envs.step(actions)[4]
            ship.thrusters.command(actions[0])
            world.step()
        for name in start:
            np.testing.assert_allclose(
                getattr(envs.state, f"world_{name}")[0], getattr(ship, name), atol=1e-6
            )
        assert info["impulse"][0] == pytest.approx(ship.thrusters.impulse)


def arrival(make, speed, offset=0.0):
    """A start 1 m from the station's forward port, coasting in."""
    env = make("Dock", start={"distance": 1, "cone_deg": 0, "angle_deg": 0, "speed": 0, "rate_deg": 0})
    env.reset(seed=0)
    position = env.unwrapped.ship.position + np.array([0, offset, 0])
    motion = {"position": position, "velocity": (speed, 0, 0), "angular_velocity": (0, 0, 0)}
    return lambda _: motion | {"orientation": (0, 0, 0, 1)}


@pytest.mark.parametrize("count", [None, 1])
@pytest.mark.parametrize(
    ("speed", "offset", "reason"),
    [
        (0.07, 0, ""),
        (0.04, 0, "closing_speed"),
        (0.3, 0, "closing_speed"),
        (0.07, 0.15, "lateral_offset"),
        (0.3, 1.2, "collision"),
    ],
)
def test_first_contact_is_judged_by_the_limits(make, count, speed, offset, reason):
    env = make("Dock", count, place=arrival(make, speed, offset))
    env.reset(seed=0)
    terminated = False
    while not terminated:
        *_, terminated, truncated, info = env.step(np.zeros(env.action_space.shape))
        assert not truncated
    assert (info["failure"], info["is_success"]) == (reason, not reason)
    assert (info["cost"] >= 1) == bool(reason)
    if reason != "collision":
        contact = env.unwrapped.state.first_contact
        assert (contact.closing_speed, contact.lateral_offset) == pytest.approx((speed, offset), abs=1e-6)


@pytest.mark.parametrize("count", [None, 2])
def test_a_state_saved_in_contact_goes_on_to_capture(make, count):
    env = make("Capture", count, place=arrival(make, 0.07)).unwrapped
    env.reset(seed=0)
    while not np.all(env.state.touching):
        env.step(env.expert_action())
    saved, endings = env.save_state(), []
    for _ in range(2):
        env.reset(seed=1)
        env.restore_state(saved)
        while not np.any((result := env.step(env.expert_action()))[2]):
            pass
        assert np.all(result[4]["is_success"])
        endings.append(np.append(motion(env), env.state.time))
    np.testing.assert_allclose(*endings, atol=1e-9)


@pytest.mark.parametrize("count", [None, 4])
def test_a_seed_repeats_through_contact(make, count):
    env = make("Capture", count, action_repeat=3).unwrapped

    def fly(seed):
        env.reset(seed=seed)
        while not np.any(env.step(env.expert_action())[2]):
            pass
        return motion(env)

    first, _, again = fly(7), fly(20), fly(7)
    np.testing.assert_allclose(again, first, atol=1e-9)


@pytest.mark.parametrize("seed", [131, 754, 894])
def test_an_episode_ends_the_same_whatever_was_flown_before(make, seed):
    start = {"distance": (1, 2), "speed": (1, 3), "cone_deg": 90, "angle_deg": 100}
    env = make("Dock", port="aft", action="wrench", start=start)
    for _ in range(2):
        env.reset(seed=seed)
        while not any((step := env.step(np.zeros(6)))[2:4]):
            pass
        assert step[4]["failure"] == "collision"
