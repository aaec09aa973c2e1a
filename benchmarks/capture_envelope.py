"""How often each mechanism latches inside its loads: python -m benchmarks.capture_envelope [--arrivals N]

Capsules of 5 to 25 t meet the stock station and each other, at random inside the contact limits and at their
corners. Every other one coasts, and the rest are pushed.
"""

import argparse
import copy
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import sim3d
from sim3d.controllers import Push
from sim3d.docking.arrival import Arrival
from sim3d.docking.load_limits import LOAD_UNITS
from sim3d.docking.loads import Loads
from sim3d.model.spec import ShipModel
from sim3d.world import CONTACT_STEP

PORTS = {"probe": ("nose", "forward"), "ring": ("aft", "ring")}
LIMITS = sim3d.ContactLimits()
SIZES = ("lateral_offset", "lateral_speed", "pitch_yaw_deg", "pitch_yaw_rate_deg")
ROLLS = ("roll_deg", "roll_rate_deg")
DIRECTIONS = tuple(name.removesuffix("_deg") + "_direction_deg" for name in SIZES)
MASSES = 5e3, 10e3, 15e3, 20e3, 25e3
SMALL_LOAD = 0.01
"""Peaks below this share of their limit are left out of the comparison between steps."""


class Case(NamedTuple):
    arrival: Arrival
    mass: float
    target_mass: float | None
    """Of another capsule, or None for the station."""
    pushed: bool


class Outcome(NamedTuple):
    latched: bool
    """With no touch outside the ports."""
    loads: Loads
    energy_gain: float
    """Beyond the work of the lunge (J)."""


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


def cases_of(arrivals: Iterator[Arrival], seed: int = 1) -> list[Case]:
    """Half meet the station and half another capsule; half are pushed."""
    rng, listed = np.random.default_rng(seed), list(arrivals)
    return [
        Case(arrival, rng.choice(MASSES), rng.choice(MASSES) if share % 2 else None, share % 4 < 2)
        for arrival, share in zip(listed, rng.permutation(len(listed)).tolist(), strict=True)
    ]


@functools.cache
def capsule(mass: float, nose: str = "probe") -> ShipModel:
    return sim3d.vary("capsule", mass=mass, ports={"nose": {"kind": nose}})


def kinetic_energy(world: sim3d.World) -> float:
    bodies = [ship.body[0] for ship in world.ships.values()]
    return sum(b.mass * b.velocity @ b.velocity + b.angular_velocity @ b.angular_momentum for b in bodies) / 2


def fly(kind: str, case: Case, step: float = CONTACT_STEP) -> Outcome:
    """One contact test."""
    own, other = PORTS[kind]
    with sim3d.World(wear=False, contact_step=step) as world:
        if case.target_mass is None:
            target = world.add("station").ports[other]
        else:
            target = world.add(capsule(case.target_mass, "drogue")).ports[own]
        port = world.add(capsule(case.mass), position=(500, 0, 0)).ports[own]
        port.arrive(target, case.arrival)
        energy = kinetic_energy(world)
        pilot = port.ship.pilot = Push(port, target, None if case.pushed else 0.0)
        world.run(400, until=lambda: pilot.done)
        clean = pilot.failure is None and all(event.kind != "collision" for event in world.events)
        loads = port.loads or Loads(port.conditions(target), 0.0)
        table = loads.table
        lunge = (
            np.diff(table["extension"], prepend=0.0) * table["compression"] * (table["phase"] == "contact")
        )
        return Outcome(clean, loads, kinetic_energy(world) - energy - lunge.sum())


def report(label: str, kind: str, cases: list[Case], step: float = CONTACT_STEP) -> np.ndarray:
    """Fly the cases, print how they went, and return their peaks."""
    rows, peaks = [], []
    for case in cases:
        latched, loads, gain = fly(kind, case, step)
        good, gained = latched and not loads.exceeded, gain > 0 and not case.pushed
        rows.append(
            (good, latched, loads.hit_stop, gained, loads.time_to_capture or 0, loads.time_to_latch or 0)
        )
        peaks.append(list(loads.peaks.values()))
    good, latched, stops, gains, captures, latches = np.transpose(rows)
    worst = ", ".join(
        f"{name} {peak:.0f}" for name, peak in zip(loads.peaks, np.max(peaks, axis=0), strict=True)
    )
    print(
        f"{kind}, {label}: {latched.sum():.0f} of {len(cases)} latch, {good.sum():.0f} inside the loads; "
        f"{stops.sum():.0f} reach a stop; {gains.sum():.0f} coast and gain more than the lunge's work\n"
        f"  worst: {worst}; capture in up to {captures.max():.1f} s; "
        f"latch in {np.median(latches):.0f} s, and up to {latches.max():.0f} s",
        flush=True,
    )
    return np.array(peaks)


def compare_steps(kind: str, cases: list[Case], peaks: np.ndarray) -> None:
    finer = report("half the contact step", kind, cases, CONTACT_STEP / 2)
    limits = [getattr(sim3d.LoadLimits(), name) for name in LOAD_UNITS]
    counted = np.maximum(peaks, finer) > SMALL_LOAD * np.array(limits)
    change = np.abs(peaks - finer)[counted] / finer[counted]
    print(
        f"  {np.sum(change < 0.05)} of {len(change)} peaks move under 5%; "
        f"median {np.median(change):.2%}, worst {change.max():.1%}"
    )


def compare_with_mujoco(kind: str, arrivals: list[Arrival]) -> None:
    """The stock capsule coasts into the station until it is damped, here and in the tests' MuJoCo model."""
    from tests.docking import mujoco_model

    own, other = PORTS[kind]
    names, errors = ("compression", "shear", "bending", "torsion"), []
    for arrival in arrivals:
        with sim3d.World() as world:
            target = world.add("station").ports[other]
            port = world.add("capsule", position=(500, 0, 0)).ports[own]
            port.arrive(target, arrival)
            start = copy.deepcopy((port, target))
            world.run(4.0)
        table = port.loads.table
        damping = np.isin(table["phase"], ("contact", "closing", "damping"))
        peaks, deflections = mujoco_model.arrive(*start, table["time"][damping][-1])
        ours = [table[name][damping].max() for name in ("stroke", *names)]
        errors.append(np.abs(np.divide(ours, [deflections[0], *(peaks[name] for name in names)]) - 1))
    print(f"{kind}, against MuJoCo in {len(arrivals)} arrivals:")
    for name, error in zip(("stroke", *names), np.transpose(errors), strict=True):
        print(
            f"  {name}: {np.sum(error < 0.1)} within 10%; "
            f"median {np.median(error):.1%}, worst {error.max():.0%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arrivals", type=int, default=1000)
    parser.add_argument("--kind", choices=PORTS, help="only this mechanism")
    options = parser.parse_args()
    inside, corners = cases_of(random_arrivals(options.arrivals)), cases_of(corner_arrivals())
    corners = corners[:: max(1, 1000 // options.arrivals) | 1]
    fast = [
        case._replace(
            arrival=case.arrival.model_copy(update={"closing_speed": 3 * case.arrival.closing_speed})
        )
        for case in inside[: max(1, options.arrivals // 10)]
    ]
    for kind in [options.kind] if options.kind else PORTS:
        peaks = report("inside the limits", kind, inside)
        some = max(1, options.arrivals // 5)
        compare_steps(kind, inside[:some], peaks[:some])
        report("at the corners", kind, corners)
        compare_steps(kind, fast, report("at three times the closing speed", kind, fast))
        compare_with_mujoco(kind, [case.arrival for case in inside[: max(1, options.arrivals // 40)]])


if __name__ == "__main__":
    main()
