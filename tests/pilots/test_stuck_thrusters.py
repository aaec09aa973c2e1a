"""Flying with a thruster stuck on, which the others cancel in every step."""

import copy

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Dock, Hold
from tests.pilots.docking_trials import generated, trial_of

STUCK = "front_port_top_y"
SCATTER = {"thrust_scatter": 0.03, "alignment_scatter_deg": 0.5}


def light_capsule(**thrusters):
    """One shortest pulse changes its speed by 0.07 m/s."""
    return sim3d.vary("capsule", mass=300, thrusters={"*": {"min_on_time": 0.05, **thrusters}})


def assert_docks(world, pilot):
    assert world.run(3000, until=lambda: pilot.done) and pilot.stage == "docked", pilot.failure
    assert not any(e.kind == "collision" or (e.kind == "contact" and e.exceeded) for e in world.events)


def test_whole_pulses_cancel_it_in_every_step(world):
    ship = world.add(light_capsule())
    ship.thrusters[STUCK].fault = "stuck_on"
    ship.pilot = Hold()
    for _ in range(20):
        world.step()
        on_times = ship.thrusters.thrusts / 400 * world.dt
        assert on_times.max() == pytest.approx(world.dt) and on_times[on_times > 0].min() > 0.05 - 1e-12
        assert np.abs([ship.velocity, ship.angular_velocity]).max() < 1e-8


@pytest.mark.parametrize("seed", [3, 6, 21, 35, 59])
def test_generated_ships_with_coarse_pulses_dock(seed):
    trial = trial_of(generated, seed)
    with sim3d.World(trial.dt) as world:
        target, ship = world.add(**trial.target), world.add(**trial.chaser)
        ship.thrusters[seed % len(ship.thrusters)].fault = "stuck_on"
        ship.pilot = Dock(ship.ports["port"], target.ports["port"])
        assert_docks(world, ship.pilot)


@pytest.mark.parametrize("navigation", [None, "typical"])
def test_scatter_in_the_thrusters_that_cancel_it_is_trimmed_out(world, navigation):
    model = sim3d.vary("capsule", mass=1000, thrusters={"*": SCATTER})
    station, ship = world.add("station"), world.add(model, position=(-30, 0, 0), navigation=navigation)
    ship.thrusters[STUCK].fault = "stuck_on"
    ship.pilot = Dock(ship.ports["nose"], station.ports["forward"])
    assert_docks(world, ship.pilot)


def test_a_ship_that_cannot_cancel_it_brakes_at_a_slant():
    trial = generated(np.random.default_rng([153, *b"generated_with_fault"]), 153)
    with sim3d.World(trial.dt) as world:
        target, ship = world.add(**trial.target), world.add(**trial.chaser)
        ship.pilot = pilot = Dock(ship.ports["port"], target.ports["port"])
        assert world.run(2000, until=lambda: pilot.distance < 28.5)
        ship.thrusters["t13"].fault = "stuck_on"
        world.run(200)
        assert "with 't13' stuck on, the thrusters cannot give" in pilot.failure
        assert not world.events and pilot.distance > 50


def test_a_copy_goes_on_alike(world):
    ship = world.add(light_capsule(**SCATTER), name="ship", velocity=(0.3, 0, 0))
    ship.thrusters[STUCK].fault = "stuck_on"
    ship.pilot = Hold()
    world.run(1)
    with copy.deepcopy(world) as other:
        world.run(3)
        other.run(3)
        assert np.array_equal(other.ships["ship"].position, ship.position)
