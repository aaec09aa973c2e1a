import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Push

INERTIA = np.diag([20_000.0, 40_000.0, 45_000.0])
CENTER = np.array([0.4, -0.2, 0.1])


def hull():
    return sim3d.ShipBuilder().box((4, 2, 2)).mass(12_000, CENTER, INERTIA)


def vectors(limit):
    return st.tuples(*[st.floats(-limit, limit)] * 3)


def meeting(world, port="nose"):
    station, capsule = world.add("station"), world.add("capsule", position=(-80, 0, 0))
    port, target = capsule.ports[port], station.ports["forward"]
    port.arrive(target, lateral_offset=0.05)
    return port, target


@given(force=vectors(500), at=vectors(2))
def test_a_load_in_the_body_frame_is_like_a_thruster_there(force, at):
    force = np.add(force, (600, 0, 0))
    model = hull().thruster("jet", at, force, np.linalg.norm(force)).build()
    with sim3d.World(wear=False) as world:
        fired = world.add(model, angular_velocity=(0.1, 0.05, -0.1))
        pushed = world.add(model, position=(0, 0, 100), angular_velocity=(0.1, 0.05, -0.1))
        fired.thrusters["jet"].fire(3)
        pushed.apply(force / 4, at=at, seconds=3)
        for _ in range(30):
            pushed.apply(0.75 * force, at=at)
            world.step()
        world.run(1)
        assert_allclose(pushed.position - (0, 0, 100), fired.position, atol=1e-10)
        assert_allclose(pushed.orientation, fired.orientation, atol=1e-10)


@pytest.mark.parametrize(("dt", "tolerance"), [(0.02, 1e-4), (20, 0.02)])
def test_a_rope_at_a_point_swings_the_ship_as_scipy_says(dt, tolerance):
    force, torque, at = np.array([0, 900.0, 300]), np.array([200.0, 0, -100]), np.array([2, 0, 0.5])

    def rates(_, state):
        turn, spin = Rotation.from_quat(state[:4]), state[4:]
        moment = turn.inv().apply(torque + np.cross(turn.apply(at - CENTER), force))
        turning = [*(state[3] * spin + np.cross(state[:3], spin)) / 2, -state[:3] @ spin / 2]
        return [*turning, *np.linalg.solve(INERTIA, moment - np.cross(spin, INERTIA @ spin))]

    end = solve_ivp(rates, (0, 20), [0, 0, 0, 1, 0, 0, 0], "DOP853", rtol=1e-10, atol=1e-10).y[:4, -1]
    with sim3d.World(dt=dt) as world:
        ship = world.add(hull().build())
        ship.apply(force, torque, at, frame="world", seconds=20)
        world.run(20)
        assert (Rotation.from_quat(end).inv() * Rotation.from_quat(ship.orientation)).magnitude() < tolerance
        assert_allclose(ship.position, force / 12_000 * 20**2 / 2, atol=1e-9)


def test_a_load_lasts_one_step_or_exactly_its_seconds(world):
    ship = world.add(hull().build())
    ship.apply((1200, 0, 0))
    ship.apply((0, 1200, 0), seconds=0.234)
    world.run(1)
    assert_allclose(ship.velocity, (0.01, 0.0234, 0), rtol=1e-12)


def test_momentum_follows_the_impulse_from_free_flight_through_capture_to_latched(world, totals):
    port, target = meeting(world)
    capsule, station = port.ship, target.ship
    capsule.position -= 0.2 * port.axis
    linear = totals(world)[0]
    push, twist, stages = 300 * port.axis + (0, 3, -2), np.array([4.0, -3, 5]), []
    while stages.count("latched") < 20:
        force = push if port.stage in ("free", "contact") else push / 30
        capsule.apply(force, frame="world")
        station.apply(torque=twist, frame="world")
        world.step()
        linear = linear + force * world.dt
        assert_allclose(totals(world)[0], linear, rtol=0, atol=1e-9 * np.linalg.norm(linear))
        stages.append(port.stage)
        assert world.time < 200
    assert set(stages) == {"free", "contact", "captured", "latched"}

    angular = totals(world)[1]
    capsule.apply(torque=twist, frame="world", seconds=5)
    world.run(5)
    assert_allclose(totals(world)[1], angular + 5 * twist, rtol=0, atol=1e-9 * np.linalg.norm(angular))


def test_a_docked_ship_passes_its_load_through_the_latch(world):
    port, target = meeting(world)
    capsule, station = port.ship, target.ship
    capsule.pilot = Push(port, target)
    assert world.run(120, until=lambda: port.stage == "latched")
    capsule.pilot = None
    capsule.thrusters.stop()
    # Loads at one point of the stack move it alike, whichever ship takes them and in whichever frame.
    force, saved = np.array([-500.0, 40, 30]), world.save_state()
    ends = []
    for ship, frame in [(capsule, "world"), (station, "world"), (capsule, "body")]:
        world.restore_state(saved)
        back = Rotation.from_quat(ship.orientation).inv()
        at = back.apply(port.position - ship.position) + ship.center_of_mass
        ship.apply(force if frame == "world" else back.apply(force), at=at, frame=frame)
        world.step()
        ends.append(np.concatenate([station.velocity, station.angular_velocity]))
    assert_allclose(ends[1:], [ends[0]] * 2, rtol=0, atol=1e-9)

    station.apply(1000 * target.axis, frame="world")
    world.step()
    share = capsule.mass / (capsule.mass + station.mass)
    assert port.latch_load[0][0] == pytest.approx(-1000 * share, rel=0.01)


@pytest.mark.parametrize("frame", ["body", "world"])
@pytest.mark.parametrize("bystanders", [0, 4])
def test_a_hard_shove_cannot_carry_a_ship_through_another(frame, bystanders):
    with sim3d.World(dt=1.0) as world:
        ship = world.add(hull().build(), "ship")
        wall = world.add(sim3d.ShipBuilder().box((0.2, 20, 20), mass=1e8).build(), position=(30, 0, 0))
        for n in range(bystanders):
            world.add(hull().build(), position=(0, 1000 * (n + 1), 0))
        world.step()
        ship.apply((12_000 * 200, 0, 0), frame=frame)
        world.step()
        assert [event.kind for event in world.events] == ["collision"]
        assert world.events[0].speed == pytest.approx(np.sqrt(2 * 200 * 28.3), rel=0.01)
        assert ship.position[0] < wall.position[0]


def test_a_hard_twist_cannot_swing_a_boom_through_another_ship():
    with sim3d.World(dt=1.0) as world:
        boom = world.add(sim3d.ShipBuilder().box((20, 0.2, 0.2), mass=100).build())
        world.add(hull().build(), position=(0, 8, 0))
        world.step()
        boom.apply(torque=(0, 0, boom.inertia[2, 2] * 6), frame="world")
        world.step()
        assert [event.kind for event in world.events] == ["collision"]


def test_a_load_ends_with_its_episode():
    with gymnasium.make("sim3d/Dock-v0") as env:
        idle, flights = np.zeros(env.action_space.shape), []
        for _ in range(2):
            env.reset(seed=1)
            flights.append(env.step(idle)[0])
            for ship in env.unwrapped.world.ships.values():
                ship.apply((1e4, 0, 0), seconds=100)
            env.step(idle)
        assert_allclose(*flights, atol=0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"force": (1, 2)}, "force must be 3 finite numbers"),
        ({"torque": (0, np.nan, 0)}, "torque must be 3 finite numbers"),
        ({"force": (1, 0, 0), "frame": "wrold"}, "Did you mean 'world'"),
        ({"force": (1, 0, 0), "seconds": 0}, "seconds must be above 0"),
    ],
)
def test_a_bad_load_is_refused_and_does_nothing(world, keys, message):
    ship = world.add(hull().build())
    with pytest.raises(sim3d.Sim3dError, match=message):
        ship.apply(**keys)
    world.step()
    assert not ship.velocity.any()
