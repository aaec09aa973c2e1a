import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Approach, Dock, Hold, MatchSpeed, Move, Navigation, StopSpin, Turn, Undock


def dock(ship, station, **options):
    pilot = ship.pilot = Dock(ship.ports["nose"], station.ports["forward"], **options)
    return pilot


def gap(pilot):
    return math.dist(pilot.port.position, pilot.target_port.position)


def assert_docks(world, pilot):
    assert world.run(900, until=lambda: pilot.done) and pilot.stage == "docked", pilot.failure
    assert [event.mishap for event in world.events if event.mishap] == []
    return next(event for event in world.events if event.kind == "contact")


@pytest.mark.parametrize(("dt", "orbit"), [(0.1, None), (0.5, None), (0.1, sim3d.Orbit(400e3))])
def test_it_docks_from_behind_the_station_finds_a_fault_there_and_leaves(scattered, dt, orbit):
    with sim3d.World(dt, orbit=orbit) as world:
        station, ship = world.add("station"), world.add(scattered, position=(70, 30, 9), navigation="typical")
        assert assert_docks(world, dock(ship, station)).lateral_offset < 0.04
        world.run(20)
        assert "fault_detected" not in [event.kind for event in world.events]
        pilot = ship.pilot = Undock(ship.ports["nose"])
        ship.thrusters["rear_port_top_z"].fault = "stuck_on"
        assert world.run(300, until=lambda: pilot.done) and pilot.failure is None
        assert gap(pilot) == pytest.approx(5, abs=0.15)
        assert ship.navigator.faults == {"rear_port_top_z": "stuck_on"}


def test_a_sensor_bias_shows_at_contact(world, station):
    navigation = Navigation.typical(docking_sensor={"bias": (0, 0.03, 0.04)})
    ship = world.add("capsule", position=(-36, 0, 0), navigation=navigation)
    assert assert_docks(world, dock(ship, station)).lateral_offset == pytest.approx(0.05, abs=0.006)


def test_it_retreats_when_it_loses_sight_and_goes_on_when_that_returns(world, station, capsule):
    pilot = dock(capsule, station)
    world.run(300, until=lambda: gap(pilot) < 1.5)
    capsule.sensors.fail("docking_sensor")
    world.run(100)
    assert pilot.stage == "wait for sensors" and gap(pilot) > 2 and world.events == []
    capsule.sensors.repair("docking_sensor")
    assert_docks(world, pilot)


@pytest.mark.parametrize("failed", [("docking_sensor",), ("docking_sensor", "gps")])
def test_it_gives_up_untouched_if_sight_never_returns(world, station, capsule, failed):
    pilot = dock(capsule, station)
    world.run(300, until=lambda: gap(pilot) < 4)
    for name in failed:
        capsule.sensors.fail(name)
    assert world.run(600, until=lambda: pilot.done)
    assert "cannot see port 'forward' of 'station'" in pilot.failure or "gps" in failed
    world.run(200)
    assert world.events == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"docking_sensor": None}, "too roughly to dock"),
        (
            {"gps": {"max_range": 20}, "docking_sensor": {"max_range": 5}},
            "no sensor has measured the position and",
        ),
    ],
)
def test_it_says_when_its_sensors_are_not_enough(world, station, changes, words):
    pilot = dock(
        world.add("capsule", position=(-40, 0, 0), navigation=Navigation.typical(**changes)), station
    )
    assert world.run(600, until=lambda: pilot.done) and words in pilot.failure and world.events == []


@pytest.mark.parametrize("sensor", ["gyro", "accelerometer", "star_tracker", "gps"])
def test_it_docks_with_any_other_one_sensor_lost(world, station, capsule, sensor):
    pilot = dock(capsule, station)
    world.run(10)
    capsule.sensors.fail(sensor)
    assert_docks(world, pilot)


def test_the_sensors_that_a_pilot_brings_go_with_it(world, station):
    ship = world.add("capsule", position=(-40, 0, 0))
    dock(ship, station, navigation="typical")
    world.run(10)
    assert ship.navigation == Navigation.typical()
    ship.pilot = None
    assert ship.navigation is None and np.array_equal(ship.estimate.position, ship.position)


def test_sensors_can_be_given_and_taken_under_a_pilot(world, station):
    ship = world.add("capsule", position=(-45, 3, 0))
    pilot = dock(ship, station)
    for navigation in (None, "typical", Navigation(position_noise=0.02), None, "typical"):
        ship.navigation = navigation
        world.run(15)
    assert_docks(world, pilot)


@pytest.mark.parametrize("seed", range(6))
def test_matching_speed_leaves_little_but_the_estimates_error(seed):
    with sim3d.World(seed=seed) as world:
        station = world.add("station")
        ship = world.add("capsule", position=(-200, 0, 0), velocity=(0.3, 0, 0.2), navigation="typical")
        ship.pilot = pilot = MatchSpeed(station)
        assert world.run(20, until=lambda: pilot.done)
        seen = ship.estimate.of(station)
        assert np.linalg.norm(ship.estimate.velocity - seen.velocity) < 0.008
        assert np.linalg.norm(ship.velocity) < 2.5 * np.trace(seen.relative_covariance[3:6, 3:6]) ** 0.5


def test_the_other_pilots_fly_on_the_estimate(world, station, capsule):
    def finish(pilot):
        capsule.pilot = pilot
        assert world.run(400, until=lambda: pilot.done) and pilot.failure is None, pilot

    capsule.place(position=(-200, 0, 0), velocity=(0.3, 0, 0.2), angular_velocity=(0.02, 0, 0.03))
    finish(StopSpin())
    assert np.degrees(np.linalg.norm(capsule.angular_velocity)) < 0.06
    finish(Turn((0, 0, 0, 1)))
    assert np.degrees(Rotation.from_quat(capsule.orientation).magnitude()) < 0.3
    finish(MatchSpeed(station))
    assert np.linalg.norm(capsule.velocity) < 0.02
    start = capsule.position
    finish(Move((0, 10, 0)))
    assert capsule.position - start == pytest.approx((0, 10, 0), abs=0.8)
    finish(Approach(station, standoff=80))
    assert np.linalg.norm(capsule.position) == pytest.approx(80, abs=3)
    assert world.events == []


@pytest.mark.parametrize("model", ["capsule", "freeflyer"])
def test_a_hold_does_not_chase_noise_or_shy_from_a_distant_hull(world, station, model):
    ship = world.add(model, position=(-40, 0, 0), navigation="typical")
    ship.pilot = Hold()
    world.run(200)
    spent, place = ship.thrusters.impulse, ship.position
    world.run(400)
    assert (ship.thrusters.impulse - spent) / ship.mass < 0.5
    assert ship.pilot.stage == "holding" and ship.position == pytest.approx(place, abs=1.0)


def test_a_long_delay_only_puts_a_docking_off(world, station):
    pilot = dock(world.add("capsule", position=(-36, 0, 0)), station, navigation=Navigation(delay=100))
    assert assert_docks(world, pilot).time > 130


@pytest.mark.parametrize("docks", [True, False])
def test_a_ship_that_loses_its_gps_stops_and_does_not_follow_the_drift(world, station, docks):
    ship = world.add("capsule", position=(90, 60, 0), navigation="typical")
    pilot = ship.pilot = dock(ship, station) if docks else Hold()
    world.run(8)
    ship.sensors.fail("gps")
    assert world.run(300, until=lambda: pilot.stage == "wait for sensors")
    world.run(100)
    spent = ship.thrusters.impulse
    world.run(300)
    assert "neither the gps" in pilot.failure and ship.thrusters.impulse - spent < 0.01 * ship.mass
    assert np.linalg.norm(ship.velocity) < 0.2 and world.events == []


def test_it_goes_on_when_the_gps_comes_back(world, station):
    ship = world.add("capsule", position=(90, 60, 0), navigation="typical")
    pilot = dock(ship, station)
    world.run(8)
    ship.sensors.fail("gps")
    assert world.run(300, until=lambda: pilot.stage == "wait for sensors")
    world.run(60)
    ship.sensors.repair("gps")
    assert_docks(world, pilot)


@pytest.mark.parametrize("sensor", ["gyro", "accelerometer"])
@pytest.mark.parametrize("thruster", ["rear_port_top_x", "front_port_top_y"])
def test_one_inertial_sensor_is_enough_to_find_a_stuck_thruster(world, station, capsule, sensor, thruster):
    pilot = dock(capsule, station)
    world.run(300, until=lambda: gap(pilot) < 8)
    capsule.sensors.fail(sensor)
    world.run(5)
    capsule.thrusters[thruster].fault = "stuck_on"
    assert_docks(world, pilot)
    assert capsule.navigator.faults == {thruster: "stuck_on"}
