import copy
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Dock, Hold, Navigation
from sim3d.recording.estimates import compared


def scores(ship, other):
    """The squared error over its variance in position, velocity, attitude and rate. Each averages 1."""
    _, _, error, covariance = compared(ship, other)
    blocks = [slice(k, k + 3) for k in range(0, 12, 3)]
    return [error[k] @ np.linalg.solve(covariance[k, k], error[k]) / 3 for k in blocks]


@pytest.mark.parametrize(
    ("distance", "dt", "orbit", "failed"),
    [
        (36, 0.1, None, None),
        (400, 0.5, None, None),
        (5000, 0.1, sim3d.Orbit(400e3), None),
        (36, 0.1, None, "gyro"),
        (36, 0.1, None, "accelerometer"),
    ],
)
def test_the_errors_fit_the_covariance(scattered, distance, dt, orbit, failed):
    found = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        with sim3d.World(dt, seed, orbit=orbit) as world:
            station = world.add(
                "station", angular_velocity=rng.normal(size=3) * (0.01 if distance > 99 else 0.001)
            )
            ship = world.add(scattered, position=(-distance, 1, 0), navigation="typical")
            for _ in range(4):
                push, twist = rng.normal(size=(2, 3)) * [[100], [20]]
                for sign, seconds in ((1, 2), (-1, 13)):
                    ship.thrusters.steer(sign * push, sign * twist, seconds=1.0)
                    world.run(seconds)
                found.append(scores(ship, ship) + scores(ship, station))
                if failed:
                    ship.sensors.fail(failed)
            assert world.events == []
    means = np.mean(found, axis=0)
    assert means.max() < 1.7 and means.min() > (0.2 if failed else 0.45), means


def test_nothing_is_known_before_the_first_reading_arrives(world, station):
    ship = world.add("capsule", position=(-80, 12, 5))
    pilot = ship.pilot = Dock(ship.ports["nose"], station.ports["forward"], navigation=Navigation(delay=60))
    world.run(59.9)
    seen = ship.estimate.of(station)
    assert not seen.known and np.isnan(seen.position).all() and np.isnan(seen.covariance).all()
    assert (pilot.stage, pilot.distance, ship.thrusters.impulse) == ("wait for sensors", np.inf, 0)
    world.run(2)
    assert seen.position == pytest.approx(station.position, abs=1e-3) and ship.thrusters.impulse > 0


def test_late_readings_are_set_against_the_motion_since(world):
    station = world.add("station", velocity=(0.3, 0, 0.1), angular_velocity=(0.02, 0.03, -0.01))
    ship = world.add("capsule", position=(-90, 0, 0), navigation=Navigation(delay=7))
    ship.thrusters.steer((300, -200, 0), (0, 20, 40), seconds=20)
    world.run(15)
    assert np.abs(compared(ship, station)[2]).max() < 1e-4
    assert np.abs(compared(ship, ship)[2]).max() < 1e-9


def test_the_biases_are_found(world, station):
    navigation = Navigation.typical(
        gyro={"bias_deg": (0.01, -0.02, 0)},
        accelerometer={"bias": (2e-3, 0, -1e-3)},
        gps={"bias": (2, -1, 1)},
    )
    ship = world.add("capsule", position=(-36, 0, 0), navigation=navigation)
    world.run(200)
    biases = ship.estimate.of(station).biases
    assert np.degrees(biases["gyro"]) == pytest.approx((0.01, -0.02, 0), abs=3e-4)
    assert biases["accelerometer"] == pytest.approx((2e-3, 0, -1e-3), abs=5e-5)
    assert biases["gps"] == pytest.approx((2, -1, 1), abs=0.25)


def test_a_target_that_maneuvers_is_followed(world, station, capsule):
    world.run(60)
    station.apply(force=(7000, 3000, 0), torque=(0, 0, 5e4), seconds=10)  # Ten times the GPS's noise.
    world.run(30)
    error = compared(capsule, station)[2]
    assert np.abs(error[3:6]).max() < 0.15 * np.abs(station.velocity).max()
    assert max(scores(capsule, station)) < 6


def test_ships_may_come_go_and_be_placed(world, station, capsule):
    world.run(5)
    third = world.add("freeflyer", position=(0, 200, 0))
    station.place(position=(500, 0, 0))
    assert not capsule.estimate.of(station).known and not capsule.estimate.of(third).known
    capsule.place(velocity=(1, 0, 0), orientation=Rotation.from_euler("y", 1).as_quat())
    capsule.add_cargo("crate", 3000, position=(2, 1, 0))
    world.run(20)
    assert all(max(scores(capsule, ship)) < 6 for ship in (capsule, station, third))
    world.remove(third)
    world.step()
    assert not capsule.estimate.of(third).known


def test_no_command_changes_when_only_unmeasured_truth_does(world, station, capsule):
    capsule.place(position=(-90, 10, 0))
    capsule.pilot = Dock(capsule.ports["nose"], station.ports["forward"])
    unseen = world.add("freeflyer", position=(0, 300, 0))
    world.run(20)
    for name in ("gps", "docking_sensor"):
        capsule.sensors.fail(name)
    world.run(2)
    capsule.apply(force=(0, 400, 0), seconds=3)  # This it does measure, so it has something to do.
    other = copy.deepcopy(world)
    station.apply(force=(0, 2e4, 0), torque=(1e6, 0, 0), seconds=5)
    unseen.apply(force=(-1, -2, 0), seconds=5)
    counts = capsule.thrusters.firing["fire_count"].copy()
    flights = []
    for each in (other, world):
        ship, commands = each.ships["capsule"], []
        each.observers.append(
            lambda ship=ship, commands=commands: commands.append(ship.readings.commanded_thrusts)
        )
        each.run(40)
        flights.append(np.array(commands))
        if each is other:
            # A thruster that is never fired can die unnoticed.
            capsule.thrusters[int(np.flatnonzero(flights[0].sum(axis=0) == 0)[0])].health = 0
    assert np.array_equal(*flights) and (capsule.thrusters.firing["fire_count"] > counts).any()
    assert np.linalg.norm(station.position - other.ships["station"].position) > 5


@pytest.mark.parametrize("orbit", [None, sim3d.Orbit(400e3)])
def test_a_world_on_sensors_is_saved_copied_and_pickled_bit_for_bit(scattered, orbit):
    def ending(world):
        world.run(12)
        ship = world.ships["capsule"]
        return ship.body.tobytes(), ship.estimate.covariance.tobytes(), [e.as_dict() for e in world.events]

    with sim3d.World(orbit=orbit) as world:
        station, ship = world.add("station"), world.add(scattered, position=(-40, 2, 0), navigation="typical")
        ship.pilot = Dock(ship.ports["nose"], station.ports["forward"])
        world.run(12)
        ship.thrusters[4].fault = "stuck_on"
        world.run(0.2)
        estimate, state = ship.estimate, world.save_state()
        copies = copy.deepcopy(world), pickle.loads(pickle.dumps(world))
        expected = ending(world)
        assert expected[2][0]["kind"] == "fault_detected"
        ship.navigation = None
        world.restore_state(state)
        assert ship.estimate is estimate
        assert [ending(each) for each in (world, *copies)] == [expected] * 3


class Liar:
    """A user's filter, which has the station a meter higher than ours does."""

    def update(self, ship, dt):
        seen = ship.estimate.of(ship.world.ships["station"])
        if seen.known:
            seen.set(position=seen.position + np.array([0, 0, 1]), covariance=np.eye(12))


def test_pilots_fly_on_a_users_own_filter(world, station, capsule):
    capsule.navigator.filter = Liar()
    capsule.pilot = Hold((-36, 0, 0), relative_to=station)
    world.run(90)
    assert capsule.position == pytest.approx((-36, 0, 1), abs=0.15)
    assert np.array_equal(capsule.estimate.of(station).covariance, np.eye(12))
