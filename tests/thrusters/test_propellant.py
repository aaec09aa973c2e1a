import math

import numpy as np
import pytest
from pytest import approx

import sim3d
from sim3d.controllers import Maneuver
from sim3d.model.spec import TankSpec
from tests.thrusters.ships import G0, INERTIA, MASS, hull_motion, model, thruster

FLOW = 5000 / (200 * G0)


def rocket(position=(0, 0, 0), radius=0.0, **options):
    tank = TankSpec(name="fuel", position=position, propellant=3000, radius=radius)
    return model(thruster(max_thrust=5000, specific_impulse=200, **options), tanks=(tank,))


@pytest.mark.parametrize("dt", [0.1, 7])
def test_a_burn_to_empty_matches_the_rocket_equation_and_then_ends(dt):
    with sim3d.World(dt=dt, wear=False) as world:
        ship = world.add(rocket((-2, 0, 0)))
        ship.thrusters["main"].fire(5000)
        world.run(1300)
        assert ship.velocity == approx([200 * G0 * math.log(4), 0, 0], rel=1e-9)
        assert ship.mass == approx(MASS) and ship.tanks["fuel"].propellant == 0
        assert ship.thrusters["main"].thrust == ship.power_draw == 0
        assert ship.thrusters.allocate((1, 0, 0), (0, 0, 0)).fraction == 0
        ship.tanks["fuel"].propellant = 10
        assert ship.mass == approx(MASS + 10) and ship.thrusters["main"].available_thrust == 5000


def test_no_propellant_goes_while_nothing_fires(world):
    ship = world.add(rocket(ramp_time=0.1), angular_velocity=(0.1, 0.2, 0))
    ship.thrusters["main"].fire(1)
    world.run(2)
    left, mass = ship.tanks["fuel"].propellant, ship.mass
    world.run(100)
    assert (ship.tanks["fuel"].propellant, ship.mass) == (left, mass) and left == approx(3000 - FLOW)


@pytest.mark.parametrize(("health", "burned"), [(1, FLOW), (0.75, FLOW), (0.5, 0)])
def test_a_damaged_thruster_burns_what_was_commanded_and_a_dead_one_nothing(world, health, burned):
    ship = world.add(rocket(health=health))
    ship.thrusters["main"].fire(2, throttle=0.5)
    world.run(3)
    assert 3000 - ship.tanks["fuel"].propellant == approx(burned)


def test_mass_center_and_inertia_follow_the_propellant(world):
    ship = world.add(rocket((-2, 0, 0), radius=0.8))
    ship.thrusters["main"].fire(400)
    world.run(400)
    left = 3000 - 400 * FLOW
    spread = MASS * left / (MASS + left) * 2**2
    assert ship.mass == approx(MASS + left)
    assert ship.center_of_mass == approx([-2 * left / (MASS + left), 0, 0])
    assert ship.inertia == approx(np.diag(np.add(INERTIA, [0, spread, spread]) + 0.4 * left * 0.8**2))


def test_each_thruster_draws_on_its_own_tank(world):
    tanks = tuple(TankSpec(name=name, position=(0, 0, 0), propellant=1) for name in "ab")
    ship = world.add(model(*(thruster(name, specific_impulse=100, tank=name) for name in "ab"), tanks=tanks))
    ship.thrusters.command([100, 1])
    world.run(20)
    assert [tank.propellant for tank in ship.tanks.values()] == approx([0, 1 - 1 / G0])
    assert ship.thrusters.configuration.available_thrusts.tolist() == [0, 100]


def test_burning_does_not_make_the_hull_jump(world):
    pair = [
        thruster(name, direction=(sign, 0, 0), max_thrust=5e4, specific_impulse=50)
        for name, sign in zip("ab", (1, -1), strict=True)
    ]
    ship = world.add(model(*pair, tanks=(TankSpec(name="fuel", position=(1, 2, 3), propellant=3000),)))
    before = hull_motion(ship)
    ship.thrusters.command([20, 20])
    world.run(20)
    assert ship.mass == approx(MASS) and hull_motion(ship) == approx(before, abs=1e-9)


def test_a_thrusters_mass_comes_and_goes_without_a_jump(world):
    ship = world.add(model(), velocity=(1, 2, 3), angular_velocity=(0.1, -0.2, 0.3))
    world.run(1)
    before = hull_motion(ship)
    ship.thrusters.attach("heavy", (0, 5, 0), (1, 0, 0), 100, mass=250)
    assert ship.mass == MASS + 250 and ship.center_of_mass == approx([0, 1, 0])
    assert hull_motion(ship) == approx(before, abs=1e-12)
    world.run(1)
    before = hull_motion(ship)
    ship.thrusters.detach("heavy")
    assert ship.mass == MASS and ship.inertia == approx(np.diag(INERTIA), abs=1e-9)
    assert hull_motion(ship) == approx(before, abs=1e-12)


def test_leverage_follows_the_center_of_mass_as_a_tank_drains(world):
    sides = [thruster(f"t{y}", (0, y, 0), max_thrust=5000, specific_impulse=200) for y in (-2, 2)]
    ship = world.add(model(*sides, tanks=(TankSpec(name="fuel", position=(0, 1, 0), propellant=300),)))
    ship.pilot = Maneuver("slide_forward", 50)
    world.run(50)
    assert ship.tanks["fuel"].propellant < 100 and ship.angular_velocity == approx([0, 0, 0], abs=1e-9)
