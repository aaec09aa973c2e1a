import contextlib
import shutil
import threading
import time
from urllib.parse import urlsplit

import pytest

import sim3d
from sim3d.controllers import Dock
from sim3d.recording import Recorder, Recording

PATIENCE = 240
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
    "--use-angle=swiftshader",
]


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "the condition was never met"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def stepping():
    """Steps a viewer's world on a thread of its own, as a user's program would, for the length of a block."""

    @contextlib.contextmanager
    def keep_stepping(viewer):
        stop = threading.Event()

        def loop():
            while not stop.is_set():
                viewer.world.step()

        thread = threading.Thread(target=loop)
        thread.start()
        try:
            yield viewer
        finally:
            stop.set()
            while thread.is_alive():
                viewer.screen.play()
                thread.join(0.1)
            viewer.close()

    return keep_stepping


@pytest.fixture
def page():
    """A page of real headless Chromium. The test fails if it throws, or asks any other host for anything."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        context = browser.new_context(viewport={"width": 800, "height": 560}, reduced_motion="reduce")
        context.set_default_timeout(1000 * PATIENCE)
        tab, addresses, errors = context.new_page(), [], []
        context.on("request", lambda request: addresses.append(request.url))
        tab.on("websocket", lambda socket: addresses.append(socket.url))
        tab.on("pageerror", errors.append)
        yield tab
        browser.close()
    assert addresses
    assert {urlsplit(address).hostname for address in addresses} <= {None, "127.0.0.1"}
    assert not errors


@pytest.fixture(scope="session")
def docked(tmp_path_factory):
    """The recording of a short docking, by a ship whose name is hostile to pages and spreadsheets."""
    folder = tmp_path_factory.mktemp("docked")
    with sim3d.World() as world:
        station = world.add("station")
        capsule = world.add("capsule", '=<img src="x">, 船', position=(-33, 0.5, 0))
        capsule.pilot = Dock(capsule.ports["nose"], station.ports["forward"])
        with Recorder(world, folder, title="</script><b>"):
            assert world.run(600, until=lambda: capsule.ports["nose"].docked_to)
    return Recording(folder), world
