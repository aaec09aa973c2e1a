import dataclasses

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Hold, Maneuver, Navigation
from sim3d.errors import InputError
from sim3d.model.spec import TankSpec

TOP_Y, OPPOSITE = "front_port_top_y", "front_starboard_top_y"


def found(world):
    return [(event.thruster, event.fault) for event in world.events if event.kind == "fault_detected"]


@pytest.mark.parametrize("index", range(0, 24, 5))
def test_a_stuck_thruster_jolts_the_ship_until_it_is_named_and_canceled(world, station, capsule, index):
    world.run(20)
    thruster, rate = capsule.thrusters[index], capsule.angular_velocity
    thruster.fault = "stuck_on"
    world.step()
    assert np.linalg.norm(capsule.angular_velocity - rate) > 5e-4 and not found(world)
    capsule.pilot = Hold(relative_to=station)
    world.run(0.9)
    assert found(world) == [(thruster.name, "stuck_on")]
    assert capsule.navigator.faults == {thruster.name: "stuck_on"}
    world.run(30)
    assert np.linalg.norm(capsule.position - (-36, 0.5, 0.2)) < 0.5 and len(world.events) == 1


@pytest.mark.parametrize(("health", "fault", "output"), [(0.0, "stuck_off", 0.0), (0.75, "weak", 0.5)])
@pytest.mark.parametrize("dt", [0.02, 0.1])
def test_lost_thrust_is_named_soon_after_it_is_first_asked_for(scattered, dt, health, fault, output):
    for seed in range(15):
        with sim3d.World(dt, seed) as world:
            ship = world.add(scattered, navigation="typical")
            array = ship.thrusters
            array[TOP_Y].health, version = health, array.version
            world.run(5)
            assert array.version == version and array.configuration.available_thrusts.min() == 400
            ship.pilot = Maneuver("slide_starboard")
            world.run(0.5 if dt == 0.1 else 3.0, until=lambda world=world: world.events)
            assert found(world) == [(TOP_Y, fault)]
            said = world.events[0].output
            assert said == pytest.approx(output, abs=0.13)
            assert array.configuration.available_thrusts.min() == pytest.approx(400 * said)


@pytest.mark.parametrize(("thruster", "fault"), [(TOP_Y, "stuck_on"), (OPPOSITE, "stuck_off")])
def test_two_faults_that_give_the_same_motion_are_told_apart_by_test(world, capsule, thruster, fault):
    capsule.thrusters[OPPOSITE].fire(5)
    world.run(1)
    capsule.thrusters[thruster].fault = fault
    world.run(1)
    assert found(world) == [(thruster, fault)]


def test_outside_loads_are_not_blamed_on_a_thruster(world, capsule):
    thruster, rng = capsule.thrusters[TOP_Y], np.random.default_rng(0)
    world.run(2)
    capsule.apply((50, 900, -300), (0, 100, 0), seconds=1)
    world.run(6)
    assert capsule.thrusters.impulse == 0
    capsule.apply(400 * thruster.direction, at=thruster.position, seconds=3)
    world.run(6)
    capsule.pilot = Hold()
    world.run(20, until=lambda: capsule.apply(*rng.normal(size=(2, 3)) * 100))
    assert world.events == []


@pytest.mark.parametrize("fault", ["stuck_on", "stuck_off"])
def test_two_thrusters_that_fail_together_are_both_named(world, capsule, fault):
    names = [TOP_Y, "rear_port_bottom_x"]
    world.run(2)
    for name in names:
        capsule.thrusters[name].fault = fault
        capsule.thrusters[name].fire(2 * (fault == "stuck_off"))
    world.run(4)
    assert sorted(found(world)) == [(name, fault) for name in names]


def test_a_valve_that_frees_itself_is_noticed_and_a_repair_is_told(world, capsule):
    thruster = capsule.thrusters[TOP_Y]
    for fault in ("stuck_on", None, "stuck_on"):
        thruster.fault = fault
        world.run(2)
    assert [event.kind for event in world.events] == ["fault_detected", "fault_cleared", "fault_detected"]
    thruster.repair()
    assert capsule.navigator.faults == {}
    world.run(2)
    assert len(world.events) == 3


def test_an_isolation_valve_is_closed(world):
    ship = world.add(sim3d.vary("capsule", thrusters={"*": {"isolation_valve": True}}), navigation="typical")
    ship.thrusters[TOP_Y].fault = "stuck_on"
    world.run(5)
    assert found(world) == [(TOP_Y, "stuck_on")] and world.events[0].isolated
    assert ship.thrusters.impulse < 400 and ship.thrusters.configuration.available_thrusts.min() == 0


def test_steady_errors_in_thrust_and_center_of_mass_are_learned(world):
    model = sim3d.vary("capsule", thrusters={"*": {"thrust_scatter": 0.05}})
    ship = world.add(model, navigation=Navigation.typical(center_of_mass_error=(0.1, -0.05, 0.08)))
    world.step()
    assert ship.estimate.center_of_mass - ship.center_of_mass == pytest.approx((0.1, -0.05, 0.08))
    for thruster in [*ship.thrusters] * 6:
        thruster.fire(0.4)
        world.run(0.5)
    true = ship.thrusters.hardware["primary"]
    assert (
        np.abs(ship.thrusters.configuration.available_thrusts - true).mean() < 0.3 * np.abs(400 - true).mean()
    )
    assert ship.estimate.center_of_mass == pytest.approx(ship.center_of_mass, abs=0.01)
    assert world.events == []


def test_what_the_ship_is_told_raises_no_alarm(world):
    tanks = (TankSpec(name="fuel", position=(0, 0, 0), propellant=6.0),)
    model = dataclasses.replace(sim3d.load_model("capsule"), tanks=tanks)
    model = sim3d.vary(model, thrusters={"*": {"specific_impulse": 200, "ramp_time": 0.2}})
    ship = world.add(model, navigation="typical")
    ship.pilot = Maneuver("slide_forward")
    changes = [
        lambda: setattr(ship, "power_limit", 1500),
        lambda: ship.add_cargo("crate", 4000, position=(0, 1, 0)),
        lambda: ship.thrusters.detach("rear_port_top_x"),
        lambda: ship.thrusters.attach("spare", (-2, 1.5, 1.5), (1, 0, 0), 300, specific_impulse=200),
    ]
    for change in changes:
        world.run(2)
        change()
    world.run(30)
    assert ship.tanks["fuel"].propellant == 0 and not ship.thrusters.configuration.available_thrusts.any()
    assert world.events == []


def test_a_ship_that_knows_its_faults_cancels_one_at_once(world):
    ship = world.add("capsule", navigation=Navigation.typical(knows_faults=True))
    ship.pilot = Hold()
    world.run(30)
    rate, ship.thrusters[TOP_Y].fault = ship.angular_velocity, "stuck_on"
    world.run(2)
    assert np.linalg.norm(ship.angular_velocity - rate) < 5e-4 and world.events == []
    with pytest.raises(InputError, match="knows_faults=False"):
        ship.navigator.declare_fault(TOP_Y, "stuck_on")


class Blamer:
    """A user's detector, which blames one thruster for any unasked push to starboard."""

    def update(self, ship, dt):
        readings = ship.readings
        if (
            readings.accelerometer[1] < -0.02
            and not readings.commanded_thrusts.any()
            and not ship.navigator.faults
        ):
            ship.navigator.declare_fault(TOP_Y, "stuck_on")


def test_a_users_detector_takes_the_place_of_ours(world, capsule):
    capsule.navigator.detector = Blamer()
    capsule.thrusters["rear_port_top_y"].fault = "stuck_on"
    world.run(3)
    assert found(world) == [(TOP_Y, "stuck_on")]
    assert capsule.thrusters.allocate((0, 0, 0), (0, 0, 0)).throttles[capsule.thrusters.index(OPPOSITE)] > 0.9


def test_new_sensors_keep_failures_findings_and_a_users_detector(world, capsule):
    capsule.thrusters[TOP_Y].fault = "stuck_on"
    world.run(2)
    capsule.sensors.fail("gps")
    detector = capsule.navigator.detector = Blamer()
    capsule.navigation = Navigation.typical(gps={"delay": 2})
    assert (capsule.sensors.failed, capsule.navigator.detector) == (("gps",), detector)
    assert capsule.navigator.faults == {TOP_Y: "stuck_on"}


@pytest.mark.parametrize("sticks", [True, False])
@pytest.mark.parametrize("ports", [("nose", "forward"), ("aft", "ring")])
def test_a_captured_ship_tells_a_stuck_thruster_from_its_mechanism(world, station, capsule, ports, sticks):
    port, station.navigation = capsule.ports[ports[0]], "typical"
    port.arrive(station.ports[ports[1]], closing_speed=0.1, lateral_offset=0.08, pitch_yaw_deg=3)
    assert world.run(5, until=lambda: port.stage == "captured")
    capsule.thrusters[TOP_Y].fault = "stuck_on" if sticks else None
    world.observers.append(lambda: capsule.thrusters.steer((0, 0, 0), (0, 0, 0)))
    assert world.run(120, until=lambda: port.docked_to)
    assert found(world) == [(TOP_Y, "stuck_on")] * sticks
    assert not [event for event in world.events if event.mishap]
