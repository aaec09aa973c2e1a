"""Motion in orbit, against NASA's check case, scipy and closed forms."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import sim3d
from sim3d import Orbit

MU, RADIUS, J2, SPIN = 3.986004415e14, 6_378_137.0, 1.08263e-3, 7.292115e-5
PLAIN = {"j2": False, "gravity_gradient": False, "drag": False}


def ball(mass=1000.0, inertia=(500, 12_250, 12_250), **settings):
    model = sim3d.ShipBuilder("ball").box((1, 1, 1), mass=mass).build()
    return sim3d.vary(model, inertia=inertia, settings=settings)


def degrees_between(first, second):
    return math.degrees((first.inv() * second).magnitude())


@pytest.mark.parametrize("dt", [10.0, 3600.0])
def test_nasa_check_case_10a(dt):
    start = (-4292653.41, 955168.47, 5139356.57), (109.649663, -7527.726490, 1484.521489)
    # NASA's local axes are ours turned half round x.
    attitude = Rotation.from_euler("XYZ", (180, 85, 1), degrees=True)
    with sim3d.World(dt, orbit=Orbit.from_state(*start, j2=False, drag=False)) as world:
        ship = world.add(ball(), orientation=attitude.as_quat())
        world.run(28_800)
    axes = [
        (-0.1303977224, -0.9235551691, 0.3606137596),
        (-0.9835635249, 0.0746803593, -0.1643947577),
        (0.1248968631, -0.3761232425, -0.9181133264),
    ]
    assert math.dist(ship.inertial.position, (-1024262.411096, -6151093.565368, 2599975.062179)) < 0.01
    assert (
        degrees_between(Rotation.from_matrix(axes).inv(), Rotation.from_quat(ship.inertial.orientation))
        < 1e-3
    )


def flown_by_scipy(ship, orbit, seconds):
    def rates(_, state):
        place, velocity = state[:3], state[3:]
        r = np.linalg.norm(place)
        oblate = 1.5 * J2 * (RADIUS / r) ** 2 * (np.array([1, 1, 3]) - 5 * (place[2] / r) ** 2)
        wind = np.cross((0, 0, SPIN), place) - velocity
        drag = (
            0.5 * orbit.density(r - RADIUS) * np.linalg.norm(wind) * wind * 2.2 * ship.drag_area / ship.mass
        )
        return np.append(velocity, -MU * place / r**3 * (1 + oblate) + drag)

    start = np.append(ship.inertial.position, ship.inertial.velocity)
    return solve_ivp(rates, (0, seconds), start, "DOP853", rtol=1e-13, atol=1e-9, max_step=30).y[:3, -1]


@pytest.mark.parametrize(("eccentricity", "dt"), [(0.0, 0.2), (0.0, 10.0), (0.3, 10.0)])
def test_two_ships_agree_with_scipy_after_an_orbit(eccentricity, dt):
    orbit = Orbit(350e3, 51.6, eccentricity)
    seconds = 10 * math.ceil(orbit.period / 10)
    with sim3d.World(dt, orbit=orbit) as world:
        ships = world.add(ball(drag_area=2)), world.add(ball(drag_area=9), position=(-1900, 300, -500))
        expected = [flown_by_scipy(ship, orbit, seconds) for ship in ships]
        world.run(seconds)
    for ship, place in zip(ships, expected, strict=True):
        assert math.dist(ship.inertial.position, place) < 0.01
    assert np.linalg.norm(ships[0].position) > 1, "drag has moved it from the origin"


@pytest.mark.parametrize("body", ["earth", "moon", "mars"])
def test_the_world_frame_is_hills(body):
    orbit = Orbit(400e3, 30, body=body, **PLAIN)
    n, (x, y, z) = orbit.mean_motion, (-20.0, 4.0, 3.0)
    with sim3d.World(2.0, orbit=orbit) as world:
        ship = world.add(ball(), position=(x, y, z))
        assert ship.inertial.angular_velocity == pytest.approx(n * np.array([0, -0.5, 0.75**0.5]))
        world.run(2000)
    angle = n * 2000
    expected = x + 6 * z * (math.sin(angle) - angle), y * math.cos(angle), z * (4 - 3 * math.cos(angle))
    assert ship.position == pytest.approx(expected, abs=2e-3)
    assert ship.velocity[2] == pytest.approx(3 * z * n * math.sin(angle), abs=1e-5)
    assert ship.orientation == pytest.approx((0, 0, 0, 1), abs=1e-7)
    assert ship.angular_velocity == pytest.approx((0, 0, 0), abs=1e-10)


def test_velocities_are_the_rates_of_world_frame_values_in_any_orbit():
    with sim3d.World(0.01, orbit=Orbit(300e3, 63, 0.3)) as world:
        ship = world.add(ball(), position=(-3000, 2000, 1000), velocity=(1, 2, 3))
        for _ in range(3):
            world.run(100)
            before = ship.position, ship.velocity, Rotation.from_quat(ship.orientation), ship.angular_velocity
            known = ship.estimate.body["outside"]["world_force"][0] / ship.mass
            world.step()
            turn = (Rotation.from_quat(ship.orientation) * before[2].inv()).as_rotvec()
            assert (ship.position - before[0]) / 0.01 == pytest.approx(
                (ship.velocity + before[1]) / 2, abs=1e-6
            )
            assert turn / 0.01 == pytest.approx((ship.angular_velocity + before[3]) / 2, abs=1e-9)
            assert (ship.velocity - before[1]) / 0.01 == pytest.approx(known, abs=3e-5)


@pytest.mark.parametrize("dt", [0.5, 10.0])
def test_a_world_frame_force_of_3_n2_z_holds_a_ship_above_the_origin(dt):
    orbit = Orbit(400e3, **PLAIN)
    with sim3d.World(dt, orbit=orbit) as world:
        ship = world.add(ball(), position=(0, 0, 100))
        ship.apply((0, 0, -3 * orbit.mean_motion**2 * 100 * ship.mass), frame="world", seconds=1500)
        world.run(1500)
    assert ship.position == pytest.approx((0, 0, 100), abs=0.02)


def test_the_sun_goes_round_and_the_planet_hides_it():
    orbit = Orbit(400e3, **PLAIN)
    with sim3d.World(2.0, orbit=orbit) as world:
        ship, dark = world.add(ball()), []
        assert world.sun == pytest.approx((0, 0, 1))
        world.observers.append(lambda: dark.append(ship.in_eclipse))
        world.run(orbit.period / 4)
        assert world.sun == pytest.approx((-1, 0, 0), abs=3e-3)
        world.run(orbit.period * 3 / 4)
    assert np.mean(dark) == pytest.approx(math.asin(RADIUS / (RADIUS + 400e3)) / math.pi, abs=2e-3)


@pytest.mark.parametrize("body", ["earth", "moon", "mars"])
def test_a_ship_that_reaches_the_planet_gets_one_event_and_stays_there(body):
    with sim3d.World(10.0, orbit=Orbit(200e3, 40, body=body)) as world:
        ship = world.add(ball(), velocity=(-600, 0, 0))
        assert world.run(5000, until=lambda: world.events)
        world.run(3000)
    assert [(event.kind, event.ships, event.body) for event in world.events] == [("planet", ("ball",), body)]
    assert abs(ship.altitude) < 1
    ground = np.cross((0, 0, world.orbit.planet.spin), ship.inertial.position)
    assert ship.inertial.velocity == pytest.approx(ground, abs=1e-3)


def test_drag_acts_on_the_mean_cross_section():
    with sim3d.World() as world:
        assert world.add(sim3d.ShipBuilder().box((1, 2, 3), mass=9).build()).drag_area == pytest.approx(5.5)
        sphere = world.add(sim3d.ShipBuilder().sphere(2, mass=9).build(), position=(9, 0, 0))
        assert sphere.drag_area == pytest.approx(4 * math.pi, rel=0.01)
    assert Orbit(400e3).density(400e3) == pytest.approx(3.725e-12)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Orbit(400), "in meters"),
        (lambda: Orbit(400e3, body="venus"), "earth, moon, mars"),
        (lambda: Orbit(400e3, eccentricity=1), "eccentricity"),
        (lambda: Orbit(400e3, drag="no"), "drag must be True or False"),
        (lambda: Orbit.from_state((6778, 0, 0), (0, 7.6, 0)), "in meters"),
        (lambda: Orbit.from_state((7e6, 0, 0), (0, 5e3, 0)), "below the surface"),
        (lambda: Orbit.from_state((7e6, 0, 0), (0, 12e3, 0)), "eccentricity"),
        (lambda: sim3d.World(orbit=400e3), "must be an Orbit"),
        (lambda: sim3d.World().add(ball()).inertial, "no orbit"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(sim3d.Sim3dError, match=words):
        make()
