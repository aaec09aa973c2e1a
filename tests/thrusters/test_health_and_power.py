import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom

import sim3d
from tests.thrusters.ships import MASS, model, thruster


def thrust_and_draw(world, ship):
    ship.thrusters.command([world.dt] * len(ship.thrusters))
    before = ship.velocity[0]
    world.step()
    return (ship.velocity[0] - before) * ship.mass / world.dt, ship.power_draw


@pytest.mark.parametrize(
    ("health", "thrust", "draw"), [(1, 100, 200), (0.99, 98, 200), (0.75, 50, 200), (0.5, 0, 0), (0.2, 0, 0)]
)
def test_thrust_falls_twice_as_fast_as_health_and_the_draw_does_not(world, health, thrust, draw):
    ship = world.add(model(thruster()))
    assert ship.thrusters["main"].health == 1
    ship.thrusters["main"].damage(1 - health)
    assert thrust_and_draw(world, ship) == approx((thrust, draw))
    ship.thrusters["main"].repair()
    assert thrust_and_draw(world, ship) == approx((100, 200))


def test_a_pods_damage_and_repair_reach_its_primaries_alone(world):
    ship = world.add("cruiser")
    pod = ship.pods["bow"]
    pod.damage(0.3)
    assert pod.health == approx(0.7) and ship.pods["stern"].health == 1
    assert {(nozzle.health, nozzle.auxiliary.health) for nozzle in pod} == {(0.7, 1)}
    pod.thrusters[0].auxiliary.damage(0.1)
    pod.repair()
    assert pod.health == 1 and pod.thrusters[0].auxiliary.health == 0.9


def test_faults(world):
    ship = world.add(model(thruster(fault="stuck_off")))
    assert thrust_and_draw(world, ship) == (0, 0)
    ship.thrusters["main"].fault = "stuck_on"
    world.run(1)
    ship.thrusters["main"].repair()
    world.run(1)
    assert ship.velocity[0] == approx(100 / MASS) and ship.thrusters["main"].fault is None


@pytest.mark.parametrize(
    ("mode", "trouble", "thrust", "draw"),
    [
        ("off", None, 100, 200),
        ("off", "dead", 0, 0),
        ("backup", None, 100, 200),
        ("backup", "weak", 50, 200),
        ("backup", "dead", 5, 0),
        ("backup", "stuck_off", 5, 0),
        ("backup", "unpowered", 5, 0),
        ("on", None, 105, 200),
        ("on", "dead", 5, 0),
        ("on", "unpowered", 5, 0),
        ("on", "half_power", 55, 100),
        ("on", "weak_auxiliary", 102.5, 200),
        ("on", "dead_auxiliary", 100, 200),
    ],
)
def test_auxiliaries(world, mode, trouble, thrust, draw):
    ship = world.add(model(thruster(auxiliary=True, fault="stuck_off" if trouble == "stuck_off" else None)))
    primary = ship.thrusters["main"]
    assert primary.auxiliary.mode == "off"
    primary.auxiliary.mode = mode
    primary.health = {"dead": 0.5, "weak": 0.75}.get(trouble, 1)
    primary.auxiliary.health = {"dead_auxiliary": 0.5, "weak_auxiliary": 0.75}.get(trouble, 1)
    ship.power_limit = {"unpowered": 0, "half_power": 100}.get(trouble)
    assert thrust_and_draw(world, ship) == approx((thrust, draw))


@pytest.mark.parametrize("stock", ["cruiser", "dreadnought"])
def test_starships_have_auxiliaries_and_draw_at_most_a_gigawatt_a_nozzle(world, stock):
    nozzles = [each for each in world.add(stock).thrusters if each.spec.role != "main"]
    assert all(nozzle.auxiliary and nozzle.max_thrust / 0.5 <= 1e9 for nozzle in nozzles)


@pytest.mark.parametrize(
    ("thrust", "efficiency", "watts"),
    [(163.5e3, None, 327e3), (1.9625e9, None, 3.925e9), (163.5e3, 1, 163.5e3)],
)
def test_power_draw(world, thrust, efficiency, watts):
    ship = world.add(model(thruster(max_thrust=thrust, efficiency=efficiency)))
    assert thrust_and_draw(world, ship)[1] == approx(watts)
    ship.thrusters.command([0.05], [0.5])
    world.step()
    assert ship.power_draw == approx(watts / 4)


def test_over_the_limit_all_firing_primaries_weaken_by_the_same_factor(world):
    ship = world.add(model(thruster("a"), thruster("b", max_thrust=300, health=0.75), power_limit=200))
    assert thrust_and_draw(world, ship) == approx((62.5, 200))
    assert ship.thrusters.thrusts == approx([25, 37.5])
    ship.power_limit = 800
    assert thrust_and_draw(world, ship) == approx((250, 800))


def test_the_four_technologies(world):
    ship = world.add(model(thruster(auxiliary=True, mass=100)))
    ship.thrusters["main"].auxiliary.mode = "on"
    ship.thrusters.upgrade(efficiency=0.8, thruster_mass=0.5, resilience=4, auxiliary_share=0.2)
    assert ship.mass == MASS + 50
    assert thrust_and_draw(world, ship) == approx((120, 125))
    ship.thrusters["main"].damage(0.4)
    assert ship.thrusters["main"].health == approx(0.9)


def test_bad_settings_are_refused(world):
    ship = world.add(model(thruster(auxiliary=True)))
    main = ship.thrusters["main"]
    for cause, change in {
        "health must be at most 1": lambda: setattr(main, "health", 75),
        "damage must be at least 0": lambda: main.damage(-1),
        "Choices: off, backup, on": lambda: setattr(main.auxiliary, "mode", "auto"),
        "Unknown fault": lambda: setattr(main, "fault", "stuck"),
        "power_limit": lambda: setattr(ship, "power_limit", np.nan),
        "efficiency": lambda: ship.thrusters.upgrade(efficiency=0.4),
        "throttle": lambda: main.fire(1, 2),
    }.items():
        with pytest.raises(sim3d.Sim3dError, match=cause):
            change()
    assert thrust_and_draw(world, ship) == approx((100, 200))


def healths_after(minutes, seed, dt, wear=True, duty=1.0, **technology):
    """Of 200 primaries that each fire for that long, in pulses that take `duty` of each step."""
    pairs = [thruster(f"t{i}", direction=((-1) ** i, 0, 0), auxiliary=True) for i in range(200)]
    with sim3d.World(dt=dt, seed=seed, wear=wear) as world:
        array = world.add(model(*pairs, technology=technology)).thrusters
        array[0].auxiliary.mode = "on"
        message = np.full(200, dt * duty)
        for _ in range(round(minutes * 60 / (dt * duty))):
            array.command(message)
            world.step()
        assert all(each.auxiliary.health == 1 for each in array)
        return np.array([each.health for each in array])


@pytest.mark.parametrize(("dt", "resilience"), [(0.5, 1), (150, 1), (150, 2)])
def test_each_full_minute_brings_a_one_percent_chance_of_wear(dt, resilience):
    losses = 100 - 100 * np.array([healths_after(30, seed, dt, resilience=resilience) for seed in range(20)])
    assert losses == approx(losses.round())
    low, high = binom.interval(0.999, 30 * losses.size, 0.01 / resilience)
    assert low < losses.sum() < high
    assert losses.var() == approx(losses.mean(), rel=0.15)


def test_wear_is_seeded_summed_over_pulses_and_independent_of_the_step():
    worn = healths_after(5, 3, 0.1)
    assert worn.min() < 1 and (worn != healths_after(5, 4, 1)).any()
    assert (worn == healths_after(5, 3, 20)).all()
    assert (worn == healths_after(5, 3, 1, duty=0.3)).all()


def test_no_wear_short_of_a_minute_or_when_turned_off():
    assert (healths_after(59.9 / 60, 0, 0.1, resilience=0.01) == 1).all()
    assert (healths_after(1, 0, 0.1, resilience=0.01) == 0.99).all()
    assert (healths_after(100, 0, 60, wear=False) == 1).all()


@pytest.mark.parametrize(("dt", "seconds"), [(0.1, 100), (600, 3 * 86400)])
def test_neglect_takes_health_steadily_and_by_default_none(dt, seconds):
    with sim3d.World(dt=dt) as world:
        kept = world.add(model(thruster()))
        neglected = world.add(model(thruster(), health_loss_per_day=0.05), position=(0, 9, 0))
        world.run(seconds)
        assert kept.thrusters["main"].health == 1
        assert 1 - neglected.thrusters["main"].health == approx(0.05 * seconds / 86400)
