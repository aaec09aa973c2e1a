import pytest

import sim3d


@pytest.fixture(scope="session")
def scattered():
    """The capsule, with thrusters as they come from a factory."""
    return sim3d.vary("capsule", thrusters={"*": {"thrust_scatter": 0.03, "alignment_scatter_deg": 0.5}})


@pytest.fixture
def station(world):
    return world.add("station")


@pytest.fixture
def capsule(world, station, scattered):
    """On typical sensors, 12 m from the station's forward port and facing it."""
    return world.add(scattered, position=(-36, 0.5, 0.2), navigation="typical")
