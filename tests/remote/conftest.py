import pytest

from tests.remote.wire import connected, serving


@pytest.fixture(scope="session")
def url():
    with serving("dock", "--lockstep", "--no-commands", "--allow-origin", "http://localhost:3000") as address:
        yield address


@pytest.fixture
def call(url):
    with connected(url) as client:
        client("reset", seed=0)
        yield client
