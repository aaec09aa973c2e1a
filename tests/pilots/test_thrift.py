"""Propellant, against the least that physics asks."""

import math

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Dock, Hold, HoldAttitude, Maneuver
from sim3d.errors import InputError

COARSE = sim3d.vary("capsule", mass=300, thrusters={"*": {"max_thrust": 1000}})


def spent_holding(model, dt, pilot, force, seconds):
    """N s, and the farthest that the ship strays along any axis, once it has settled."""
    with sim3d.World(dt=dt, wear=False) as world:
        ship = world.add(model, angular_velocity=(0.01, 0.005, -0.01))
        ship.pilot = pilot
        ship.apply(force, seconds=1e4)
        world.run(60)
        before = ship.thrusters.impulse
        strays = [world.run(seconds / 50) or np.abs(ship.position).max() for _ in range(50)]
        assert (pilot.done, pilot.failure) == (True, None)
        return ship.thrusters.impulse - before, max(strays)


@pytest.mark.parametrize("dt", [0.005, 0.025, 0.1, 1])
def test_holding_against_a_steady_force_costs_what_cancels_it(dt):
    spent, _ = spent_holding("capsule", dt, Hold(), (6, -10, 16), 100)
    # Its thrusters lie along the axes.
    assert 0.95 < spent / ((6 + 10 + 16) * 100) < 1.2


@pytest.mark.parametrize("dt", [0.01, 0.025, 1])
def test_holding_still_costs_nothing(dt):
    assert spent_holding("capsule", dt, HoldAttitude(), (0, 0, 0), 300)[0] == 0


@pytest.mark.parametrize("dt", [0.01, 0.1])
def test_a_wide_deadband_lets_coarse_pulses_hold_at_the_least_cost(dt):
    spent, stray = spent_holding(COARSE, dt, Hold(deadband=1, deadband_deg=5), (1, 0, 0), 600)
    assert spent < 1.2 * 600 and stray < 1


def test_a_narrow_deadband_is_kept():
    assert spent_holding("capsule", 0.1, Hold(deadband=0.001), (5, 0, 0), 100)[1] < 0.0011


@pytest.mark.parametrize("bad", [{"deadband": 0}, {"deadband_deg": -1}, {"deadband": "wide"}])
def test_a_bad_deadband_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Hold(**bad)


def test_coarse_pulses_dock_on_a_small_tank(world, finish):
    model = sim3d.vary(COARSE, thrusters={"*": {"specific_impulse": 220}}, tanks={"fuel": {"propellant": 3}})
    station, ship = world.add("station"), world.add(model, position=(-65, 10, 5))
    finish(ship, pilot := Dock(ship.ports["nose"], station.ports["forward"]))
    assert pilot.failure is None and ship.tanks["fuel"].propellant > 0.5


def test_a_gentle_slide_fires_nothing_against_itself(world):
    model = sim3d.vary("capsule", center_of_mass=(1.2, 0.3, -0.2), thrusters={"*": {"min_on_time": 0}})
    ship = world.add(model)
    ship.pilot = Maneuver("slide_port", seconds=10, level=0.2)
    world.run(10)
    assert ship.thrusters.impulse == pytest.approx(ship.mass * ship.velocity[1], rel=1e-6)


@pytest.mark.parametrize(("tanks", "name"), [(None, "hull"), ({"fuel": {"propellant": 500}}, "fuel")])
def test_a_specific_impulse_always_costs_propellant(world, tanks, name):
    ship = world.add(sim3d.vary("capsule", thrusters={"*": {"specific_impulse": 290}}, tanks=tanks))
    mass, full = ship.mass, ship.tanks[name].propellant
    ship.thrusters[0].fire(10)
    world.run(11)
    burned = 400 * 10 / (290 * 9.80665)
    assert (mass - ship.mass, full - ship.tanks[name].propellant) == pytest.approx((burned, burned))


def test_a_thruster_that_is_attached_later_burns_propellant_too(world):
    ship = world.add("capsule")
    ship.thrusters.attach("kick", (0, 0, 0), (1, 0, 0), 1e4, specific_impulse=100).fire(10)
    world.run(10)
    assert ship.velocity[0] == pytest.approx(100 * 9.80665 * math.log(15_000 / ship.mass))
    assert ship.mass < 14_900


def test_a_misspelled_tank_is_not_taken_for_a_new_one():
    model = sim3d.vary("capsule", tanks={"fuel": {"propellant": 500}})
    with pytest.raises(sim3d.Sim3dError, match="fuel"):
        sim3d.vary(model, tanks={"fule": {"propellant": 100}})
