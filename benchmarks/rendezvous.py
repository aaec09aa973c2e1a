"""Sweeps of rendezvous in orbit: python -m benchmarks.rendezvous {approaches,cuts,transfers} [RUNS
[FIRST]]"""

import math
import sys
from collections import Counter

import numpy as np
from scipy.linalg import expm
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Dock, HoldAttitude, Rules, Transfer

DAY, DT = 86_400.0, 1.0
RULES = Rules(200, 10, [(10, 0.12), (200, 0.5)], [(250, 60), (30, 60)], DAY)


def dispersed(seed: int) -> tuple[sim3d.World, sim3d.Ship, Dock, int]:
    """A start 1 to 10 km away in any direction and attitude, with 0.1 m/s on each axis of the turning frame.

    A start that breaks passive safety before the pilot can act is drawn again, and those are counted.
    """
    rng = np.random.default_rng(seed)
    world = sim3d.World(DT, seed, orbit=sim3d.Orbit(400e3, 51.6))
    station, ferry = world.add("station"), world.add("ferry", position=(-2000, 0, 0))
    station.pilot = HoldAttitude()
    ferry.judge_by(RULES, station.ports["forward"], ferry.ports["nose"])
    redrawn = -1
    while redrawn < 0 or ferry.judge.coasting().miss(DAY) < RULES.keep_out:
        way = rng.normal(size=3)
        place = way / np.linalg.norm(way) * rng.uniform(1e3, 1e4)
        ferry.place(place, Rotation.random(random_state=rng).as_quat(), rng.normal(0, 0.1, 3))
        redrawn += 1
    ferry.pilot = pilot = Dock(ferry.ports["nose"], station.ports["forward"], rules=RULES)
    return world, ferry, pilot, redrawn


def fly(world: sim3d.World, pilot: Dock, seconds: float = 60_000) -> None:
    world.run(seconds, until=lambda: pilot.done)


def spread(values: np.ndarray) -> str:
    return f"least, median and most {np.percentile(values, (0, 50, 100)).round(3)}"


def approaches(seeds: range) -> None:
    tally, figures = Counter(), []
    for seed in seeds:
        world, ferry, pilot, redrawn = dispersed(seed)
        with world:
            start = ferry.position
            fly(world, pilot)
        mishaps = [event for event in world.events if event.mishap]
        tally.update(docked=int(pilot.stage == "docked"), with_mishaps=int(bool(mishaps)), redrawn=redrawn)
        figures.append(
            (
                world.time,
                *(ferry.judge.figures()[key] for key in ("delta_v", "worst_corridor_deg", "least_miss")),
            )
        )
        if mishaps or pilot.stage != "docked":
            print(seed, start.round(), pilot.stage, pilot.failure, mishaps, flush=True)
    print(f"{len(seeds)} approaches: {dict(tally)}")
    for name, values in zip(
        ("time", "delta-v", "corridor angle", "free-drift miss"), np.transpose(figures), strict=True
    ):
        print(f"{name}: {spread(values)}")


def cuts(seeds: range) -> None:
    """Even seeds lose all thrust outside the corridor: every other one of those in mid-burn. Odd ones abort:
    every other one of those in the corridor. The ships then drift for a day."""
    hits, nearest = 0, {"cut": math.inf, "abort": math.inf}
    for seed in seeds:
        kind, rng = ("cut", "abort")[seed % 2], np.random.default_rng([seed, 1])
        world, ferry, pilot, _ = dispersed(1000 + seed)
        station, start, moments = world.ships["station"], world.save_state(), []
        while not pilot.done and pilot.distance > 1.0:
            world.step()
            outside, burns = pilot.stage in ("burn", "coast"), pilot.stage == "burn"
            if ((outside, True), (burns, not outside))[seed // 2 % 2][seed % 2] and pilot.distance > 1.0:
                moments.append(world.time)
        world.restore_state(start)
        world.run(rng.choice(moments))
        stage, distance = pilot.stage, pilot.distance
        if kind == "abort":
            pilot.abort()
            fly(world, pilot)
        ferry.pilot = None
        ferry.thrusters.stop()
        # The day is flown in long steps, by two ships that start as these are.
        with world, sim3d.World(10.0, orbit=sim3d.Orbit.from_state(*station.inertial[:2])) as later:
            origin, axes = (
                station.inertial,
                Rotation.from_quat(later.add("station").inertial.orientation).inv(),
            )
            offset, spin = (
                ferry.inertial.position - origin.position,
                later.ships["station"].inertial.angular_velocity,
            )
            velocity = ferry.inertial.velocity - origin.velocity - np.cross(spin, offset)
            twin = later.add(
                sim3d.vary("ferry", tanks={"tank": {"propellant": ferry.tanks["tank"].propellant}}),
                position=axes.apply(offset),
                velocity=axes.apply(velocity),
            )
            twin.judge_by(Rules(), later.ships["station"])
            later.run(DAY)
        least = twin.judge.figures()["least_range"]
        mishaps = [event for event in (*world.events, *later.events) if event.mishap]
        hits += any(event.kind == "collision" for event in mishaps)
        nearest[kind] = min(nearest[kind], least)
        if mishaps or least < RULES.keep_out or (kind == "abort" and (pilot.failure or not pilot.done)):
            print(
                seed,
                kind,
                stage,
                f"at {distance:.0f} m: least {least:.0f} m",
                pilot.failure,
                mishaps,
                flush=True,
            )
    print(f"{len(seeds)} cuts and aborts: {hits} hit. The least distances after them (m): {nearest}")


def linear_bound(n: float, start: np.ndarray, goal: np.ndarray, seconds: float, acceleration: float) -> float:
    """The least delta-v, summed over the axes, by the Clohessy-Wiltshire equations in 400 spans."""
    rates, count = np.zeros((9, 9)), 400
    rates[:6, 3:] = np.eye(6)
    rates[3, 5], rates[4, 1], rates[5, 2], rates[5, 3] = -2 * n, -n * n, 3 * n * n, 2 * n
    step = expm(rates * seconds / count)
    effects = [step[:6, 6:]]
    for _ in range(count - 1):
        effects.append(step[:6, :6] @ effects[-1])
    matrix = np.hstack(effects)
    wanted = np.append(goal, np.zeros(3)) - expm(rates * seconds)[:6, :3] @ start
    result = linprog(
        np.ones(6 * count), A_eq=np.hstack([matrix, -matrix]), b_eq=wanted, bounds=(0, acceleration)
    )
    return result.fun * seconds / count if result.success else math.inf


def transfer_cost(start: np.ndarray, goal: np.ndarray, seconds: float) -> tuple[float, float, float, float]:
    """Delta-v and its bound, the miss at the set time (m), and how late the pilot is done (s)."""
    orbit = sim3d.Orbit(500e3, j2=False, drag=False)
    with sim3d.World(orbit=orbit) as world:
        ship = world.add(sim3d.vary("capsule", thrusters={"*": {"max_thrust": 75}}), position=start)
        ship.pilot = pilot = Transfer(goal, seconds)
        world.run(seconds)
        miss = math.dist(ship.position, goal)
        world.run(600, until=lambda: pilot.done)
    cost = math.inf if pilot.failure else ship.thrusters.impulse / ship.mass
    return cost, linear_bound(orbit.mean_motion, start, goal, seconds, 0.02), miss, world.time - seconds


def transfers(seeds: range) -> None:
    for seconds in (620, 1800, 2830):
        cost, bound, *_ = transfer_cost(np.array([-400.0, 0, 0]), np.array([-100.0, 0, 0]), seconds)
        print(f"400 to 100 m behind in {seconds} s: {cost:.3f} m/s against {bound:.3f}", flush=True)
    found = []
    for seed in seeds:
        rng, bound = np.random.default_rng(seed), math.inf
        while bound == math.inf:
            case = (
                rng.uniform(-1, 1, 3) * (2000, 500, 500),
                rng.uniform(-1, 1, 3) * (500, 200, 200),
                round(rng.uniform(600, 6000)),
            )
            bound = linear_bound(sim3d.Orbit(500e3).mean_motion, *case, 0.02)
        cost, bound, miss, late = transfer_cost(*case)
        found.append((cost / bound, miss, late))
        if cost > 1.1 * bound:
            print(seed, case, f"{cost:.3f} m/s against {bound:.3f}", flush=True)
    for name, values in zip(
        ("cost over the bound", "miss (m)", "late (s)"), np.transpose(found), strict=True
    ):
        print(f"{len(seeds)} transfers, {name}: {spread(values)}")


if __name__ == "__main__":
    sweep, usual = {"approaches": (approaches, 300), "cuts": (cuts, 100), "transfers": (transfers, 100)}[
        sys.argv[1]
    ]
    runs, first = int((sys.argv[2:] or [usual])[0]), int((sys.argv[3:] or [0])[0])
    sweep(range(first, first + runs))
