"""How near the pilots come to the least possible time, and whether they arrive from any velocity.

python -m benchmarks.flight_times [--runs N]
"""

import argparse
import math

from sim3d.controllers import Approach, Move, Turn
from tests.pilots.long_flights import (
    COARSE,
    FAR,
    NIMBLE,
    SIDEWAYS,
    best_aimed_time,
    fly,
    has_arrived,
    random_approach,
)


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
