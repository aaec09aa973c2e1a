import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Navigation
from sim3d.errors import InputError


def collect(world, ship, seconds):
    found = []
    world.run(seconds, until=lambda: found.append(ship.readings))
    return found


def test_typical_sensors_have_the_stated_rates_delays_and_noise(world, station, capsule):
    steps = collect(world, capsule, 400)
    assert np.degrees(np.std([r.gyro for r in steps], axis=0)) == pytest.approx([0.002] * 3, rel=0.05)
    assert np.std([r.accelerometer for r in steps], axis=0) == pytest.approx([5e-4] * 3, rel=0.05)
    stars = Rotation.from_quat([r.star_tracker.orientation for r in steps if r.star_tracker])
    assert len(stars) == pytest.approx(800, abs=1)
    assert stars.as_rotvec(degrees=True).std() == pytest.approx(0.005, rel=0.06)

    fixes = [(r.time, fix) for r in steps for fix in r.gps if fix.ship == "station"]
    assert [now - fix.time for now, fix in fixes] == pytest.approx([1.0] * 400)
    assert np.std([fix.position for _, fix in fixes], axis=0) == pytest.approx([1.0] * 3, rel=0.12)
    assert np.std([fix.velocity for _, fix in fixes]) == pytest.approx(0.02, rel=0.08)

    sights = [(r.time, sight) for r in steps for sight in r.docking_sensor]
    assert len(sights) == pytest.approx(0.95 * 800, abs=20)
    assert {round(now - sight.time, 6) for now, sight in sights} == {0.5}
    line = station.ports["forward"].position - capsule.position - sights[0][1].sensor_position
    ranges, azimuths = np.array([(sight.range, sight.azimuth) for _, sight in sights]).T
    assert ranges.mean() == pytest.approx(np.linalg.norm(line), abs=0.02)
    assert ranges.std() == pytest.approx(0.003 * ranges.mean(), rel=0.1)
    assert azimuths.mean() == pytest.approx(math.atan2(line[1], line[0]), abs=2e-3)
    assert np.degrees(azimuths.std()) == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize(
    ("position", "yaw_deg", "sees", "has_attitude"),
    [
        ((-40, 0, 0), 18, True, True),
        ((-40, 0, 0), 28, False, False),
        ((-70, 0, 0), 0, True, False),
        ((-330, 0, 0), 0, False, False),
        ((60, 0, 0), 180, False, False),
    ],
)
def test_the_docking_sensor_sees_only_a_port_that_faces_it_in_range_and_view(
    world, station, position, yaw_deg, sees, has_attitude
):
    orientation = Rotation.from_euler("z", yaw_deg * 0.9, degrees=True).as_quat()
    ship = world.add("capsule", position=position, orientation=orientation, navigation="typical")
    ship.sensors.aim(ship.ports["nose"], station.ports["forward"])
    sights = [sight for r in collect(world, ship, 5) for sight in r.docking_sensor]
    assert (bool(sights), any(s.orientation is not None for s in sights)) == (sees, has_attitude)


def test_an_accelerometer_feels_thrust_and_outside_loads_but_not_gravity():
    with sim3d.World(orbit=sim3d.Orbit(400e3, drag=False)) as world:
        ship = world.add("capsule", position=(0, 0, 5000), navigation=Navigation())
        world.step()
        assert np.abs(ship.readings.accelerometer).max() < 1e-8
        assert ship.readings.gyro[1] == pytest.approx(1.13e-3, rel=0.01)
        ship.apply(force=(0, 300, 0))
        ship.thrusters.steer((600, 0, 0), (0, 0, 0))
        world.step()
        assert ship.readings.accelerometer == pytest.approx((0.04, 0.02, 0), abs=1e-5)


def test_a_bias_drifts_as_a_random_walk_and_noise_averages_alike_at_any_step():
    navigation = Navigation(accelerometer={"bias": (1, 2, 3), "drift": 0.01}, gyro={"noise_deg": 1})
    with sim3d.World(dt=0.025) as world:
        steps = collect(world, world.add("capsule", navigation=navigation), 20)
    felt = np.array([r.accelerometer for r in steps])
    assert felt[0] == pytest.approx((1, 2, 3), abs=0.01)
    assert np.diff(felt, axis=0).std() == pytest.approx(0.01 * math.sqrt(0.025), rel=0.06)
    assert np.degrees(np.std([r.gyro for r in steps])) == pytest.approx(2.0, rel=0.06)


def test_a_failed_sensor_is_silent_until_it_is_repaired(world, capsule):
    for name in capsule.sensors.names:
        capsule.sensors.fail(name)
    assert not any(r.gyro is not None or any(r[2:7]) for r in collect(world, capsule, 3))
    capsule.sensors.repair("gps")
    assert any(r.gps for r in collect(world, capsule, 3))
    assert "gps" not in capsule.sensors.failed and len(capsule.sensors.failed) == 4


def test_a_table_changes_only_its_part_of_the_typical_set():
    changed = Navigation.typical(gps={"delay": 3}, docking_sensor=False)
    assert (changed.gps.delay, changed.gps.position_noise, changed.docking_sensor) == (3, 1, None)
    assert not changed.knows_faults and Navigation().knows_faults
    assert Navigation(**changed.model_dump()) == changed


@pytest.mark.parametrize(
    ("navigation", "words"),
    [
        ("tipical", "Did you mean 'typical'"),
        (3, "must be a Navigation"),
        ({"gps": {"dely": 1}}, "gps: Unknown key 'dely'. Did you mean 'delay'"),
        ({"gyro": {"bias_deg": [1, 2]}}, "gyro, bias_deg: it must be 3 finite numbers"),
        ({"docking_sensor": {"dropout": 5}}, "docking_sensor, dropout"),
        ({"preset": "typical", "rate_noise_deg": 1}, "would do nothing"),
        ({"delay": 600}, "over the limit"),
    ],
)
def test_bad_settings_are_named_and_add_no_ship(navigation, words):
    with sim3d.World(dt=0.001) as world:
        with pytest.raises(InputError, match=words):
            world.add("capsule", navigation=navigation)
        assert not world.ships and not world.ships.navigators


def test_a_ship_with_perfect_knowledge_says_that_it_has_no_sensors(station, capsule):
    for wrong in (lambda: station.readings, lambda: station.sensors, lambda: station.estimate.set((0, 0, 0))):
        with pytest.raises(InputError, match="navigation"):
            wrong()
    with pytest.raises(InputError, match="Choices: gyro"):
        capsule.sensors.fail("sighting")
