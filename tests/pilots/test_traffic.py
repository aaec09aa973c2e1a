"""Pilots among other ships."""

import copy
import math
import pickle

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Approach, Dock, Hold, Move, Undock


def collisions(world):
    return [event for event in world.events if event.kind == "collision"]


def docking(world, station, position, name=None, port="forward"):
    ship = world.add("capsule", name=name, position=position)
    ship.pilot = Dock(ship.ports["nose"], station.ports[port])
    return ship, ship.pilot


@pytest.mark.parametrize(("model", "out", "aside"), [("capsule", 8, 5), ("freeflyer", 4, 0)])
def test_a_ship_parked_in_the_corridor_is_named_and_not_touched(world, finish, model, out, aside):
    station = world.add("station")
    target = station.ports["forward"]
    world.add(model, "parked", position=target.position + out * target.axis + (0, aside, 0))
    ship, pilot = docking(world, station, (-60, 10, 5))
    assert finish(ship, pilot) > 300
    assert (pilot.failure, world.events) == ("'parked' is in the way", [])


def test_it_docks_once_the_ship_in_the_corridor_has_left(world, finish):
    station = world.add("station")
    parked = world.add("capsule", "parked", position=(-30, 0, 0))
    ship, pilot = docking(world, station, (-60, 10, 5))
    assert world.run(200, until=lambda: pilot.blocker is parked)
    assert pilot.stage == "giving way"
    parked.pilot = Move((0, 0, -30))
    finish(ship, pilot)
    assert (pilot.stage, collisions(world)) == ("docked", [])


@pytest.mark.parametrize("make", [Move, Hold, Approach])
@pytest.mark.parametrize(
    "start", [((30, 0, 0), (0, 0, 0)), ((30, -40, 0), (0, 0.7, 0)), ((150, 0, 0), (-1, 0, 0))]
)
def test_a_traveler_misses_a_parked_a_crossing_and_an_oncoming_ship(world, finish, make, start):
    ship = world.add("capsule")
    world.add("capsule", position=start[0], velocity=start[1])
    finish(ship, pilot := make((60, 0, 0)))
    assert (pilot.failure, world.events) == (None, [])
    assert ship.position == pytest.approx((60, 0, 0), abs=0.05)


def test_a_goal_inside_another_ship_is_refused_untouched(world, finish):
    ship, _ = world.add("capsule"), world.add("capsule", "other", position=(30, 1, 0))
    finish(ship, pilot := Approach((30, 0, 0)))
    assert (pilot.failure, world.events) == ("'other' is in the way", [])


def test_a_ship_that_holds_steps_aside_and_returns(world, finish):
    ship = world.add("capsule")
    finish(ship, pilot := Hold())
    world.add("corsair", position=(-100, 0, 0), velocity=(0.8, 0, 0))
    world.run(400)
    assert (pilot.stage, pilot.failure, world.events) == ("holding", None, [])
    assert math.hypot(*ship.position) < 0.02


def test_a_ship_that_is_added_to_a_crowd_is_noticed_at_the_next_review(world):
    ship = world.add("capsule")
    for number in range(80):
        world.add("freeflyer", position=(1000, 10 * number, 0))
    ship.pilot = Hold()
    world.run(0.5)
    newcomer = world.add("capsule", position=(0, 40, 0), velocity=(0, -1, 0))
    world.run(2.5)
    assert ship.pilot.blocker is newcomer


def test_a_station_that_holds_does_not_dodge_a_ship_that_docks(world, finish):
    station = world.add("station")
    station.pilot = Hold()
    ship, pilot = docking(world, station, (-40, 0, 0))
    assert world.run(200, until=lambda: world.events)
    assert station.thrusters.impulse == 0
    finish(ship, pilot)
    assert pilot.failure is None


def test_a_ship_can_fly_toward_one_that_follows_it(world, finish):
    leader, follower = world.add("capsule"), world.add("capsule", position=(-20, 0, 0))
    finish(follower, Hold(relative_to=leader))
    finish(leader, Move((-50, 0, 0)))
    assert world.events == [] and leader.thrusters.impulse / leader.mass < 1.1


def test_undock_stays_docked_while_its_way_is_blocked(world, finish):
    station = world.add("station")
    ship, pilot = docking(world, station, (-30, 0, 0))
    finish(ship, pilot)
    world.add("capsule", "behind", position=ship.position - (10, 0, 0), velocity=ship.velocity)
    finish(ship, leaving := Undock(pilot.port))
    assert (leaving.failure, ship.docked_ships) == ("'behind' is in the way", [station])


def test_a_ship_that_will_not_fit_is_told_before_it_starts(world):
    builder = (
        sim3d.ShipBuilder("horned").box((2, 2, 2), mass=1000).box((12, 0.2, 0.2), mass=10, position=(5, 1, 0))
    )
    builder.port("nose", (1, 0, 0))
    for corner in np.array(np.meshgrid(*[[-1.0, 1.0]] * 3)).reshape(3, -1).T:
        for k in range(3):
            builder.thruster(f"t{corner}{k}", corner, -corner[k] * np.eye(3)[k], 50)
    station, ship = world.add("station"), world.add(builder.build(), position=(-80, 0, 0))
    pilot = ship.pilot = Dock(ship.ports["nose"], station.ports["forward"])
    world.step()
    assert "'horned' does not fit at port 'forward' of 'station'" in pilot.failure
    assert ship.thrusters.impulse == 0


@pytest.mark.parametrize("count", [2, 3])
def test_ships_that_are_told_to_dock_with_each_other_do_not_chase(world, count):
    ships = [world.add("capsule", position=place) for place in [(0, 0, 0), (30, 5, 2), (15, 30, 0)][:count]]
    for ship, target in zip(ships, np.roll(ships, -1), strict=True):
        ship.pilot = Dock(ship.ports["aft"], target.ports["aft"])
    assert world.run(400, until=lambda: all(ship.pilot.done for ship in ships))
    assert sum(len(ship.docked_ships) for ship in ships) == 2 and collisions(world) == []
    assert sum(ship.thrusters.impulse / ship.mass for ship in ships) < 4
    assert count == 3 or [ship.pilot.stage for ship in ships] == ["docked", "docked"]


def test_two_ships_for_one_port_take_turns(world):
    station = world.add("station")
    (_, first), (ship, second) = (docking(world, station, (-45, y, 3)) for y in (8, -9))
    assert world.run(300, until=lambda: second.done)
    assert (first.failure, second.failure) == (None, "port 'forward' of 'station' is in use")
    assert ship.thrusters.impulse == 0


def test_a_tug_docks_and_undocks_the_port_of_its_load(world, finish):
    station, tug = (
        world.add("station"),
        world.add("capsule", "tug", position=(-62, 0, 0), orientation=(0, 0, 1, 0)),
    )
    load = world.add("capsule", "load", position=(-50, 0, 0))
    finish(tug, Dock(tug.ports["aft"], load.ports["aft"]))
    both = tug.stack_mass_properties
    assert (both.mass, *both.center) == pytest.approx((30_000, -3.877, 0, 0), abs=0.01)
    finish(tug, pilot := Dock(load.ports["nose"], station.ports["forward"]))
    assert pilot.failure is None and load.ports["nose"].docked_to is station.ports["forward"]
    finish(tug, leaving := Undock(load.ports["nose"]))
    assert (leaving.failure, tug.docked_ships, collisions(world)) == (None, [load], [])


def test_a_copy_goes_on_bit_for_bit_while_pilots_give_way(world):
    station = world.add("station", angular_velocity=(0, 0, 0.01))
    ship, _ = docking(world, station, (-70, 10, 5))
    holder = world.add("capsule", position=(0, 200, 0))
    holder.pilot = Hold()
    world.add("capsule", position=(-30, 200, 0), velocity=(0.5, 0, 0))
    world.run(20)
    assert (ship.pilot.stage, holder.pilot.stage) == ("meet the port", "giving way")
    worlds = [world, copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    ends = []
    for each in worlds:
        each.run(80)
        ends.append([ship.position.tolist() for ship in each.ships.values()])
    for each in worlds[1:]:
        each.close()
    assert ends[0] == ends[1] == ends[2]


def test_a_ship_at_the_point_of_contact_does_not_brake_for_a_distant_one(world, finish):
    station = world.add("station")
    ship, pilot = docking(world, station, (-30, 0, 0))
    assert world.run(200, until=lambda: pilot.distance < 0.2)
    world.add("freeflyer", position=np.add(ship.position, (0, 0, 50)), velocity=(0, 0, -1))
    finish(ship, pilot)
    assert (pilot.failure, world.events[0].exceeded) == (None, [])
