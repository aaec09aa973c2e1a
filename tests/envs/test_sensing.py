"""What a policy observes on sensors."""

import numpy as np
import pytest
from scipy import stats

from sim3d.envs import observation
from sim3d.envs.draws import Draws
from sim3d.envs.tasks import DockTask

FIELDS = "position", "velocity", "attitude", "rate", "target_rate", "acceleration", "last_seen"
STILL = {"speed": 0, "rate_deg": 0, "angle_deg": 0, "cone_deg": 0}


class Raw(DockTask):
    @observation
    def raw(self, state):
        return np.column_stack([getattr(state, name) for name in FIELDS])


@pytest.fixture
def fly(make):
    """Gives what was observed in each step, and the truth: each by name, as steps x environments x axes."""

    def flight(count, steps, start=STILL, action=0.0, **keywords):
        envs = make("Task", count, task=Raw, start=start, critic=True, **keywords)
        seen = [envs.reset(seed=0)[0]]
        seen += [envs.step(np.zeros((count, 24)) + action)[0] for _ in range(steps)]
        raws = (
            np.array([each[key][:, envs.critic_names["raw"]] for each in seen]) for key in ("state", "critic")
        )
        return *(dict(zip(FIELDS, np.split(raw, range(3, 19, 3), axis=2), strict=True)) for raw in raws), envs

    return flight


def test_normal_numbers_are_normal_out_to_the_tails(make):
    envs = make("Detumble", 1)
    envs.reset(seed=0)
    numbers = Draws(envs.fleet.episodes, np.zeros(1, int)).normal(size=(1, 2_000_000)).ravel()
    edges = np.r_[-np.inf, np.linspace(-4.2, 4.2, 85), np.inf]
    expected = np.diff(stats.norm.cdf(edges)) * len(numbers)
    assert stats.chisquare(np.histogram(numbers, edges)[0], expected).pvalue > 1e-3


def test_a_sighting_is_as_old_as_its_delay(fly):
    seen, true, _ = fly(2, 12, action=np.eye(24)[0], navigation={"delay": 0.5})
    for name in ("position", "velocity", "attitude"):
        np.testing.assert_allclose(seen[name][5:], true[name][:-5], atol=1e-6)
        np.testing.assert_allclose(seen[name][:5], true[name][[0] * 5], atol=1e-6)
    np.testing.assert_allclose(seen["rate"], true["rate"], atol=1e-7)


def test_typical_sensors_have_their_stated_errors(fly):
    seen, true, envs = fly(2000, 10, STILL | {"distance": 20}, navigation={"preset": "typical"})
    error = {name: (seen[name] - true[name])[-1] for name in FIELDS}
    has_seen = seen["last_seen"][-1, :, 0] < 1
    along, across = np.hypot(0.003 * 20, 0.005), np.linalg.norm([np.radians(0.05) * 20, 0.003, 0.005])
    assert error["position"][has_seen].std(axis=0) == pytest.approx([along, across, across], rel=0.12)
    assert np.degrees(error["attitude"][has_seen]).std() == pytest.approx(0.3, rel=0.05)
    assert error["velocity"].std() == pytest.approx(0.02, rel=0.05)
    assert error["acceleration"].std() == pytest.approx(np.hypot(5e-4, 5e-4), rel=0.05)
    gyro = np.degrees(error["rate"] + error["target_rate"])
    assert gyro.std() == pytest.approx(np.hypot(0.002, 1 / 3600), rel=0.05)
    assert (seen["last_seen"][0] > 1).mean() == pytest.approx(0.05, abs=0.015)
    assert envs.state.sensor_biases["gps"].std() == pytest.approx(1, rel=0.05)


def test_out_of_the_docking_sensors_view_the_gps_gives_the_position(fly):
    start = STILL | {"distance": 20, "angle_deg": (60, 60)}
    seen, true, _ = fly(1000, 10, start, navigation="typical")
    blind = seen["last_seen"][-1, :, 0] > 100
    assert 0.6 < blind.mean() < 1  # A turn about the port's own axis leaves the other in view.
    assert (seen["position"] - true["position"])[-1, blind].std() == pytest.approx(np.hypot(1, 1), rel=0.06)
    assert np.degrees(seen["attitude"] - true["attitude"])[-1, blind].std() == pytest.approx(1, rel=0.06)


def test_a_speed_and_a_spin_that_no_sensor_measures_come_from_the_readings(fly):
    start = STILL | {"distance": 20, "speed": (0.05, 0.05), "target_rate_deg": (0.1, 0.1)}
    seen, true, _ = fly(20, 20, start, navigation={"docking_sensor": {"rate": 2}})
    assert not seen["velocity"][0].any() and not seen["target_rate"][0].any()
    np.testing.assert_allclose(seen["velocity"][-1], true["velocity"][-1], atol=1e-3)
    np.testing.assert_allclose(seen["target_rate"][-1], true["target_rate"][-1], atol=2e-5)


def test_with_no_target_the_star_tracker_gives_the_attitude(make):
    navigation = {"star_tracker": {"bias_deg": (1, 0, 0)}, "gyro": {"bias_deg": (0, 0.5, 0)}}
    envs = make("Waypoint", 1, start={"angle_deg": 0, "rate_deg": 0}, navigation=navigation)
    seen, names = envs.reset(seed=0)[0][0], envs.observation_names
    assert seen[names["attitude"]] == pytest.approx([1 / 9, 0, 0], abs=1e-6)
    assert seen[names["fine_rate"]] == pytest.approx([0, 0.5, 0], abs=1e-6)
