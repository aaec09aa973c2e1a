"""Speed through the other ways in, each small and large, beside the plainest way to do the same."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium

import sim3d
from benchmarks.core import scattered_ship
from benchmarks.timing import Job, Row, rates, versus
from sim3d.envs.registration import TASK_NAMES
from sim3d.envs.rows import ACTIONS
from sim3d.model.spec import ShipModel

RUN_DOCK = "-m", "sim3d", "run", "dock"
FIRST_BATCH = """
import gymnasium, sim3d
envs = gymnasium.make_vec("sim3d/Dock-v0", 64)
envs.reset(seed=0)
for _ in range(700):
    envs.step(envs.unwrapped.expert_action())
"""


def whole_process(*words: str, **environment: str) -> tuple[float, float]:
    """Seconds by the clock, and peak MB, of Python with these arguments."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    command = [sys.executable, *words]
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | environment)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def start_up() -> Iterator[Row]:
    seconds, megabytes = min(whole_process(*RUN_DOCK) for _ in range(5))
    result = f"{seconds:.2f} s, {megabytes:.0f} MB"
    yield Row(
        "`sim3d run dock`, whole process", result, "about 2 s, 400 MB", seconds < 2.2 and megabytes < 400
    )
    with tempfile.TemporaryDirectory() as empty:
        run, batch = (
            whole_process(*job, NUMBA_CACHE_DIR=empty)[0] for job in (RUN_DOCK, ("-c", FIRST_BATCH))
        )
    yield Row("The first run, which compiles", f"{run:.1f} s")
    yield Row("Then the first batch, whose expert flies 64 dockings", f"{batch:.1f} s")


def fleet_scenario(ships: int, model: ShipModel, seconds: float) -> dict:
    names = [f"ship {number}" for number in range(ships)]
    return {
        "duration": seconds,
        "ship": [{"name": name, "model": model, "position": [0, 1e3 * i, 0]} for i, name in enumerate(names)],
        "command": [
            {"ship": n, "do": "fire", "thruster": 0, "seconds": seconds, "throttle": 0.01} for n in names
        ],
    }


def flown(tables: dict, how: str) -> Job:
    """It counts ship steps, and includes building the ships."""

    def job() -> int:
        if how == "world":
            with sim3d.World() as world:
                for ship in tables["ship"]:
                    world.add(**ship).thrusters[0].fire(tables["duration"], 0.01)
                world.run(tables["duration"])
        elif how == "scenario":
            with sim3d.Run(tables) as run:
                run.fly()
        else:
            with (
                tempfile.TemporaryDirectory() as out,
                sim3d.Run(tables) as run,
                sim3d.Recorder(run.world, out),
            ):
                run.fly()
        return round(10 * tables["duration"]) * len(tables["ship"])

    return job


def scenarios() -> Iterator[Row]:
    for ships, thrusters in ((2, 6), (2, 24), (2, 200), (20, 24)):
        tables = fleet_scenario(ships, scattered_ship(thrusters), 300)
        plain, scenario, recorded = rates(
            *(flown(tables, how) for how in ("world", "scenario", "out")), rounds=3
        )
        yield versus(f"A scenario of {ships} ships with {thrusters} thrusters", scenario, "`World`", plain)
        yield versus("The same, recorded", recorded, "`World`", plain)


def campaigns() -> Iterator[Row]:
    for runs in (20, 200):
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()
            sim3d.run_campaign("capture-envelope", Path(out, "results"), runs=runs)
            yield Row(
                f"`capture-envelope`, {runs} runs and the report", f"{time.perf_counter() - start:.1f} s"
            )


def batch(task: str, count: int, **settings: object) -> float:
    envs = gymnasium.make_vec(f"sim3d/{task}-v0", count, threads=1, **settings)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(8)]

    def job() -> int:
        for action in itertools.islice(itertools.cycle(actions), 24):
            envs.step(action)
        return 24 * count

    return rates(job, rounds=3)[0]


def environments() -> Iterator[Row]:
    def millions(label: str, speeds: dict[object, float]) -> Row:
        return Row(
            label, ", ".join(f"{key} {speed / 1e6:.2f}" for key, speed in speeds.items()) + " million/s"
        )

    for task in TASK_NAMES[:4]:
        yield millions(
            f"`{task}-v0` x 4096, random", {kind: batch(task, 4096, action=kind) for kind in ACTIONS}
        )
    yield millions("`Dock-v0`, by environments", {f"{n}:": batch("Dock", n) for n in (16, 400, 40_000)})
    speeds = {f"{n}:": batch("Detumble", 4096, model=scattered_ship(n)) for n in (6, 24, 200)}
    yield millions("`Detumble-v0` x 4096, by scattered thrusters", speeds)


def rows() -> Iterator[Row]:
    for part in (start_up, scenarios, campaigns, environments):
        yield from part()
