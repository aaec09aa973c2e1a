"""How often each mechanism captures: python -m benchmarks.capture_envelope [--arrivals N]

The stock capsule meets the stock station, at random inside the contact limits and at their corners.
"""

import argparse
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import sim3d
from sim3d.controllers.pilots.push import Push
from sim3d.docking.arrival import Arrival
from sim3d.world import CONTACT_STEP

PORTS = {"probe": ("nose", "forward"), "ring": ("aft", "ring")}
LIMITS = sim3d.ContactLimits()
SIZES = ("lateral_offset", "lateral_speed", "pitch_yaw_deg", "pitch_yaw_rate_deg")
ROLLS = ("roll_deg", "roll_rate_deg")
DIRECTIONS = tuple(name.removesuffix("_deg") + "_direction_deg" for name in SIZES)


class Outcome(NamedTuple):
    latched: bool
    peak_force: float
    energy_gain: float


def random_arrivals(count: int, seed: int = 0, scale: float = 1.0) -> Iterator[Arrival]:
    """Even over the inside of the limits, with those on sizes and rolls multiplied by `scale`."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        yield Arrival(
            closing_speed=rng.uniform(LIMITS.min_closing_speed, LIMITS.closing_speed),
            **{name: scale * getattr(LIMITS, name) * np.sqrt(rng.random()) for name in SIZES},
            **{name: scale * getattr(LIMITS, name) * rng.uniform(-1, 1) for name in ROLLS},
            **{name: rng.uniform(0, 360) for name in DIRECTIONS},
        )


def corner_arrivals() -> Iterator[Arrival]:
    """Everything at its limit: both closing speeds, both signs of roll and of its rate, and speed, tilt and
    tilt rate each at four right angles to the offset. The offset's direction moves on from case to case."""
    speeds, signs, quarters = (LIMITS.min_closing_speed, LIMITS.closing_speed), (-1, 1), (0, 90, 180, 270)
    cases = itertools.product(speeds, signs, signs, [0], *[quarters] * 3)
    for number, (speed, roll, roll_rate, *directions) in enumerate(cases):
        yield Arrival(
            closing_speed=speed,
            roll_deg=roll * LIMITS.roll_deg,
            roll_rate_deg=roll_rate * LIMITS.roll_rate_deg,
            **{name: getattr(LIMITS, name) for name in SIZES},
            **{name: angle + 37 * number % 360 for name, angle in zip(DIRECTIONS, directions, strict=True)},
        )


def kinetic_energy(world: sim3d.World) -> float:
    bodies = [ship.body[0] for ship in world.ships.values()]
    return sum(b.mass * b.velocity @ b.velocity + b.angular_velocity @ b.angular_momentum for b in bodies) / 2


def fly(kind: str, arrival: Arrival, force: float | None = None, step: float = CONTACT_STEP) -> Outcome:
    """One contact test. It counts as latched only with no touch outside the ports."""
    with sim3d.World(wear=False, contact_step=step) as world:
        target = world.add("station").ports[PORTS[kind][1]]
        port = world.add("capsule", position=(500, 0, 0)).ports[PORTS[kind][0]]
        port.arrive(target, arrival)
        energy = kinetic_energy(world)
        pilot = port.ship.pilot = Push(port, target, force)
        world.run(400, until=lambda: pilot.done)
        clean = pilot.failure is None and all(event.kind != "collision" for event in world.events)
        return Outcome(clean, port.loads.peak_force if port.loads else 0.0, kinetic_energy(world) - energy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arrivals", type=int, default=1000)
    parser.add_argument("--kind", choices=PORTS, help="only this mechanism")
    options = parser.parse_args()
    inside = list(random_arrivals(options.arrivals))
    corners = list(corner_arrivals())
    outside = list(random_arrivals(options.arrivals // 10, scale=8))
    for kind in [options.kind] if options.kind else PORTS:

        def report(label: str, arrivals: list[Arrival], kind: str = kind, **settings: float) -> list[Outcome]:
            outcomes = [fly(kind, arrival, **settings) for arrival in arrivals]
            latched, peak = sum(o.latched for o in outcomes), max(o.peak_force for o in outcomes)
            print(f"{kind}, {label}: {latched} of {len(outcomes)} latch, peak {peak:.0f} N", flush=True)
            return outcomes

        pushed = report("inside the limits", inside)
        finer = report("half the contact step", inside, step=CONTACT_STEP / 2)
        change = np.abs(
            [a.peak_force / max(b.peak_force, 1e-9) - 1 for a, b in zip(pushed, finer, strict=True)]
        )
        print(
            f"  peak load changes by under 5% in {np.mean(change < 0.05):.1%}; median {np.median(change):.2%}"
        )
        report("at the corners", corners)
        coasting = report("coasting", inside[: len(inside) * 2 // 5], force=0.0)
        print(f"  {sum(o.energy_gain > 0 for o in coasting)} of these end with more kinetic energy")
        report("inside 8 times the limits", outside)


if __name__ == "__main__":
    main()
