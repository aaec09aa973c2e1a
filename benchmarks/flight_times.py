"""How near the pilots come to the least possible time, and whether they arrive from any velocity.

python -m benchmarks.flight_times [--runs N]
"""

import argparse
import math

import numpy as np

import sim3d
from benchmarks.generated_ships import random_direction
from sim3d.controllers import Approach, Move, Turn
from sim3d.controllers.capability import Capability
from sim3d.model.variation import vary

FAR = np.array([42_000.0, 0.0, 0.0])
SIDEWAYS = (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5))
NIMBLE = vary("capsule", name="nimble", thrusters={"*": {"max_thrust": 15_000 * 100 / 4}})
"""100 m/s^2 along every axis."""
COARSE = vary(NIMBLE, thrusters={"*": {"min_on_time": 0.1}})


def fly(model, pilot, **motion):
    """The ship once its pilot is done, and the time that took."""
    with sim3d.World() as world:
        ship = world.add(model, **motion)
        ship.pilot = pilot
        world.run(600, until=lambda: pilot.done)
        return ship, world.time


def has_arrived(ship, point=FAR):
    return ship.pilot.done and math.dist(ship.position, point) < 1 and math.hypot(*ship.velocity) < 0.1


def best_aimed_time(ship):
    """From sideways to rest at `FAR`: a quarter turn, a burn, a half turn and a burn, all at full thrust."""
    capability = Capability(ship.thrusters)
    turning = max(capability.envelope()[name].acceleration for name in ("yaw_port", "pitch_up"))
    pushing = capability.envelope(main=True)["slide_forward"].acceleration
    quarter_turn, half_turn = (2 * math.sqrt(angle / turning) for angle in (math.pi / 2, math.pi))
    return quarter_turn + half_turn + 2 * np.roots([pushing, pushing * half_turn, -FAR[0]]).max()


def random_approach(model, seed):
    """An approach to `FAR` from any attitude, at up to 5 km/s and 30 deg/s."""
    rng = np.random.default_rng(seed)
    velocity, spin = (random_direction(rng) * rng.uniform(0, most) for most in (5000, math.radians(30)))
    orientation = random_direction(rng, 4)
    return fly(model, Approach(FAR), orientation=orientation, velocity=velocity, angular_velocity=spin)[0]


def _ending(ship, point):
    return f"{math.dist(ship.position, point):.4f} m off, at {math.hypot(*ship.velocity):.4f} m/s"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200, help="random starts for each ship")
    runs = parser.parse_args().runs
    ship, time = fly(NIMBLE, Approach(FAR))
    print(f"42 km at 100 m/s^2: {time:.1f} s (best {2 * math.sqrt(420):.1f}), {_ending(ship, FAR)}")
    ship, time = fly(COARSE, Approach(FAR))
    print(f"The same with 100 ms pulses: {time:.1f} s, {_ending(ship, FAR)}")
    ship, time = fly("courier", Approach(FAR), orientation=SIDEWAYS)
    print(f"42 km by courier: {time:.1f} s (best {best_aimed_time(ship):.1f}), {_ending(ship, FAR)}")
    ship, time = fly("capsule", Move((100, 0, 0)))
    print(f"100 m forward: {time:.1f} s, {_ending(ship, (100, 0, 0))}")
    for model in ("cruiser", "dreadnought"):
        ship, time = fly(model, Turn.by(yaw_deg=-90))
        print(f"{model}, 90 deg: {time:.1f} s, to {math.degrees(2 * math.asin(ship.orientation[2])):.2f} deg")
    for name, model in (("100 m/s^2", NIMBLE), ("100 ms pulses", COARSE), ("courier", "courier")):
        arrived = sum(has_arrived(random_approach(model, seed)) for seed in range(runs))
        print(f"{name}, from any velocity: {arrived} of {runs} arrive")


if __name__ == "__main__":
    main()
