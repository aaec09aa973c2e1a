"""Accuracy and speed in orbit, beside NASA's check case, Basilisk and scipy."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import sim3d
from benchmarks import peers
from benchmarks.core import commanded
from benchmarks.timing import Job, Row, rates, versus
from sim3d.controllers import Hold

ORBIT = sim3d.Orbit(400e3, 51.6)
STEPS = 0.01, 0.1, 1.0, 10.0
SECOND_SHIP = -1900, 300, -550


def two_ships(orbit: sim3d.Orbit, dt: float) -> tuple[sim3d.World, list[sim3d.Ship]]:
    world, tilt = (
        sim3d.World(dt, orbit=orbit),
        Rotation.from_euler("xyz", (10, 80, 5), degrees=True).as_quat(),
    )
    return world, [
        world.add("capsule", orientation=tilt),
        world.add("ferry", position=SECOND_SHIP, orientation=tilt),
    ]


def an_orbit(orbit: sim3d.Orbit) -> int:
    return 10 * math.ceil(orbit.period / 10)


def nasa_errors(dt: float) -> tuple[float, float]:
    """Meters and degrees, after the eight hours of case 10A."""
    start = (-4292653.41, 955168.47, 5139356.57), (109.649663, -7527.726490, 1484.521489)
    axes = [
        (-0.1303977224, -0.9235551691, 0.3606137596),
        (-0.9835635249, 0.0746803593, -0.1643947577),
        (0.1248968631, -0.3761232425, -0.9181133264),
    ]
    model = sim3d.vary(sim3d.ShipBuilder().box((1, 1, 1), mass=1000).build(), inertia=(500, 12_250, 12_250))
    with sim3d.World(dt, orbit=sim3d.Orbit.from_state(*start, j2=False, drag=False)) as world:
        ship = world.add(model, orientation=Rotation.from_euler("XYZ", (180, 85, 1), degrees=True).as_quat())
        world.run(28_800)
    turn = Rotation.from_matrix(axes) * Rotation.from_quat(ship.inertial.orientation)
    return math.dist(
        ship.inertial.position, (-1024262.411096, -6151093.565368, 2599975.062179)
    ), math.degrees(turn.magnitude())


def by_scipy(ship: sim3d.Ship, seconds: float) -> np.ndarray:
    orbit = ship.world.orbit
    mu, radius, j2, spin, _ = orbit.planet

    def change(_: float, state: np.ndarray) -> np.ndarray:
        place, r = state[:3], np.linalg.norm(state[:3])
        oblate = 1.5 * j2 * (radius / r) ** 2 * (np.array([1, 1, 3]) - 5 * (place[2] / r) ** 2)
        wind = np.cross((0, 0, spin), place) - state[3:]
        drag = (
            0.5
            * orbit.density(r - radius)
            * np.linalg.norm(wind)
            * wind
            * ship.effective_drag_area
            / ship.mass
        )
        return np.append(state[3:], drag - mu * place / r**3 * (1 + oblate))

    start = np.append(ship.inertial.position, ship.inertial.velocity)
    return solve_ivp(change, (0, seconds), start, "DOP853", rtol=1e-13, atol=1e-9, max_step=20).y[:3, -1]


def by_basilisk(ships: list[sim3d.Ship], seconds: float) -> list[tuple[np.ndarray, Rotation]]:
    simulation, crafts = peers.basilisk_in_orbit(ships, drag=False)
    simulation.ConfigureStopTime(round(seconds * 1e9))
    simulation.ExecuteSimulation()
    states = [craft.scStateOutMsg.read() for craft in crafts]
    return [(np.array(state.r_CN_N), Rotation.from_mrp(state.sigma_BN)) for state in states]


def accuracy() -> Iterator[Row]:
    meters, degrees = np.max([nasa_errors(dt) for dt in STEPS[1:]], axis=0)
    result = f"{meters * 1e3:.2f} mm and {degrees:.1e} deg, at worst"
    yield Row(
        "NASA's case 10A, at steps of 0.1 to 10 s",
        result,
        "1 cm, 0.001 deg",
        meters < 0.01 and degrees < 1e-3,
    )

    orbit, meters, degrees = sim3d.Orbit(400e3, 51.6, drag=False), 0.0, 0.0
    expected = by_basilisk(two_ships(orbit, 1.0)[1], an_orbit(orbit))
    for dt in STEPS:
        world, ships = two_ships(orbit, dt)
        world.run(an_orbit(orbit))
        for ship, (place, attitude) in zip(ships, expected, strict=True):
            meters = max(meters, math.dist(ship.inertial.position, place))
            degrees = max(
                degrees,
                math.degrees((attitude.inv() * Rotation.from_quat(ship.inertial.orientation)).magnitude()),
            )
    result = f"{meters * 1e3:.2f} mm and {degrees:.1e} deg, at worst"
    yield Row(
        "Two ships against Basilisk after an orbit, at steps of 0.01 to 10 s", result, "1 cm", meters < 0.01
    )

    for orbit in (ORBIT, sim3d.Orbit(300e3, 51.6, 0.3)):
        places, meters = [by_scipy(ship, an_orbit(orbit)) for ship in two_ships(orbit, 1.0)[1]], 0.0
        for dt in STEPS:
            world, ships = two_ships(orbit, dt)
            world.run(an_orbit(orbit))
            meters = max(
                meters, *(math.dist(s.inertial.position, p) for s, p in zip(ships, places, strict=True))
            )
        job = f"The same against scipy, with drag, at eccentricity {orbit.eccentricity:g}"
        yield Row(job, f"{meters * 1e3:.2f} mm at worst", "1 cm", meters < 0.01)

    with sim3d.World(orbit=ORBIT) as world:
        ferry = world.add("ferry", position=(0, 0, 100))
        ferry.pilot = Hold()
        world.run(ORBIT.period)
    ratio = ferry.thrusters.impulse / ferry.mass / world.time / (3 * ORBIT.mean_motion**2 * 100)
    yield Row(
        "Holding the ferry 100 m above the origin", f"{ratio:.3f} x 3 n^2 z", "1.2 x", abs(ratio - 1) < 0.2
    )


def coasting(steps: int = 20_000) -> tuple[Job, Job]:
    world, ships = two_ships(ORBIT, peers.DT)
    simulation, _ = peers.basilisk_in_orbit(ships, drag=True)
    now = 0

    def ours() -> int:
        world.run(steps * peers.DT)
        return steps

    def theirs() -> int:
        nonlocal now
        now += round(steps // 4 * peers.DT * 1e9)
        simulation.ConfigureStopTime(now)
        simulation.ExecuteSimulation()
        return steps // 4

    return ours, theirs


def speed() -> Iterator[Row]:
    model = peers.job_ship()
    ours, theirs = rates(commanded(model, orbit=ORBIT), peers.basilisk(model, orbit=ORBIT))
    yield versus("Command, step and read one ship in orbit", ours, "Basilisk from Python", theirs, 10)
    ours, theirs = rates(*coasting())
    yield versus("Two ships coasting in orbit, in `world.run`", ours, "Basilisk left running", theirs, 2)


def rows() -> Iterator[Row]:
    yield from speed()
    yield from accuracy()
