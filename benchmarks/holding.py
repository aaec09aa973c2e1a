"""What it costs to hold a place, beside the least that physics asks.

python -m benchmarks.holding
"""

import math

import numpy as np

import sim3d
from sim3d.controllers import Dock, Hold
from tests.pilots.generated_ships import random_direction, random_ship

STEPS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0)
ORBITAL_RATE = 1.1314e-3
SECONDS = 600.0
COARSE = sim3d.vary("capsule", mass=300, thrusters={"*": {"max_thrust": 1000}})
"""One shortest pulse is 0.07 m/s."""


def spent_over_least(world, ship, force, torque=(0, 0, 0)):
    """Once the pilot is done: its impulse over the least that cancels a body-frame load, and how far it
    strays."""
    assert world.run(2000, until=lambda: ship.pilot.done) and ship.pilot.failure is None
    world.run(60)
    start, spent = ship.position, ship.thrusters.impulse
    strays = [world.run(SECONDS / 100) or math.dist(ship.position, start) for _ in range(100)]
    throttles, _ = ship.thrusters.allocate(-np.array(force), -np.array(torque))
    least = throttles @ ship.thrusters.configuration.available_thrusts * SECONDS
    return (ship.thrusters.impulse - spent) / (least or 1.0), max(strays)


def pushed(model, dt, force, torque=(0, 0, 0), **deadbands):
    with sim3d.World(dt=dt, wear=False) as world:
        ship = world.add(model, velocity=(0.02, -0.01, 0.01), angular_velocity=(0.01, 0.005, -0.01))
        ship.pilot = Hold(**deadbands)
        world.observers.append(lambda: ship.apply(force, torque))
        return spent_over_least(world, ship, force, torque)


def circling(dt):
    """200 m off a station that pitches once an orbit."""
    with sim3d.World(dt=dt, wear=False) as world:
        station = world.add("station", angular_velocity=(0, ORBITAL_RATE, 0))
        ship = world.add("capsule", position=(-224, 0, 0))
        ship.pilot = Dock(ship.ports["nose"], station.ports["forward"], stop_at=200)
        return spent_over_least(world, ship, (-ship.mass * ORBITAL_RATE**2 * 224, 0, 0))


def main():
    cases = {
        "Circling a station (4 N)": circling,
        "1 N along an axis": lambda dt: pushed("capsule", dt, (0, 1, 0)),
        "10 N aslant": lambda dt: pushed("capsule", dt, (3, -5, 8)),
        "300 N aslant": lambda dt: pushed("capsule", dt, (-200, 200, 100)),
        "20 N and 30 N m": lambda dt: pushed("capsule", dt, (20, 0, 0), (0, 0, 30)),
        "Free flyer, 0.01 N": lambda dt: pushed("freeflyer", dt, (0.003, -0.005, 0.008)),
        "Coarse, 1 N, 1 m band": lambda dt: pushed(COARSE, dt, (1, 0, 0), deadband=1, deadband_deg=5),
        "Still (N s in all)": lambda dt: pushed("capsule", dt, (0, 0, 0)),
    }
    print(f"{'Step (s)':26}" + "".join(f"{dt:>7g}" for dt in STEPS))
    for name, case in cases.items():
        print(f"{name:26}" + "".join(f"{case(dt)[0]:7.2f}" for dt in STEPS), flush=True)
    for deadbands in ({}, {"deadband": 10, "deadband_deg": 10}):
        ratios = []
        for seed in range(20):
            rng = np.random.default_rng(seed)
            model = random_ship(rng)
            force = 0.02 * min(thruster.max_thrust for thruster in model.thrusters) * random_direction(rng)
            ratios.append(pushed(model, 0.1, force, **deadbands)[0])
        print(f"Generated ships, pushed by 2% of a thruster, with {deadbands}:", np.sort(ratios).round(2))


if __name__ == "__main__":
    main()
