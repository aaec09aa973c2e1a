import numpy as np
import pybullet
import pytest
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pybullet_utils.bullet_client import BulletClient
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import sim3d

PRINCIPAL = np.diag([20_000.0, 40_000.0, 45_000.0])
SKEW = Rotation.from_rotvec((0.4, -0.7, 0.3)).as_matrix()


def vectors(limit):
    return st.tuples(*[st.floats(-limit, limit)] * 3)


def hull(inertia=PRINCIPAL, center=(0, 0, 0)):
    return sim3d.ShipBuilder().box((4, 2, 2)).mass(12_000, center, inertia)


def newton_euler(ship, seconds, force=(0, 0, 0), torque=(0, 0, 0)):
    """Where scipy says that the ship will be, under a body-frame force and torque."""
    inertia, mass = ship.inertia, ship.mass

    def rates(_, state):
        turn, spin = Rotation.from_quat(state[6:10]), state[10:]
        axis, scalar = state[6:9], state[9]
        turning = [*(scalar * spin + np.cross(axis, spin)) / 2, -axis @ spin / 2]
        spin_up = np.linalg.solve(inertia, torque - np.cross(spin, inertia @ spin))
        return [*state[3:6], *turn.apply(force) / mass, *turning, *spin_up]

    spin = Rotation.from_quat(ship.orientation).inv().apply(ship.angular_velocity)
    start = [*ship.position, *ship.velocity, *ship.orientation, *spin]
    end = solve_ivp(rates, (0, seconds), start, "DOP853", rtol=1e-11, atol=1e-11).y[:, -1]
    return end[:3], end[3:6], Rotation.from_quat(end[6:10])


def degrees_between(turn, orientation):
    return np.degrees((turn.inv() * Rotation.from_quat(orientation)).magnitude())


@pytest.mark.parametrize(
    ("inertia", "center"), [(PRINCIPAL, (0, 0, 0)), (SKEW @ PRINCIPAL @ SKEW.T, (0.8, -0.3, 0.5))]
)
def test_a_tumble_keeps_its_momentum_and_follows_eulers_equations(world, totals, inertia, center):
    ship = world.add(hull(inertia, center).build(), angular_velocity=(0.05, 0.10, 0.03))
    assert_allclose(ship.orientation, (0, 0, 0, 1))
    _, momentum, energy = totals(world)
    *_, turn = newton_euler(ship, 600)
    world.run(600)
    assert np.linalg.norm(totals(world)[1] - momentum) < 1e-12 * np.linalg.norm(momentum)
    assert totals(world)[2] == pytest.approx(energy, rel=1e-9)
    assert degrees_between(turn, ship.orientation) < 1e-5
    assert_allclose(ship.position, 0, atol=1e-9)


def test_a_fast_spin_takes_shorter_steps(world):
    ship = world.add(hull().build(), angular_velocity=(20, 5, -8))
    *_, turn = newton_euler(ship, 2)
    world.run(2)
    assert degrees_between(turn, ship.orientation) < 1e-3


def test_a_spin_too_fast_to_follow_is_an_error(world):
    world.add(hull().build(), name="top", angular_velocity=(1e9, 0, 0))
    with pytest.raises(sim3d.Sim3dError, match="top spins too fast"):
        world.step()


def test_a_long_burn_goes_half_a_t_squared_with_no_speed_limit(world):
    ship = world.add(hull().thruster("main", (-2, 0, 0), (1, 0, 0), 1.2e6).build())
    ship.thrusters["main"].fire(29)
    world.run(29)
    assert_allclose(ship.position, (42_050, 0, 0), atol=1e-6)
    world.run(100)
    assert_allclose(ship.velocity, (2900, 0, 0), atol=1e-9)


def test_a_pulse_shorter_than_a_step_gives_its_impulse(world):
    ship = world.add(hull().thruster("aft", (-2, 0, 0), (1, 0, 0), 400).build())
    ship.thrusters.command([0.003])
    world.run(1)
    assert ship.mass * ship.velocity[0] == pytest.approx(400 * 0.003, rel=1e-14)


def test_a_lone_bow_thruster_slides_and_turns_the_ship(world):
    ship = world.add(hull(center=(-0.5, 0, 0.2)).thruster("bow", (2, 0, 0), (0, 1, 0), 400).build())
    position, velocity, turn = newton_euler(ship, 10, (0, 400, 0), np.cross((2.5, 0, -0.2), (0, 400, 0)))
    ship.thrusters["bow"].fire(10)
    world.run(10)
    assert degrees_between(Rotation.identity(), ship.orientation) > 30
    assert degrees_between(turn, ship.orientation) < 2e-3
    assert_allclose(ship.position, position, atol=1e-4)
    assert_allclose(ship.velocity, velocity, atol=2e-5)


def flown_by_plain_pybullet(folder, links, velocity, rate, seconds, step):
    """The pose and velocity of a hull with a light link for each thruster, pushed at those links."""
    inertial = (
        '<inertial><mass value="{}"/><inertia ixx="{}" iyy="{}" izz="{}" ixy="0" ixz="0" iyz="0"/></inertial>'
    )
    elements = [f'<link name="hull">{inertial.format(12_000, *PRINCIPAL.diagonal())}</link>']
    for n, (position, _) in enumerate(links):
        elements += [
            f'<link name="{n}">{inertial.format(0, 0, 0, 0)}</link>',
            f'<joint name="{n}" type="fixed"><parent link="hull"/><child link="{n}"/>',
            f'<origin xyz="{" ".join(map(str, position))}"/></joint>',
        ]
    path = folder / "plain.urdf"
    path.write_text("\n".join(['<robot name="plain">', *elements, "</robot>"]))
    engine = BulletClient(pybullet.DIRECT)
    engine.setTimeStep(step)
    body = engine.loadURDF(str(path), flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
    for link in range(-1, len(links)):
        engine.changeDynamics(body, link, linearDamping=0, angularDamping=0)
    engine.resetBaseVelocity(body, velocity, rate)
    for _ in range(round(seconds / step)):
        for link, (_, force) in enumerate(links):
            engine.applyExternalForce(body, link, force, (0, 0, 0), pybullet.LINK_FRAME)
        engine.stepSimulation()
    end = np.concatenate([*engine.getBasePositionAndOrientation(body), *engine.getBaseVelocity(body)])
    engine.disconnect()
    return end


@pytest.mark.parametrize("seed", range(3))
def test_our_rule_is_where_plain_pybullet_goes_as_its_step_shrinks(world, tmp_path, seed):
    rng, builder = np.random.default_rng(seed), hull()
    links = [(rng.uniform(-2, 2, 3), rng.normal(0, 300, 3)) for _ in range(4)]
    for n, (position, force) in enumerate(links):
        builder.thruster(f"jet{n}", position, force, np.linalg.norm(force))
    velocity, rate = rng.uniform(-0.5, 0.5, 3), rng.uniform(-0.2, 0.2, 3)
    ship = world.add(builder.build(), velocity=velocity, angular_velocity=rate)
    ship.thrusters.command([4.0] * 4)
    world.run(4)
    ours = np.concatenate([ship.position, ship.orientation, ship.velocity, ship.angular_velocity])

    coarse, fine = (
        flown_by_plain_pybullet(tmp_path, links, velocity, rate, 4, step) for step in (2e-3, 1e-3)
    )
    assert np.abs(fine - ours).max() < 0.6 * np.abs(coarse - ours).max() < 1e-3
    # pybullet's error is in proportion to its step, so this is its answer at a step of zero.
    assert_allclose(ours, 2 * fine - coarse, rtol=0, atol=1e-4)
