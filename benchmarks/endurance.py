"""Memory and sanity over long use."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

import sim3d
from benchmarks import peers
from benchmarks.timing import Row, megabytes

FLAT = 10
"""MB by which memory may grow after the first fifth of a run."""


def endure(label: str, world: sim3d.World, cycle: Callable[[], object], count: int) -> Row:
    with world:
        for number in range(count):
            if number == count // 5:
                settled = megabytes()
            cycle()
        growth = megabytes() - settled
        finite = all(np.isfinite([*ship.position, *ship.orientation]).all() for ship in world.ships.values())
    result = f"{growth:+.1f} MB, {'no NaN' if finite else 'NaN'}"
    return Row(f"{count:,} {label}", result, "flat", finite and growth < FLAT)


def steps(count: int) -> Row:
    world, model = sim3d.World(), peers.job_ship()
    array = world.add(model).thrusters
    commands = itertools.cycle(peers.DT * peers.random_throttles(model, 1000))
    ship = world.ships[model.name]

    def cycle() -> None:
        array.command(next(commands))
        world.step()
        if world.contact_manager.space.steps % 1000 == 0:
            ship.angular_velocity = (0, 0, 0)

    return endure("steps", world, cycle, count)


def visits(count: int) -> Row:
    world = sim3d.World()
    world.add("station")

    def cycle() -> None:
        ship = world.add("capsule", position=(-80, 0, 0))
        world.step()
        world.remove(ship)

    return endure("add-and-remove cycles", world, cycle, count)


def dockings(count: int) -> Row:
    world = sim3d.World()
    target = world.add("station").ports["forward"]
    port = world.add("capsule", position=(-80, 0, 0)).ports["nose"]

    def cycle() -> None:
        port.arrive(target, lateral_offset=0.02)
        assert world.run(60, until=lambda: port.docked_to)
        world.step()
        port.undock()
        assert world.run(60, until=lambda: port.engagement is None)
        world.events.clear()

    return endure("dock-and-undock cycles", world, cycle, count)


def cloud() -> Row:
    rng = np.random.default_rng(0)
    with sim3d.World() as world:
        for cell in itertools.product(range(5), range(5), range(4)):
            where, turn = 1.6 * np.array(cell), rng.normal(size=4)
            velocity = (3 - where) / 6 + rng.normal(0, 0.05, 3) + (0, 0.2, 0)
            world.add("freeflyer", position=where, orientation=turn, velocity=velocity)

        def momenta() -> np.ndarray:
            bodies = np.concatenate([ship.body for ship in world.ships.values()])
            linear = bodies["mass"][:, None] * bodies["velocity"]
            return np.sum([linear, bodies["angular_momentum"] + np.cross(bodies["position"], linear)], axis=1)

        before = momenta()
        world.run(8)
        linear, angular = np.linalg.norm(momenta() - before, axis=1) / np.linalg.norm(before, axis=1)
        result = f"{len(world.events)} collisions; linear off by {linear:.0e}, angular by {angular:.0e}"
        return Row(
            "A cloud of 100 ships keeps its momentum", result, "1e-9, 1e-3", linear < 1e-9 and angular < 1e-3
        )


def rows() -> Iterator[Row]:
    yield steps(10_000_000)
    yield visits(10_000)
    yield dockings(1000)
    yield cloud()
