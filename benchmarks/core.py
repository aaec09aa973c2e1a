"""Speed of the world, the pilots, allocation and contact, beside the peers."""

import itertools
from collections.abc import Iterator
from functools import partial
from unittest import mock

import numpy as np

import sim3d
from benchmarks import peers
from benchmarks.timing import ROUNDS, Job, Row, rates, versus
from sim3d.bullet import client, head_scene
from sim3d.contact import scene
from sim3d.controllers import Dock
from sim3d.model.spec import ShipModel
from sim3d.world import CONTACT_STEP


def scattered_ship(thrusters: int, seed: int = 1) -> ShipModel:
    """A 3 t box with thrusters at random places and directions."""
    rng, builder = np.random.default_rng(seed), sim3d.ShipBuilder().box((3, 2, 1.5), mass=3000)
    for number in range(thrusters):
        builder.thruster(f"t{number}", rng.uniform(-1, 1, 3), rng.normal(size=3), rng.uniform(20, 100))
    return builder.build()


def spread_fleet(world: sim3d.World, model: ShipModel, ships: int) -> list[sim3d.Ship]:
    cells = itertools.islice(itertools.product(range(100), range(10), range(10)), ships)
    return [world.add(model, position=1e4 * np.array(cell)) for cell in cells]


def commanded(model: ShipModel, ships: int = 1, steps: int = 5000, orbit: sim3d.Orbit | None = None) -> Job:
    """A new random command for each ship each step, and its state read back. It counts ship steps."""
    world = sim3d.World(orbit=orbit)
    fleet = spread_fleet(world, model, ships)
    commands = list(peers.DT * peers.random_throttles(model, steps))

    def one() -> int:
        (ship,) = fleet
        ship.place(velocity=(0, 0, 0), angular_velocity=(0, 0, 0))
        for command in commands:
            ship.thrusters.command(command)
            world.step()
            _ = ship.position, ship.velocity, ship.orientation, ship.angular_velocity
        return steps

    def many() -> int:
        for command in commands:
            for ship in fleet:
                ship.thrusters.command(command)
            world.step()
        return steps * ships

    return one if ships == 1 else many


def piloted(flights: int, stop_at: float, navigation: str | None = None) -> Job:
    """The stock docking from 80 m, as far as `stop_at`."""
    worlds = [sim3d.World() for _ in range(flights)]
    for world in worlds:
        station = world.add("station")
        capsule = world.add("capsule", position=(-80, 12, 5), navigation=navigation)
        capsule.pilot = Dock(capsule.ports["nose"], station.ports["forward"], stop_at)

    def job() -> int:
        # An open world keeps its pybullet clients, so the next would time the making of new ones.
        with worlds.pop() as world:
            pilot = world.ships["capsule"].pilot
            assert world.run(1200, until=lambda: pilot.done)
            return round(world.time / world.dt)

    return job


def requests_for(model: ShipModel, count: int = 2000) -> np.ndarray:
    """Unrelated forces and torques, some within reach and some beyond."""
    return np.random.default_rng(0).normal(0, np.mean([t.max_thrust for t in model.thrusters]), (count, 6))


def allocating(model: ShipModel) -> Job:
    array = sim3d.World().add(model).thrusters
    requests = [(row[:3].copy(), row[3:].copy()) for row in requests_for(model)]

    def job() -> int:
        for force, torque in requests:
            array.allocate(force, torque)
        return len(requests)

    return job


def engine_calls_of(job: Job) -> Job:
    """Just the calls that a job in contact makes to pybullet, played back with none of our code between."""
    calls = []

    def noting(function):
        def call(*arguments, **keywords):
            calls.append(partial(function, *arguments, **keywords))
            return calls[-1]()

        return call

    def noted(module):
        functions = {k: v for k, v in vars(module).items() if getattr(v, "__module__", "") == "pybullet"}
        return mock.patch.multiple(module, **{k: noting(v) for k, v in functions.items()})

    with noted(scene), noted(head_scene), noted(client.pybullet):
        count = job()

    def replay() -> int:
        for call in calls:
            call()
        return count

    return replay


def capture_rows(label: str, lead_in: float) -> Iterator[Row]:
    """An off-center probe, coasting from `lead_in` m short of first contact to capture."""
    world = sim3d.World()
    target = world.add("station").ports["forward"]
    port = world.add("capsule", position=(-80, 0, 0)).ports["nose"]
    port.arrive(target, lateral_offset=0.05, closing_speed=0.08)
    port.ship.position += lead_in * target.axis
    starts = [(ship.body, ship.body.copy()) for ship in world.ships.values()]

    def rewind() -> None:
        world.contact_manager.disengage([port])
        for body, start in starts:
            body[:] = start

    def ours() -> int:
        rewind()
        assert world.run(60, until=lambda: port.stage == "captured")
        return 1

    ours()
    rewind()
    mujoco = peers.mujoco_capture(port, target, CONTACT_STEP, world.time)
    speed, bare, peer = rates(ours, engine_calls_of(ours), mujoco, rounds=3 * ROUNDS)
    yield versus(f"A probe-and-drogue capture, {label}", speed, "MuJoCo", peer, 1)
    yield versus("Its pybullet calls alone", bare, "MuJoCo", peer)


def jostling(ship: ShipModel, side: int, steps: int = 30) -> float:
    """Microseconds for a ship's step, in a cube of capsules that drift at 1 m/s, their panels 0.5 m apart."""
    rng = np.random.default_rng(0)
    with sim3d.World() as world:
        for cell in itertools.product(range(side), repeat=3):
            world.add(ship, position=12.5 * np.array(cell), velocity=rng.normal(0, 1, 3))

        def job() -> int:
            world.run(steps * world.dt)
            return steps * side**3

        return 1e6 / rates(job, rounds=1)[0]


def crowd_rows(ship: ShipModel) -> Iterator[Row]:
    counts = 100, 300, 1000, 3000, 10_000
    costs = dict(zip(counts, 1e6 / np.array(rates(*(commanded(ship, n, 30) for n in counts))), strict=True))
    yield Row("A ship's step, by ships", ", ".join(f"{n:,}: {cost:.1f}" for n, cost in costs.items()) + " us")
    costs = {side**3: jostling(ship, side) for side in (5, 10, 15)}
    label = "The same in a dense crowd, with collisions"
    yield Row(label, ", ".join(f"{n:,}: {cost:.0f}" for n, cost in costs.items()) + " us")


def rows() -> Iterator[Row]:
    ship = peers.job_ship()
    step, near, whole, mujoco, basilisk = rates(
        commanded(ship), piloted(ROUNDS, 1), piloted(ROUNDS, 0), peers.mujoco_rk4(ship), peers.basilisk(ship)
    )
    yield versus("Command, step and read, from Python", step, "MuJoCo RK4", mujoco, 3)
    yield versus("The same", step, "Basilisk", basilisk, 7)
    yield versus("A step under the docking pilot, from 80 m to 1 m", near, "Basilisk", basilisk, 8)
    yield versus("The same to latched, with contact and shape loading", whole, "Basilisk", basilisk, 2)
    sensing, basilisk = rates(piloted(ROUNDS, 1, "typical"), peers.basilisk(ship))
    yield versus("A step under the docking pilot, on typical sensors", sensing, "Basilisk", basilisk, 3)
    ours, daqp = rates(allocating(ship), peers.daqp_allocation(ship, requests_for(ship)))
    yield versus("`allocate`, unrelated requests", ours, "DAQP", daqp, 6)
    yield from capture_rows("from 0.3 m short of contact", 0.3)
    yield from capture_rows("from first contact", 0.0)
    yield from crowd_rows(ship)
    for count in (6, 24, 200):
        model = scattered_ship(count)
        ours, mujoco = rates(commanded(model, steps=200), peers.mujoco_rk4(model, steps=200))
        yield versus(f"Command, step and read, {count} scattered thrusters", ours, "MuJoCo RK4", mujoco)
        ours, daqp = rates(
            allocating(model), peers.daqp_allocation(model, requests_for(model, 100)), rounds=3
        )
        yield versus(f"`allocate`, {count} scattered thrusters", ours, "DAQP", daqp)
