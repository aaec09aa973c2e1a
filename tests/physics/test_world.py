import math
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Dock


def docking_world():
    world = sim3d.World(seed=3)
    station, capsule = world.add("station"), world.add("capsule", position=(-32, 1, 0.5))
    capsule.pilot = Dock(capsule.ports["nose"], station.ports["forward"])
    return world, capsule


def test_the_same_seed_gives_the_same_bits_even_beside_another_world():
    (first, capsule), (second, proxy) = docking_world(), docking_world()
    with first, second:
        first.observers.append(second.step)
        assert first.run(600, until=lambda: capsule.pilot.done)
        assert [event.kind for event in first.events] == ["contact", "capture", "docked"]
        assert first.events == second.events
        for name in ("position", "velocity", "orientation", "angular_velocity"):
            assert_array_equal(getattr(capsule, name), getattr(proxy, name))


def test_the_engine_prints_nothing():
    program = (
        "import sim3d\n"
        "world = sim3d.World()\n"
        "port = world.add('station').ports['forward']\n"
        "world.add('capsule', position=(-80, 0, 0)).ports['nose'].arrive(port)\n"
        "world.run(20)\n"
        "assert port.docked_to"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert (ran.stdout, ran.stderr) == (b"", b"")


def test_arrays_handed_out_never_change(world):
    ship = world.add("capsule", velocity=(1, 0, 0), angular_velocity=(0.1, 0.2, 0))
    names = ("position", "velocity", "orientation", "angular_velocity", "center_of_mass", "inertia")
    held = [getattr(ship, name) for name in names]
    copies = [array.copy() for array in held]
    ship.add_cargo("crate", 500, (1, 1, 0))
    world.run(1)
    for array, copy in zip(held, copies, strict=True):
        assert_array_equal(array, copy)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "capsul"}, "Did you mean 'capsule'"),
        ({"name": "station"}, "already a ship named 'station'"),
        ({"position": (math.nan, 0, 0)}, "position of capsule must be 3 finite numbers"),
        ({"velocity": (1, 2)}, "velocity of capsule must be 3 finite numbers"),
        ({"orientation": (0, 0, 0, 0)}, "orientation of capsule must not be all zeros"),
        ({"position": (1, 0, 0)}, "would overlap station"),
        ({"position": (-2.9011, -5.8714, 0.4045), "orientation": (0.429, -0.4037, 0.659, -0.467)}, "overlap"),
    ],
)
def test_a_bad_ship_is_refused_and_leaves_nothing_behind(world, settings, message):
    world.add("station")
    with pytest.raises(sim3d.Sim3dError, match=message):
        world.add(**{"model": "capsule", "position": (-80, 0, 0)} | settings)
    world.step()
    assert list(world.ships) == ["station"]


@pytest.mark.parametrize(
    "settings", [{"dt": 0}, {"dt": math.nan}, {"seed": -1}, {"seed": 0.5}, {"limits": 3}]
)
def test_bad_world_settings_are_named(settings):
    with pytest.raises(sim3d.Sim3dError, match=next(iter(settings))):
        sim3d.World(**settings)


def test_a_ship_cannot_be_moved_into_another(world):
    world.add("station")
    capsule = world.add("capsule", position=(-80, 0, 0))
    with pytest.raises(sim3d.Sim3dError, match="overlap"):
        capsule.position = (0, 0, 0)
    assert_array_equal(capsule.position, (-80, 0, 0))


@pytest.mark.parametrize("motion", [{"velocity": (1e30, 0, 0)}, {"angular_velocity": (1e9, 0, 0)}])
def test_a_meeting_too_fast_to_follow_fails_and_does_not_hang(world, motion):
    world.add("station")
    world.add("capsule", position=(-80, 0, 0), **motion)
    with pytest.raises(sim3d.Sim3dError, match="too fast"):
        world.step()


def test_a_closed_world_does_not_step_the_engine_of_the_next():
    with sim3d.World() as old:
        ship = old.add("capsule", velocity=(1, 0, 0))
        old.run(1)
    with sim3d.World(), pytest.raises(sim3d.Sim3dError, match="closed"):
        old.step()
    assert ship.position[0] == pytest.approx(1)


def test_ships_fly_on_while_many_others_come_and_go(world):
    stayer = world.add("freeflyer", velocity=(1, 0, 0), angular_velocity=(0, 0, 0.1))
    for _ in range(250):
        visitor = world.add("freeflyer", position=(0, 50, 0))
        world.step()
        world.remove(visitor)
    assert stayer.position[0] == pytest.approx(25)
    with pytest.raises(sim3d.Sim3dError, match="not a ship of this world"):
        world.remove(visitor)


def hull_motion(ship):
    """The pose and velocity of the root link's origin, and the rate."""
    arm = Rotation.from_quat(ship.orientation).apply(-ship.center_of_mass)
    drift = ship.velocity + np.cross(ship.angular_velocity, arm)
    return np.concatenate([ship.position + arm, drift, ship.orientation, ship.angular_velocity])


def test_cargo_moves_the_center_of_mass_and_not_the_hull(world):
    ship = world.add(sim3d.ShipBuilder().box((2, 2, 2), mass=600).build(), angular_velocity=(0.1, 0.2, 0.3))
    world.run(1)
    before = hull_motion(ship)
    ship.add_cargo("crate", 200, (4, 0, 0))
    assert_allclose(hull_motion(ship), before, atol=1e-12)
    assert_allclose(ship.center_of_mass, (1, 0, 0))
    assert_allclose(ship.inertia, np.diag([400, 400 + 600 + 200 * 9, 400 + 600 + 200 * 9]), atol=1e-9)
    world.run(1)
    before = hull_motion(ship)
    ship.drop_cargo("crate")
    assert_allclose(hull_motion(ship), before, atol=1e-12)
    assert_allclose(ship.inertia, 400 * np.eye(3), atol=1e-9)


def test_a_lost_part_takes_its_mass_shape_thrusters_and_ports(world):
    builder = (
        sim3d.ShipBuilder().box((2, 2, 2), mass=600).box((1, 8, 1), position=(0, 5, 0), mass=80, part="wing")
    )
    builder.thruster("tip", (0, 9, 0), (1, 0, 0), 10, part="wing", mass=5).port("far", (1, 9, 0), part="wing")
    ship = world.add(builder.build(), angular_velocity=(0, 0.1, 0))
    before = hull_motion(ship)
    ship.lose_part("wing")
    assert_allclose(hull_motion(ship), before, atol=1e-12)
    assert (ship.mass, len(ship.thrusters), len(ship.ports)) == (pytest.approx(600), 0, 0)
    world.add("freeflyer", position=(-2, 5, 0), velocity=(1, 0, 0))
    world.run(4)
    assert not world.events


def test_overlap_is_judged_by_where_ships_are_now_in_a_crowd(world):
    ships = [world.add("capsule", position=(0, 50 * k, 0)) for k in range(6)]
    ships[0].position = (100, 0, 0)
    with pytest.raises(sim3d.Sim3dError, match=f"overlap {ships[0].name}$"):
        ships[1].position = (100, 0, 0)
    with pytest.raises(sim3d.Sim3dError, match=f"overlap {ships[1].name}$"):
        world.add("capsule", position=(0, 50, 0))
    world.add("capsule", position=(0, 0, 0), velocity=(0, 0, 100))
    world.run(1)
    with pytest.raises(sim3d.Sim3dError, match="overlap"):
        ships[2].position = (0, 0, 100)


def test_one_ships_fast_spin_changes_no_other_ships_flight():
    ends = []
    for spin in (0, 20):
        with sim3d.World() as world:
            ship = world.add("capsule", velocity=(1, 0, 0), angular_velocity=(0.1, 0.2, 0.3))
            world.add("capsule", position=(0, 100, 0), angular_velocity=(spin, 0, 0))
            world.run(5)
            ends.append([*ship.position, *ship.orientation])
    assert ends[0] == pytest.approx(ends[1], abs=1e-13)


def test_a_ship_of_a_closed_world_cannot_disturb_the_next_world():
    with sim3d.World() as closed:
        target = closed.add("station").ports["forward"]
        port = closed.add("capsule", position=(-80, 0, 0)).ports["nose"]
        port.arrive(target)
        assert closed.run(60, until=lambda: port.docked_to)
    with sim3d.World() as world:
        ship = world.add("capsule", position=(100, 0, 0), velocity=(1, 0, 0))
        for change in (port.undock, lambda: port.ship.lose_part("nose")):
            with pytest.raises(sim3d.Sim3dError, match="closed"):
                change()
        world.run(1)
        assert ship.position[0] == pytest.approx(101)
        world.remove(ship)
        with pytest.raises(sim3d.Sim3dError, match="not a ship of this world"):
            ship.lose_part("nose")
