import gc
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from scipy.spatial.transform import Rotation

import sim3d

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The tests start over a hundred Pythons. Each would compile sim3d's source anew, and start idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# With every library loaded, Python's usual rate of garbage collection takes a fifth of the time.
gc.set_threshold(50_000)

FIRST = ("campaign/test_files.py", "model/", "importer/", "envs/", "view/", "campaign/", "remote/")
"""Workers take a file at a time, in this order. The first compiles most kernels, while another worker reads
models, which needs none. The slow files follow, so that neither worker is left with one at the end."""


def pytest_collection_modifyitems(items):
    def rank(item):
        file = item.nodeid.removeprefix("tests/")
        return next((place for place, start in enumerate(FIRST) if file.startswith(start)), len(FIRST))

    items.sort(key=rank)
    gc.freeze()


@pytest.fixture(scope="session")
def public_files():
    """The folder of public sample files and thruster layouts, which is not part of the project."""
    folder = Path(os.environ.get("SIM3D_PUBLIC_FILES", Path(__file__).parents[2] / "shared"))
    if not (folder / "samples").is_dir():
        pytest.skip("set SIM3D_PUBLIC_FILES to a folder that holds samples/ and layouts/")
    return folder


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIM3D_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def no_bytecode(monkeypatch):
    """For a test that limits the size of files, which would leave Python's own cache cut short."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.fixture
def world():
    with sim3d.World(wear=False) as made:
        yield made


@pytest.fixture(scope="session")
def totals():
    """A world's linear momentum, angular momentum about its origin, and kinetic energy."""

    def sum_up(world):
        linear, angular, energy = np.zeros(3), np.zeros(3), 0.0
        for ship in world.ships.values():
            turn = Rotation.from_quat(ship.orientation).as_matrix()
            spin, drift = turn @ ship.inertia @ turn.T @ ship.angular_velocity, ship.mass * ship.velocity
            linear += drift
            angular += spin + np.cross(ship.position, drift)
            energy += (drift @ ship.velocity + spin @ ship.angular_velocity) / 2
        return linear, angular, energy

    return sum_up
