import pytest

import sim3d


@pytest.fixture
def world():
    with sim3d.World(wear=False) as world:
        yield world
