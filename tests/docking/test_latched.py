import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.collision.gap import gap_between


@pytest.fixture
def dock(world, meet):
    def latch(kind="probe", port_settings=None):
        port, target = meet(world, kind, port_settings)
        assert world.run(60, until=lambda: port.docked_to)
        return port, target

    return latch


def joint_inertia(ships):
    """Mass, center and inertia in the world frame, by the parallel-axis theorem."""
    mass = sum(ship.mass for ship in ships)
    center = sum(ship.mass * ship.position for ship in ships) / mass
    inertia = np.zeros((3, 3))
    for ship in ships:
        turn, arm = Rotation.from_quat(ship.orientation).as_matrix(), ship.position - center
        inertia += turn @ ship.inertia @ turn.T + ship.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    return mass, center, inertia


def test_a_latched_pair_under_thrust_moves_as_one_body(world, dock, totals, kind):
    port, target = dock(kind)
    capsule, station = port.ship, target.ship
    capsule.add_cargo("crate", 3000, (0, 1, 0))
    mass, center, inertia = joint_inertia([capsule, station])
    spec = capsule.thrusters[1].spec
    turn = Rotation.from_quat(capsule.orientation)
    force = turn.apply(spec.direction) * spec.max_thrust
    torque = np.cross(capsule.position + turn.apply(spec.position - capsule.center_of_mass) - center, force)
    momentum, rate, mated = totals(world)[0], station.angular_velocity, port.conditions(target)
    capsule.thrusters[1].fire(2)
    world.run(2)
    spin_up = 2 * np.linalg.solve(inertia, torque)
    assert np.linalg.norm(station.angular_velocity - rate - spin_up) < 1e-3 * np.linalg.norm(spin_up)
    assert np.linalg.norm(totals(world)[0] - momentum - 2 * force) < 1e-3 * 2 * spec.max_thrust
    assert_allclose(port.conditions(target), mated, atol=1e-9)
    assert capsule.stack["mass"][0] == pytest.approx(mass)


def test_undocking_pushes_the_ships_apart_and_they_can_dock_again(world, dock, totals, kind):
    port, target = dock(kind)
    before = totals(world)
    target.undock(speed=0.08)
    assert (port.docked_to, target.docked_to) == (None, None)
    world.run(15)
    assert port.conditions(target).closing_speed == pytest.approx(-0.08, rel=0.03)
    assert_allclose(totals(world)[0], before[0], atol=1e-7)
    port.arrive(target)
    assert world.run(60, until=lambda: port.docked_to)
    once = ["contact", "capture", "docked"]
    assert [event.kind for event in world.events] == [*once, "undocked", *once]


def pull(port, newtons):
    """Give the port's ship a thruster on the port's axis that pulls it away."""
    thruster = port.ship.thrusters.attach(f"tug {newtons}", port.spec.position, (-1, 0, 0), newtons)
    thruster.fire(1)


def test_the_latch_carries_the_share_of_thrust_that_moves_the_other_ship(world, dock):
    port, target = dock()
    pull(port, 1000)
    world.step()
    assert_allclose(target.latch_load[0], (1000 * 350 / 365, 0, 0), atol=0.5)
    assert_allclose(port.latch_load[0], (1000 * 350 / 365, 0, 0), atol=0.5)


def test_a_latch_breaks_only_above_its_break_load(world, dock):
    port, target = dock(port_settings={"break_force": 5000})
    pull(port, 5100)
    world.run(2)
    assert port.docked_to is target
    pull(port, 5400)
    world.run(5)
    assert world.events[-1].kind == "latch_broke"
    assert port.docked_to is None
    assert port.conditions(target).distance > 1


def test_a_third_ship_docks_with_a_stack_and_outlasts_its_removal(world, dock, totals):
    port, target = dock()
    station, second = target.ship, world.add("capsule", position=(500, 0, 0))
    second.ports["nose"].arrive(station.ports["side"], lateral_offset=0.05)
    before = totals(world)
    assert world.run(60, until=lambda: second.ports["nose"].docked_to)
    assert_allclose(totals(world)[0], before[0], atol=1e-6)
    assert set(station.docked_ships) == {port.ship, second}
    world.remove(port.ship)
    world.run(1)
    assert (target.docked_to, station.docked_ships) == (None, [second])


def test_a_blow_to_one_ship_moves_the_whole_stack(world, dock, totals):
    port, _ = dock()
    rock = sim3d.ShipBuilder().sphere(1, mass=50_000).build()
    world.add(rock, position=port.ship.position - (0, 0, 6), velocity=(0, 0, 5))
    before = totals(world)
    world.run(2)
    assert (world.events[-1].kind, port.stage) == ("collision", "latched")
    assert_allclose(totals(world)[0], before[0], atol=1e-5)
    assert_allclose(totals(world)[1], before[1], atol=1e-3 * np.linalg.norm(before[1]))


def test_docked_ships_cannot_be_placed_and_free_ports_cannot_undock(dock):
    port, target = dock()
    with pytest.raises(sim3d.Sim3dError, match="held by a docking port"):
        port.ship.velocity = (1, 0, 0)
    with pytest.raises(sim3d.Sim3dError, match=r"station\.aft is not docked"):
        target.ship.ports["aft"].undock()


@pytest.mark.parametrize(("speed", "breaks"), [(0.03, False), (0.5, True)])
@pytest.mark.parametrize("dt", [0.01, 0.1, 10])
def test_whether_a_blow_breaks_a_latch_does_not_depend_on_the_step(meet, dt, speed, breaks):
    with sim3d.World(dt=dt) as world:
        port, _ = meet(world, "probe", {"break_force": 50e3})
        assert world.run(60, until=lambda: port.docked_to)
        rock = sim3d.ShipBuilder().sphere(1, mass=15_000).build()
        ball = world.add(rock, position=port.ship.position - (0, 0, 10))
        while (gap := gap_between(ball.body, ball.shape, port.ship.body, port.ship.shape)) > 0.02:
            ball.position += (0, 0, gap - 0.01)
        ball.velocity = np.add(port.ship.velocity, (0, 0, speed))
        world.run(3)
    kinds = [event.kind for event in world.events]
    assert "collision" in kinds and ("latch_broke" in kinds) == breaks


def square_of_ships(world, last_port=(0, 1, 0)):
    """Four ships, each with two rings at right angles, that drift together."""
    ships = []
    for number, (x, y) in enumerate([(-1, -1), (1, -1), (1, 1), (-1, 1)]):
        builder = sim3d.ShipBuilder().box((2, 2, 2), mass=1000).port("a", (1, 0, 0), kind="ring")
        builder.port("b", last_port if number == 0 else (0, 1, 0), axis=(0, 1, 0), kind="ring")
        turn = Rotation.from_euler("z", 90 * number, degrees=True).as_quat()
        place = np.array([x, y, 0])
        ships.append(world.add(builder.build(), f"s{number}", 1.78 * place, turn, -0.04 * place))
    return ships


def test_a_closed_ring_of_ships_latches_shares_its_load_and_comes_apart(world):
    first, second, *_ = ships = square_of_ships(world)
    assert world.run(60, until=lambda: all(port.docked_to for ship in ships for port in ship.ports.values()))
    assert [event.kind for event in world.events].count("docked") == 4

    first.apply((0, 0, 400), frame="world")
    second.apply((0, 0, -400), frame="world")
    world.step()
    direct, round_about = first.ports["a"].latch_load[0][2], first.ports["b"].latch_load[0][2]
    assert direct < round_about

    first.ports["a"].undock()
    world.run(1)
    assert (first.ports["a"].stage, len(first.docked_ships)) == ("free", 3)
    first.ports["b"].undock()
    world.run(5)
    assert (first.docked_ships, len(second.docked_ships)) == ([], 2)


def test_a_ring_of_ships_that_does_not_fit_is_refused_with_an_event(world):
    square_of_ships(world, last_port=(0, 1, 0.06))
    world.run(1000, until=lambda: world.events and world.events[-1].kind == "latch_refused")
    assert "latch_refused" in [event.kind for event in world.events]


@pytest.mark.parametrize("dt", [0.05, 10])
@pytest.mark.parametrize(("push_back", "breaks"), [(0, True), (0.1, True), (0.2, False)])
def test_a_load_shorter_than_the_step_breaks_a_latch_by_its_true_size(meet, dt, push_back, breaks):
    with sim3d.World(dt=dt) as world:
        port, _ = meet(world, "probe", {"break_force": 10e3})
        assert world.run(60, until=lambda: port.docked_to)
        port.ship.apply((-40e3, 0, 0), seconds=0.2)
        if push_back:
            port.ship.apply((35e3, 0, 0), seconds=push_back)
        world.run(1)
    assert (port.docked_to is None) == breaks


@pytest.mark.parametrize("dt", [0.005, 0.1, 10])
@pytest.mark.parametrize(
    ("ramp_time", "push_back", "breaks"),
    [(0, 0, True), (0, 0.01, True), (0, 0.02, False), (0.03, 0, True), (1, 0, False)],
)
def test_a_pulse_shorter_than_the_step_breaks_a_latch_by_its_true_size(
    meet, dt, ramp_time, push_back, breaks
):
    with sim3d.World(dt=dt) as world:
        port, _ = meet(world, "probe", {"break_force": 10e3})
        assert world.run(60, until=lambda: port.docked_to)
        thrusters, center = port.ship.thrusters, port.ship.center_of_mass
        thrusters.attach("pull", center, (-1, 0, 0), 40e3, ramp_time=ramp_time).fire(0.02)
        thrusters.attach("push", center, (1, 0, 0), 35e3).fire(push_back)
        world.run(0.2)
    assert (port.docked_to is None) == breaks


def test_a_long_stack_that_the_standard_covers_docks_inside_its_loads(world):
    def capsule(mass, x):
        return world.add(sim3d.vary("capsule", mass=mass), position=(x, 0, 0))

    station, heavy, light = world.add("station", position=(0, 200, 0)), capsule(21e3, 0), capsule(4e3, 50)
    light.ports["aft"].arrive(heavy.ports["aft"])
    assert world.run(60, until=lambda: light.docked_ships)
    askew = {"lateral_offset": 0.1, "lateral_speed": 0.04, "pitch_yaw_deg": 4, "roll_deg": 4}
    station.ports["forward"].arrive(light.ports["nose"], closing_speed=0.1, **askew)
    assert world.run(200, until=lambda: light.ports["nose"].docked_to)
    assert light.ports["nose"].loads.limits and light.ports["nose"].loads.exceeded == []
