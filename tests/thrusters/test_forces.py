import numpy as np
import pytest
from pytest import approx

import sim3d
from sim3d.controllers import Maneuver
from tests.thrusters.ships import INERTIA, MASS, firing, model, thruster


def test_a_lone_bow_thruster_both_slides_and_turns_the_ship(world):
    ship = world.add(model(thruster("bow", (3, 0, 0), (0, 1, 0))))
    ship.thrusters["bow"].fire(0.01)
    world.step()
    assert np.linalg.norm(ship.velocity) == approx(100 * 0.01 / MASS, rel=1e-9)
    assert ship.velocity[1] == approx(100 * 0.01 / MASS, rel=1e-6)
    assert ship.angular_velocity == approx([0, 0, 3 * 100 * 0.01 / INERTIA[2]], abs=1e-12)


def test_force_is_the_steps_mean_at_the_mid_step_attitude(world):
    ship = world.add(model(thruster()), angular_velocity=(0, 0, 0.2))
    ship.thrusters["main"].fire(0.03)
    world.step()
    assert ship.thrusters["main"].thrust == approx(30)
    assert ship.velocity == approx(np.array([np.cos(0.01), np.sin(0.01), 0]) * 3 / MASS, abs=1e-12)


@pytest.mark.parametrize("dt", [0.1, 0.01, 0.07])
@pytest.mark.parametrize("on_time", [0.003, 0.1, 0.25, 1.0])
def test_a_pulse_gives_exactly_its_impulse(dt, on_time):
    with sim3d.World(dt=dt) as world:
        ship = world.add(model(thruster()))
        ship.thrusters.command([on_time], [0.5])
        world.run(1.2)
        assert ship.velocity == approx([50 * on_time / MASS, 0, 0], rel=1e-12)
        assert ship.thrusters.impulse == approx(50 * on_time, rel=1e-12)


def test_equal_thrusters_fired_against_each_other_cancel_exactly(world):
    way = np.array([0.3, -0.5, 0.7])
    ship = world.add(model(thruster("a", (1, 2, 3), tuple(way)), thruster("b", (1, 2, 3), tuple(-way))))
    for each in ship.thrusters:
        each.fire(1.234)
    world.run(2)
    assert ship.thrusters.impulse == approx(246.8)
    assert not ship.velocity.any() and not ship.angular_velocity.any()


def test_any_mix_fired_by_hand_adds_up(world):
    ship = world.add("cruiser")
    layout, rng = ship.thrusters.configuration, np.random.default_rng(0)
    seconds = rng.uniform(0, 1e-4, len(ship.thrusters))
    for each, on_time in zip(ship.thrusters, seconds, strict=True):
        each.fire(on_time)
    world.step()
    impulses = layout.directions * (layout.max_thrusts * seconds)[:, None]
    assert ship.mass * ship.velocity == approx(impulses.sum(axis=0), rel=1e-3)
    assert ship.inertia @ ship.angular_velocity == approx(
        np.cross(layout.positions, impulses).sum(axis=0), rel=1e-3
    )


def spin_after(name, ship, world):
    ship.angular_velocity, ship.pilot = (0, 0, 0), Maneuver(name, 0.1)
    world.step()
    return ship.angular_velocity[2]


def test_an_uneven_ship_turns_faster_one_way(world):
    ship = world.add("corsair")
    assert spin_after("yaw_port", ship, world) > -1.2 * spin_after("yaw_starboard", ship, world) > 0


def test_more_thrusters_turn_a_ship_faster(world):
    ship = world.add(model(thruster("a", (1, 0, 0), (0, 1, 0)), thruster("b", (-1, 0, 0), (0, -1, 0))))
    before = spin_after("yaw_port", ship, world)
    ship.thrusters.attach("c", (1, 0, 0), (0, 1, 0), 100)
    ship.thrusters.attach("d", (-1, 0, 0), (0, -1, 0), 100)
    assert spin_after("yaw_port", ship, world) == approx(2 * before)


def test_main_engines_take_part_only_if_asked_for(world):
    ship = world.add("courier")
    main = ship.thrusters.configuration.main
    fine = ship.thrusters.allocate((2e6, 0, 0), (0, 0, 0))
    assert fine.fraction < 0.1 and not fine.throttles[main].any()
    assert ship.thrusters.allocate((2e6, 0, 0), (0, 0, 0), main=True).fraction == 1
    assert not ship.thrusters.allocate((-2e6, 0, 0), (0, 0, 0), main=True).throttles[main].any()
    ship.pilot = Maneuver("slide_forward")
    world.step()
    assert firing(ship) and all(ship.thrusters[name].spec.role != "main" for name in firing(ship))


def test_a_ramp_delays_the_thrust_and_keeps_the_impulse():
    with sim3d.World(dt=0.001) as world:
        ship = world.add(model(thruster(ramp_time=0.2)))
        ship.thrusters["main"].fire(0.5)
        world.run(0.2)
        assert ship.thrusters["main"].thrust == approx(95, abs=0.05)
        world.run(0.5)
        assert ship.thrusters["main"].thrust == approx(5, abs=0.05)
        world.run(0.5)
        assert ship.thrusters["main"].thrust == ship.power_draw == 0
        assert ship.velocity[0] == approx(50 / MASS, rel=1e-12)


def scattered_pushes(seed):
    with sim3d.World(seed=seed) as world:
        spec = model(thruster(thrust_scatter=0.05, alignment_scatter_deg=2))
        ships = [world.add(spec, position=(0, 10 * i, 0)) for i in range(300)]
        assert ships[0].thrusters.configuration.available_thrusts == [100]
        for ship in ships:
            ship.thrusters["main"].fire(0.1)
        world.step()
        return np.array([ship.velocity * MASS / 10 for ship in ships])


def test_scatter_is_seeded_and_has_the_stated_spread():
    pushes = scattered_pushes(1)
    sizes = np.linalg.norm(pushes, axis=1)
    assert (sizes.mean(), sizes.std()) == approx((1, 0.05), abs=0.008)
    assert np.degrees(pushes[:, 1:] / sizes[:, None]).std(axis=0) == approx([2, 2], rel=0.15)
    assert (pushes == scattered_pushes(1)).all() and (pushes != scattered_pushes(2)).all()
