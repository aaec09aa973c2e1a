"""Every pilot ends, with success or the true cause, and spinning targets are no exception."""

import math

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Approach, Dock, Hold, Maneuver, Move, Undock


def fueled(propellant):
    return sim3d.vary(
        "capsule", thrusters={"*": {"specific_impulse": 220}}, tanks={"fuel": {"propellant": propellant}}
    )


def client():
    builder = sim3d.ShipBuilder("client").box((3, 2, 2), mass=2000)
    builder.box((1, 12, 0.05), mass=100, position=(-1, 0, 1.1), part="panel")
    return builder.port("port", kind="drogue", position=(2.1, 0, 0)).build()


def test_a_ship_that_a_stuck_thruster_shakes_keeps_away_from_the_port(world, finish):
    model = sim3d.vary("capsule", mass=300, thrusters={"*": {"min_on_time": 0.1}})
    station, ship = world.add("station"), world.add(model, position=(-30, 0, 0))
    ship.pilot = pilot = Dock(ship.ports["nose"], station.ports["forward"])
    assert world.run(300, until=lambda: pilot.distance < 2)
    ship.thrusters["front_port_top_y"].fault = "stuck_on"
    assert finish(ship, pilot) < 1 and "stuck on" in pilot.failure
    world.run(100)
    assert not world.events


def test_an_empty_tank_is_named_and_the_failure_outlasts_a_lucky_capture(world):
    station, ship = world.add("station"), world.add(fueled(50), position=(-30, 0, 0))
    pilot = ship.pilot = Dock(ship.ports["nose"], station.ports["forward"])
    assert world.run(200, until=lambda: pilot.distance < 0.3)
    ship.tanks["fuel"].propellant = 0
    world.run(60)
    assert ship.docked_ships == [station]
    assert (pilot.stage, pilot.failure) == ("failed", "the tank 'fuel' is empty")


@pytest.mark.parametrize(
    ("model", "force", "reason"),
    [
        (fueled(0.2), 20, "the tank 'fuel' is empty"),
        ("capsule", 3000, "the thrusters cannot hold the ship against a steady force of 3000 N"),
    ],
    ids=["dry", "overpowered"],
)
def test_a_hold_that_loses_control_says_so(world, finish, model, force, reason):
    ship = world.add(model)
    finish(ship, pilot := Hold())
    ship.apply((force, 0, 0), seconds=100)
    world.run(60)
    assert pilot.failure == reason


@pytest.mark.parametrize("make", [lambda: Move((5, 0, 0)), lambda: Maneuver("slide_up", 5)])
def test_a_collision_is_never_a_success(world, finish, make):
    ship = world.add("capsule", "ours")
    world.add("freeflyer", "stray", position=(0, 0, 4), velocity=(0, 0, -3))
    world.observers.append(world.events.clear)
    finish(ship, pilot := make())
    assert pilot.failure.startswith("'ours' collided with 'stray'")


def test_a_latch_that_breaks_undoes_a_docking(world, finish):
    station = world.add("station")
    ship = world.add(sim3d.vary("capsule", ports={"nose": {"break_force": 2e4}}), position=(-28, 0, 0))
    finish(ship, pilot := Dock(ship.ports["nose"], station.ports["forward"]))
    assert pilot.failure is None
    ship.apply((-1e5, 0, 0))
    world.run(1)
    assert "the latch between 'capsule' and 'station' broke" in pilot.failure


def test_a_chase_ends_by_its_deadline():
    with sim3d.World(dt=1) as world:
        hare, ship = world.add("courier", position=(100, 0, 0)), world.add("capsule")
        hare.pilot, ship.pilot = Maneuver("slide_forward", level=0.1), Approach(hare)
        world.step()
        deadline = ship.pilot.deadline
        assert world.run(deadline, until=lambda: ship.pilot.done) and world.time <= deadline
        assert ship.pilot.failure


def test_too_little_power_for_a_pulse_is_named_at_once(world):
    station, ship = world.add("station"), world.add("capsule", position=(-60, 0, 0))
    ship.power_limit = 20
    pilot = ship.pilot = Dock(ship.ports["nose"], station.ports["forward"])
    world.step()
    assert "the power limit of 20 W" in pilot.failure


@pytest.mark.parametrize(
    ("model", "port", "rates"), [("station", "forward", (3, 0, 0)), (client(), "port", (0, 0, 5))]
)
def test_it_docks_with_a_spinning_target_that_it_can_follow(world, finish, model, port, rates):
    target = world.add(model, angular_velocity=np.radians(rates))
    ship = world.add("capsule", position=(-50, 10, 5))
    finish(ship, pilot := Dock(ship.ports["nose"], target.ports[port]))
    assert pilot.failure is None and not any(event.mishap for event in world.events)
    assert ship.thrusters.impulse / ship.mass < 5
    if rates[2]:
        finish(ship, leaving := Undock(pilot.port, distance=200))
        assert "turn too fast" in leaving.failure and ship.docked_ships == [target]


def test_it_refuses_a_spin_that_would_take_more_than_all_its_thrust(world, finish):
    ship = world.add("capsule", position=(-50, 10, 5))
    # Mated, its center of mass would circle 6 m out, and it has 0.107 m/s^2.
    target = world.add(client(), angular_velocity=(0, 0, math.sqrt(0.107 / 6)))
    assert finish(ship, pilot := Dock(ship.ports["nose"], target.ports["port"])) < 1
    assert "turns too fast" in pilot.failure
