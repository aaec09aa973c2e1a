"""Rewards, costs and observations that a researcher can trust."""

import numpy as np
import pytest

import sim3d
from sim3d.envs.state import batched

COARSE = {"action": "wrench", "action_repeat": 5}
AT_REST = {"velocity": (0, 0, 0), "angular_velocity": (0, 0, 0)}


def totals(envs, policy):
    """The return, cost and ending of each environment's first episode."""
    envs.reset(seed=0)
    sums, reasons = np.zeros((2, envs.num_envs)), np.full(envs.num_envs, "", object)
    flying = np.ones(envs.num_envs, bool)
    while flying.any():
        _, rewards, terminated, truncated, info = envs.step(policy(envs))
        sums += np.array([rewards, info["cost"]]) * flying
        reasons[flying] = info["failure"][flying]
        flying &= ~(terminated | truncated)
    return *sums, reasons


def coast(envs):
    return np.zeros(envs.action_space.shape)


def expert(envs):
    return envs.expert_action()


@pytest.mark.parametrize("task", ["Dock", "Capture", "Detumble", "Waypoint"])
@pytest.mark.parametrize("model", ["capsule", "freeflyer", "corsair"])
def test_the_expert_has_no_safety_cost(make, task, model):
    _, costs, reasons = totals(make(task, 10, model=model), expert)
    assert list(reasons) == [""] * 10
    assert not costs.any()


@pytest.mark.parametrize("weights", [{}, {"guidance": 0}])
@pytest.mark.parametrize("task", ["Dock", "Capture"])
def test_no_crash_returns_more_than_doing_nothing(make, task, weights):
    def ram(envs):
        actions = expert(envs)
        actions[:, 0] = np.where(envs.state.velocity[:, 0] > -0.3, 0.3, 0)
        actions[:, 1] += 1.0 * (envs.state.distance < 3)
        return actions

    envs = make(task, 12, weights=weights, **COARSE)
    (crashed, _, reasons), (coasted, *_) = totals(envs, ram), totals(envs, coast)
    failed = reasons != ""
    assert failed.sum() > 6 and (crashed[failed] < coasted[failed]).all()


@pytest.mark.parametrize("task", ["Dock", "Waypoint", "Detumble"])
def test_wasting_propellant_returns_clearly_less(make, task):
    envs = make(task, 10)
    thrifty, _, _ = totals(envs, expert)
    wasteful, _, reasons = totals(envs, lambda envs: expert(envs) + 0.25)
    assert list(reasons) == [""] * 10 and wasteful.mean() < 0.9 * thrifty.mean()


@pytest.mark.parametrize("rate_deg", [2, 20, 90])
def test_a_start_costs_the_same_from_place_as_from_start(make, rate_deg):
    def spin_up(envs):
        actions = coast(envs)
        actions[:, 3:] = 0.1 * envs.state.rate / np.linalg.norm(envs.state.rate, axis=1, keepdims=True)
        return actions

    drawn = make("Detumble", 1, start={"rate_deg": (rate_deg, rate_deg)}, **COARSE)
    drawn.reset(seed=0)
    motion = {name: getattr(drawn.state, f"world_{name}")[0] for name in ("orientation", "angular_velocity")}
    placed = make("Detumble", 1, place=lambda _: motion, **COARSE)
    assert totals(placed, coast)[1] == 0
    np.testing.assert_allclose(totals(placed, spin_up)[:2], totals(drawn, spin_up)[:2], atol=1e-4)


@pytest.mark.parametrize(
    ("count", "mode", "form"),
    [(4, "NextStep", batched), (4, "SameStep", batched), (1, "NextStep", None), (None, None, None)],
)
def test_a_reward_that_remembers_sees_each_true_start(make, count, mode, form):
    last = {}

    def progress(state):
        before, last["distance"] = last.get("distance"), state.distance
        return np.where(state.time > 0, before, state.distance) - state.distance

    env = make(
        "Waypoint",
        count,
        time_limit=0.2,
        reward=form(progress) if form else progress,
        place=lambda rng: {"position": (rng.uniform(40, 60), 0, 0), **AT_REST},
        **({"autoreset_mode": mode} if mode else {}),
    )
    for seed in (0, 10):
        env.reset(seed=seed)
        rewards = [env.step(coast(env))[1] for _ in range(7 if count else 2)]
        np.testing.assert_allclose(rewards, 0, atol=1e-9)


@pytest.mark.parametrize("target_rate_deg", [0, 1])
def test_noise_reaches_every_measured_value(make, target_rate_deg):
    start = {"target_rate_deg": target_rate_deg}
    noise = {"position": 0.1, "velocity": 0.01, "attitude_deg": 1, "rate_deg": 0.2}
    noisy, clean = make("Dock", 1000, start=start, noise=noise), make("Dock", 1000, start=start)
    seen, true = (x / (1 - abs(x)) for x in (noisy.reset(seed=0)[0], clean.reset(seed=0)[0]))
    deviations = {name: (seen - true)[:, part].std() for name, part in noisy.observation_names.items()}
    in_sizes = {"rate": 0.2 / 5, "fine_rate": 0.2 / 0.5, "target_rate": 0.2 / 0.5, "attitude": 1 / 8}
    in_sizes |= {"position": 0.1 / 5, "fine_position": 0.1 / 0.3, "velocity": 0.01 / 0.1, "touching": 0}
    assert deviations == pytest.approx(in_sizes, rel=0.05)


def test_noise_is_fresh_at_each_step(make):
    envs = make("Detumble", 1000, start={"rate_deg": 0}, noise={"rate_deg": 1})
    first, second = envs.reset(seed=0)[0], envs.step(coast(envs))[0]
    correlations = np.corrcoef(np.hstack([first[:, :3], second[:, :3]]).T)
    np.testing.assert_allclose(correlations, np.eye(6), atol=0.12)


def test_a_ship_that_cannot_do_its_task_is_named(make, caplog):
    for task in ("Dock", "Capture", "Detumble", "Waypoint"):
        make(task, 1)
    assert not caplog.text
    builder = sim3d.ShipBuilder("rocket").box((1, 1, 1), mass=100)
    make("Detumble", model=builder.thruster("one", (-0.5, 0, 0), (1, 0, 0), 100).build())
    assert "rocket is likely to fail the detumble task: the thrusters cannot give" in caplog.text
    make("Waypoint", 1, start={"distance": 1e5})
    assert "to move 100000 m and stop, and time_limit is 200 s" in caplog.text
    make("Detumble", 1, start={"rate_deg": 3000}, time_limit=10)
    assert "to stop a spin of 3000 deg/s" in caplog.text
