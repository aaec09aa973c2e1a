import pytest

import sim3d


@pytest.fixture
def world():
    with sim3d.World() as world:
        yield world


@pytest.fixture
def finish(world):
    """Give a ship a pilot, fly until it is done, and return how long that took."""

    def finish(ship, pilot, limit=1500):
        ship.pilot, start = pilot, world.time
        assert world.run(limit, until=lambda: pilot.done), f"still at {pilot.stage!r}"
        return world.time - start

    return finish
