"""Fly among one to five parked, drifting or docking ships, and count what happens.

python -m benchmarks.traffic [docking] [traveling] [--runs N] [--first SEED]
"""

import argparse
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

import sim3d
from sim3d.controllers import Approach, Dock, Hold, Move
from tests.pilots.docking_trials import around_a_box, random_start
from tests.pilots.generated_ships import random_direction, random_ship

STOCK = (
    *[("capsule", "nose", port) for port in ("forward", "forward", "aft", "side")],
    ("capsule", "aft", "ring"),
    ("freeflyer", "nose", "small"),
    ("courier", "nose", "forward"),
    ("corsair", "nose", "aft"),
)
"""A model, its port and the station's."""
BYSTANDERS = ("capsule", "capsule", "freeflyer", "courier", "corsair")


@dataclass
class Flight:
    """One piloted ship. Its way is the segment from `mouth` to `end`, which is a single point for a
    traveler."""

    ship: object
    mouth: np.ndarray
    end: np.ndarray
    ended: float | None = None


def radius(ship):
    return float(np.linalg.norm(ship.shape.vertices - ship.center_of_mass, axis=1).max())


def distance_to_segment(point, start, end):
    way = end - start
    along = np.clip((point - start) @ way / (way @ way + 1e-30), 0.0, 1.0)
    return math.dist(point, start + along * way)


def add_apart(world, model, **motion):
    """Add a ship, unless it would start too near another to tell whose fault a touch is. Returns it, or
    None."""
    try:
        ship = world.add(model, **motion)
    except sim3d.Sim3dError:
        return None
    for other in ship.neighbors:
        speed = math.dist(ship.velocity, other.velocity)
        # A piloted ship has a minute to get out of the way. Two that are not must never meet.
        seconds = 60.0 if other.pilot else 1e4 if speed > 0 else 0.0
        passing = ship.position + seconds * (ship.velocity - other.velocity)
        room = radius(ship) + radius(other) * (
            1.0 if other.pilot or speed > 0 or len(other.ports) < 5 else 0.0
        )
        if distance_to_segment(other.position, ship.position, passing) < 1.2 * room:
            world.remove(ship)
            return None
    return ship


def dock(ship, port, target_port):
    ship.pilot = Dock(ship.ports[port], target_port)
    length = 4.0 * radius(ship) + 8.0
    return Flight(ship, target_port.position, target_port.position + length * target_port.axis)


def add_bystander(world, rng, model, flight, drift):
    """A parked or a drifting ship, near the way that `flight` will go and about when it will be there."""
    share = rng.uniform(0.2, 1.15)
    place = flight.ship.position + min(share, 1.0) * (flight.end - flight.ship.position)
    if share > 1.0:
        place = flight.end + rng.random() * (flight.mouth - flight.end)
    place = place + random_direction(rng) * rng.uniform(0.0, 2.5) * radius(flight.ship)
    motion = {"orientation": random_direction(rng, 4), "velocity": drift}
    if rng.random() < 0.5:
        return add_apart(world, model, position=place, **motion)
    velocity = random_direction(rng) * rng.uniform(0.05, 1.0)
    seconds = max(80.0, share * min(250.0, 2.0 * math.dist(flight.ship.position, flight.end)))
    motion |= {
        "velocity": drift + velocity,
        "angular_velocity": random_direction(rng) * math.radians(rng.uniform(0, 2)),
    }
    return add_apart(world, model, position=place - seconds * velocity, **motion)


def populate(world, rng, flights, models, newcomer):
    """Add one to five ships. `newcomer` adds one that docks, and returns its flight, or None."""
    drift, wanted = next(iter(world.ships.values())).velocity, len(world.ships) + rng.integers(1, 6)
    for _ in range(200):
        if len(world.ships) == wanted:
            break
        if rng.random() > 0.25:
            add_bystander(world, rng, models[rng.integers(len(models))], flights[0], drift)
        elif flight := newcomer():
            flights.append(flight)


def to_the_station(world, rng, station):
    model, port, target_port = STOCK[rng.integers(len(STOCK))]
    start = random_start(rng) | {"model": model}
    start["velocity"] *= 0.5
    ship = add_apart(world, **start)
    return ship and dock(ship, port, station.ports[target_port])


def docking(rng, seed):
    """Two runs in three are of stock ships at the station, and the third of generated ones."""
    if seed % 3:
        world = sim3d.World()
        station, flights = world.add("station"), []
        while not flights:
            flights = [flight for flight in [to_the_station(world, rng, station)] if flight]
        populate(world, rng, flights, BYSTANDERS, lambda: to_the_station(world, rng, station))
        return world, flights
    model = random_ship(rng)
    trial = around_a_box(model, rng, float(rng.choice([0.05, 0.1, 0.1, 0.25, 0.5])))
    world = sim3d.World(dt=trial.dt)
    target = world.add(**trial.target)
    flights = [dock(world.add(**trial.chaser), "port", target.ports["port"])]

    def rival():
        start = around_a_box(model, rng).chaser | {"velocity": target.velocity}
        ship = add_apart(world, **start)
        return ship and dock(ship, "port", target.ports["port"])

    models = [model, *(random_ship(rng, model.mass_properties.mass * size) for size in (0.3, 3.0))]
    populate(world, rng, flights, models, rival)
    return world, flights


def traveling(rng, seed):
    """A stock ship moves, holds or approaches, from one side of the station to the other."""
    world = sim3d.World()
    station, ship = world.add("station"), None
    while not ship:
        start = random_start(rng) | {"model": BYSTANDERS[rng.integers(5)], "velocity": (0, 0, 0)}
        ship = add_apart(world, **start)
    goal = -start["position"] * rng.uniform(0.5, 1.5) + random_direction(rng) * 20.0
    ship.orientation = (0, 0, 0, 1)
    ship.pilot = (Move(goal - ship.position), Hold(goal, random_direction(rng, 4)), Approach(goal))[seed % 3]
    flights = [Flight(ship, goal, goal)]
    populate(world, rng, flights, BYSTANDERS, lambda: to_the_station(world, rng, station))
    return world, flights


def is_way_clear(world, flight, flights):
    """Whether no ship that stays put, or that wants the same port, is within reach of the flight's way."""
    target, ship = next(iter(world.ships.values())), flight.ship
    shift, port = target.position, getattr(ship.pilot, "target_port", None)
    if port and any(f is not flight and getattr(f.ship.pilot, "target_port", None) is port for f in flights):
        return False
    for other in ship.neighbors:
        stays = math.dist(other.velocity, target.velocity) < 0.01 and not (port and other is target)
        room = 1.1 * (radius(ship) + radius(other))
        if stays and distance_to_segment(other.position - shift, flight.mouth, flight.end) < room:
            return False
    return True


def verdict(world, flight, flights):
    """A few words on how a flight went. Those in capitals are faults."""
    ship, pilot = flight.ship, flight.ship.pilot
    events = [event for event in world.events if ship.name in event.ships]
    caught = min((event.time for event in events if event.kind == "capture"), default=math.inf)
    if any(event.kind == "collision" and event.time < caught for event in events):
        return "COLLIDED"
    if flight.ended is None or flight.ended > pilot.deadline:
        return "DID NOT END"
    if pilot.failure is None:
        arrived = pilot.port.docked_to is pilot.target_port if isinstance(pilot, Dock) else flight.arrived
        mishaps = [event for event in events if event.mishap and event.time <= flight.ended]
        return "FALSE SUCCESS" if mishaps or not arrived else "arrived"
    if caught < math.inf and "collided" in pilot.failure:
        return "was hit once captured, and said so"
    if "does not fit" in pilot.failure:
        return "did not fit beside a docked ship"
    if is_way_clear(world, flight, flights):
        return "FAILED WITH A CLEAR WAY"
    return "found its port in use" if "in use" in pilot.failure else "was blocked, and failed untouched"


def fly(sweep, seed):
    """The world and its flights, once all have ended and a minute more has passed."""
    world, flights = sweep(np.random.default_rng([seed, *sweep.__name__.encode()]), seed)
    with world:
        world.step()
        while waiting := [
            f for f in flights if f.ended is None and world.time < f.ship.pilot.deadline + 10.0
        ]:
            world.run(1.0)
            for flight in waiting:
                if flight.ship.pilot.done:
                    flight.ended = world.time - 1.0
                    flight.arrived = math.dist(flight.ship.position, flight.end) < 0.1
        world.run(60.0)
    return world, flights


def main():
    sweeps = {"docking": (docking, 2000), "traveling": (traveling, 300)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sweeps", nargs="*", metavar="SWEEP", help="docking or traveling; default both")
    parser.add_argument("--runs", type=int, help="in each sweep, in place of its full size")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    for name in options.sweeps or sweeps:
        (sweep, runs), verdicts = sweeps[name], Counter()
        for seed in range(options.first, options.first + (options.runs or runs)):
            world, flights = fly(sweep, seed)
            for flight in flights:
                verdicts[words := verdict(world, flight, flights)] += 1
                if words.isupper():
                    pilot = flight.ship.pilot
                    print(
                        f"  seed {seed}: {words}: {flight.ship.name}, {pilot.stage}, {pilot.failure}",
                        flush=True,
                    )
        print(f"{name}: {options.runs or runs} runs, {verdicts.total()} flights")
        print(
            "".join(f"  {count:6} {words}\n" for words, count in verdicts.most_common()), end="", flush=True
        )


if __name__ == "__main__":
    main()
