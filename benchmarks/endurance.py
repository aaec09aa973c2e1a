"""Memory and sanity over long use."""

import itertools
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import sim3d
from benchmarks import peers
from benchmarks.timing import Row, megabytes
from benchmarks.viewer import QUIET_BROWSER
from sim3d.controllers import Dock, Hold, HoldAttitude, Navigation, Undock
from sim3d.view import write_replay

DAY = 86_400
ORBIT = sim3d.Orbit(altitude=400e3, inclination_deg=51.6)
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


def dockings(count: int, mechanism: str, own: str, stations: str) -> Row:
    world = sim3d.World()
    target = world.add("station").ports[stations]
    port = world.add("capsule", position=(-80, 0, 0)).ports[own]

    def cycle() -> None:
        target.ship.angular_velocity = (0, 0, 0)  # Each arrival spins it up a little.
        port.arrive(target, lateral_offset=0.02)
        assert world.run(120, until=lambda: port.docked_to)
        world.step()
        port.undock()
        assert world.run(60, until=lambda: port.engagement is None)
        world.events.clear()

    return endure(f"dock-and-undock cycles, by {mechanism}", world, cycle, count)


def in_orbit(navigation: Navigation | None) -> tuple[sim3d.World, sim3d.Ship, sim3d.Ship]:
    world = sim3d.World(orbit=ORBIT)
    station = world.add("station")
    station.pilot = HoldAttitude()
    return world, station, world.add("capsule", position=(-60, 0, 0), navigation=navigation)


def holding(hours: int, navigation: Navigation | None) -> Row:
    world, station, capsule = in_orbit(navigation)
    capsule.pilot = Hold((-60, 0, 0), relative_to=station)

    def cycle() -> None:
        world.run(3600)
        assert abs(np.linalg.norm(capsule.position - station.position) - 60) < 5 and not capsule.pilot.failure

    label = "hours of holding by a station in orbit" + (", on sensors" if navigation else "")
    return endure(label, world, cycle, hours)


def round_trips(count: int) -> Row:
    world, station, capsule = in_orbit(Navigation.typical())
    port = capsule.ports["nose"]

    def cycle() -> None:
        capsule.pilot = Dock(port, station.ports["forward"])
        assert world.run(2000, until=lambda: capsule.pilot.done) and port.docked_to, capsule.pilot.failure
        capsule.pilot = Undock(port)
        assert world.run(600, until=lambda: capsule.pilot.done) and not port.docked_to, capsule.pilot.failure
        world.events.clear()

    return endure("piloted dockings and undockings in orbit, on sensors", world, cycle, count)


def recorded_day() -> Iterator[Row]:
    """The stock rendezvous, which then stays docked."""
    with tempfile.TemporaryDirectory() as name, sim3d.Run("rendezvous") as run:
        folder, page = Path(name, "flight"), Path(name, "replay.html")
        with sim3d.Recorder(run.world, folder):
            row = endure("hours of `rendezvous`, recorded", run.world, lambda: run.world.run(3600), 24)
        size = sum(file.stat().st_size for file in folder.rglob("*")) / 1e6
        yield row._replace(result=f"{row.result}; {size:.0f} MB on disk")
        start = time.process_time()
        write_replay(sim3d.Recording(folder), page)
        cost = f"{time.process_time() - start:.0f} s by a process of {megabytes(peak=True):.0f} MB"
        seconds, clock = opened(page)
        result = f"{page.stat().st_size / 1e6:.1f} MB, written in {cost}; opens in {seconds:.1f} s"
        yield Row("Its replay page", result, "Chromium shows its end", clock == DAY)


def opened(page: Path) -> tuple[float, float]:
    """The seconds that Chromium takes to show a replay, and the time on its clock once it is at the end."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        tab, errors, start = browser.new_page(), list[Exception](), time.perf_counter()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(page.as_uri(), timeout=0)
        tab.wait_for_selector("#clock", timeout=0)
        seconds = time.perf_counter() - start
        tab.get_by_label("Flight time").press("End")
        tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert not errors
        return seconds, float(tab.inner_text("#clock b").split()[0])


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
    yield from recorded_day()  # First, since it reads the peak of memory.
    yield steps(10_000_000)
    yield visits(10_000)
    yield dockings(1000, "probe", "nose", "forward")
    yield dockings(200, "ring", "aft", "ring")
    yield holding(24, None)
    yield holding(24, Navigation.typical())
    yield round_trips(200)
    yield cloud()
