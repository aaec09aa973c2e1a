"""Orbits with contact, stacks, saved states, scenarios and recordings."""

import copy
import math
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim3d
from sim3d import Orbit
from sim3d.controllers import Push
from sim3d.scenario.report import report

ORBIT = Orbit(400e3, 51.6)


def latched(world):
    station, capsule = world.add("station", position=(300, 40, -20)), world.add("capsule")
    world.run(200)
    nose, forward = capsule.ports["nose"], station.ports["forward"]
    nose.arrive(forward, closing_speed=0.08, lateral_offset=0.04)
    capsule.pilot = Push(nose, forward)
    assert world.run(400, until=lambda: capsule.pilot.done)
    assert nose.docked_to is forward
    return station, capsule


@pytest.mark.parametrize("dt", [0.1, 10.0])
def test_a_contact_test_latches_and_the_stack_flies_as_one_body(dt):
    with sim3d.World(dt, orbit=Orbit(400e3, 51.6, drag=False)) as world:
        station, capsule = latched(world)
        contact = world.events[0]
        assert (contact.closing_speed, contact.lateral_offset) == pytest.approx((0.08, 0.04), abs=1e-3)
        assert capsule.ports["nose"].position == pytest.approx(station.ports["forward"].position, abs=5e-3)
        assert math.dist(capsule.ports["nose"].position, capsule.position) < 5
        assert np.linalg.norm(capsule.ports["nose"].latch_load[0]) < 5

        model = sim3d.ShipBuilder().sphere(1, mass=1).build()
        alone = sim3d.World(dt, orbit=Orbit.from_state(*station.inertial[:2], drag=False))
        twin = alone.add(model)
        twin.body[:] = station.stack
        twin.body["position"] -= station.body["position"]
        twin.body["velocity"] -= station.body["velocity"]
        world.run(600), alone.run(600)
        center = sum(ship.mass * ship.inertial.position for ship in (station, capsule)) / twin.mass
        assert center == pytest.approx(twin.inertial.position, abs=1e-3)
        assert station.inertial.orientation == pytest.approx(twin.inertial.orientation, abs=1e-7)


def test_a_latch_carries_the_same_load_as_in_zero_gravity():
    loads = []
    for orbit in (None, ORBIT):
        with sim3d.World(orbit=orbit) as world:
            _, capsule = latched(world)
            capsule.apply((0, 2000, 0))
            world.step()
            loads.append(np.ravel(capsule.ports["nose"].latch_load))
    assert loads[1] == pytest.approx(loads[0], abs=30)


def test_collisions_are_told_in_the_world_frame():
    model = sim3d.ShipBuilder().sphere(1, mass=100).build()
    with sim3d.World(orbit=ORBIT) as world:
        world.run(1000)
        world.add(model, "a", position=(2000, 0, 0))
        hitter = world.add(model, "b", position=(2000, 2.5, 0), velocity=(0, -1, 0))
        assert world.run(2, until=lambda: world.contacts)
        (contact,), (event,) = world.contacts, world.events
        assert event.point == pytest.approx((2000, 1, 0), abs=0.01)
        assert contact.point == pytest.approx((2000, 1, 0), abs=0.01)
        assert np.abs(contact.force) / np.linalg.norm(contact.force) == pytest.approx((0, 1, 0), abs=0.01)
        assert hitter.velocity[1] == pytest.approx(-0.35, abs=0.02)


def test_placing_sets_only_what_is_given():
    with sim3d.World(orbit=ORBIT) as world:
        ship, other = world.add("capsule", velocity=(1, 0, 0)), world.add("capsule", position=(0, 50, 0))
        world.run(300)
        turn, velocity = Rotation.from_euler("z", 1).as_quat(), ship.velocity
        ship.place(position=(5, -900, 70), orientation=turn)
        with pytest.raises(sim3d.Sim3dError, match="would overlap"):
            ship.position = other.position
        assert ship.position == pytest.approx((5, -900, 70))
        assert ship.velocity == pytest.approx(velocity)
        assert ship.orientation == pytest.approx(turn)
        ship.add_cargo("ballast", ship.mass, (2, 0, 0))
        assert ship.position == pytest.approx((5 + math.cos(1), -900 + math.sin(1), 70))


def test_copies_and_restored_states_go_on_bit_for_bit():
    with sim3d.World(orbit=ORBIT) as world:
        _, capsule = latched(world)
        capsule.apply((0, 0, 50), frame="world", seconds=20)
        saved, copies = world.save_state(), [copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
        then = capsule.position

        def flown(each):
            each.run(30)
            return each.ships["capsule"].position.tolist(), each.ships["capsule"].inertial.velocity.tolist()

        end = flown(world)
        world.restore_state(saved)
        assert capsule.position.tolist() == then.tolist()
        assert [flown(each) for each in (world, *copies)] == [end] * 3


def scenario(**orbit):
    return {
        "duration": 60,
        "orbit": orbit,
        "ship": [{"name": "a", "model": "capsule", "position": [0, 0, 100]}],
    }


def test_a_scenario_flies_in_orbit_and_its_recording_keeps_the_sky(tmp_path):
    with (
        sim3d.Run(scenario(altitude=400e3, inclination_deg=51.6)) as run,
        sim3d.Recorder(run.world, tmp_path),
    ):
        assert run.fly().ok
    with sim3d.World(orbit=ORBIT) as world:
        ship = world.add("capsule", position=(0, 0, 100))
        world.run(60)
    told = report(run)
    assert told["ships"]["a"]["inertial"]["position"] == ship.inertial.position.tolist()
    assert told["orbit"]["period"] == ORBIT.period
    last = sim3d.Recording(tmp_path).at(60)
    assert last.figures[0].position == tuple(ship.position)
    assert last.sky.sun == tuple(world.sun)
    assert math.dist(last.sky.center, ship.position) - last.sky.radius == pytest.approx(ship.altitude)


def test_a_run_ends_when_a_ship_reaches_the_planet():
    falling = scenario(altitude=20e3, body="moon") | {"duration": 600}
    falling["ship"][0]["velocity"] = [0, 0, -200]
    assert sim3d.Run(falling).fly().cause == "planet"


@pytest.mark.parametrize(
    ("orbit", "words"),
    [
        ({"altitude": 400}, "in meters"),
        ({"inclination_deg": 5}, "give altitude"),
        ({"altitud": 4e5}, "altitude"),
    ],
)
def test_a_bad_orbit_table_is_named(orbit, words):
    with pytest.raises(sim3d.Sim3dError, match=words):
        sim3d.Run(scenario(**orbit))
