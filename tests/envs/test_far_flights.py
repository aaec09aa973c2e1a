"""The tasks and the starts for which the expert needs the whole `Dock` pilot, and inspection."""

import inspect

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import sim3d
from sim3d.envs.tasks import inspection

COARSE = {"action": "wrench", "action_repeat": 4}


def endings(envs, policy):
    """How each environment's first episode ends, and the sum of their costs."""
    envs.reset(seed=0)
    envs.action_space.seed(0)
    reasons, flying, costs = np.full(envs.num_envs, "", object), np.ones(envs.num_envs, bool), 0.0
    while flying.any():
        *_, terminated, truncated, info = envs.step(policy())
        reasons[flying], costs = info["failure"][flying], costs + info["cost"][flying].sum()
        flying &= ~(terminated | truncated)
    return list(reasons), costs


@pytest.mark.parametrize(("task", "count"), [("Inspect", 6), ("Rendezvous", 2), ("DockHard", 8)])
def test_the_expert_succeeds_at_no_cost_and_random_actions_do_not(make, task, count):
    envs = make(task, count)
    assert endings(envs, envs.expert_action) == ([""] * count, 0)
    assert "" not in endings(envs, envs.action_space.sample)[0]


@pytest.mark.parametrize("count", [None, 2])
def test_the_expert_docks_from_behind_the_station_and_is_saved_on_its_way(make, count):
    env = make("Dock", count, place=lambda rng: {"position": (80, rng.uniform(-5, 5), 0)}, **COARSE).unwrapped
    env.reset(seed=0)

    def go_on():
        return [env.step(env.expert_action()) for _ in range(50)]

    go_on()
    np.testing.assert_array_equal(env.expert_action(), env.expert_action())
    saved, first = env.save_state(), go_on()
    env.restore_state(saved)
    assert data_equivalence(go_on(), first)
    while not np.any((step := env.step(env.expert_action()))[2:4]):
        assert not np.any(step[4]["cost"])
    assert np.array_equal(step[4]["is_success"], step[2]) and np.any(step[2])


@pytest.mark.parametrize(
    ("position", "velocity", "rule"),
    [
        ((-60, 205, 0), (0, -0.4, 0), "keep_out"),
        ((-150, 18, 0), (0, 0.4, 0), "corridor"),
        ((-150, 0, 0), (1, 0, 0), "speed_limit"),
    ],
)
def test_a_rendezvous_costs_what_a_worlds_judge_reports(make, position, velocity, rule):
    motion = {
        "position": position,
        "velocity": velocity,
        "orientation": (0, 0, 0, 1),
        "angular_velocity": (0, 0, 0),
    }
    env = make("Rendezvous", place=lambda _: motion).unwrapped
    env.reset(seed=0)
    with sim3d.World(0.5, orbit=env.settings.orbit) as world:
        station, ship = world.add("station"), world.add("capsule", **motion)
        ship.judge_by(env.settings.rules, station.ports["forward"], ship.ports["nose"])
        assert world.run(60, until=lambda: len(world.events))
        assert world.events[0].rule == rule
        costs = [env.step(np.zeros(24))[4][f"cost_{rule}"] for _ in range(round(world.time / 0.5))]
    assert costs == [0] * (len(costs) - 1) + [0.5]


def test_inspection_needs_light_and_a_view_and_keeps_its_distance(make):
    env = make("Inspect", start={"sun_cone_deg": 0}, place=lambda _: motion).unwrapped
    for x, orientation, sees in [
        (20, (0, 0, 1, 0), True),
        (20, (0, 0, 0, 1), False),
        (-20, (0, 0, 0, 1), False),
    ]:
        motion = {"position": (x, 0, 0), "orientation": orientation, "velocity": (-x / 20, 0, 0)}
        env.reset(seed=0)
        np.testing.assert_array_equal(env.task.seen[0], sees & (inspection.SIDES[:, 0] > np.sqrt(0.5)))
    while not (step := env.step(np.zeros(env.action_space.shape)))[2]:
        pass
    assert step[4]["failure"] == "keep_out"
    assert len(inspect.getsource(inspection).splitlines()) < 80
