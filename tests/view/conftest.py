import contextlib
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

import sim3d
from sim3d.controllers import Dock
from sim3d.recording import Recorder, Recording

PATIENCE = 240
WITHOUT_WEBGL = """
const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind === "webgl2" ? null : getContext.call(this, kind, ...rest);
};
"""
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu-compositing",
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
                getattr(viewer, "step", viewer.world.step)()

        with viewer, ThreadPoolExecutor(1) as pool:
            looping = pool.submit(loop)
            try:
                yield viewer
            finally:
                stop.set()
                while not looping.done():
                    viewer.clock.pause(False)
                    time.sleep(0.02)
                looping.result()

    return keep_stepping


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield browser.new_context(viewport={"width": 800, "height": 560})
        browser.close()


class Page:
    """A tab, and what a person reads and presses in it. All else is Playwright's."""

    def __init__(self, tab):
        self._tab = tab

    def __getattr__(self, name):
        return getattr(self._tab, name)

    def open(self, address, drawn=False):
        """With no GPU, drawing the ships takes most of a test's time, so it is off unless it is looked at."""
        if not drawn:
            self.add_init_script(WITHOUT_WEBGL)
        self.goto(address)
        self.wait_for_selector("#clock")

    def press(self, name, role="button"):
        self.get_by_role(role, name=name, exact=True).click()

    def control(self, label):
        return self.locator(f":is(select, input)[aria-label='{label}']")

    def shows(self, selector, text):
        """Wait until it does."""
        self.locator(selector, has_text=text).first.wait_for()

    def table(self, card):
        rows = self.eval_on_selector_all(
            f"#{card} tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
        )
        return {label: cells for label, *cells in rows}

    def seek(self, time):
        move = "(track, time) => { track.value = time; track.dispatchEvent(new Event('input')) }"
        self.control("Flight time").evaluate(move, time)
        self.settle()

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    @property
    def time(self):
        return float(self.text_content("#clock b").split()[0])


@pytest.fixture
def page(chromium):
    """A page of real headless Chromium. The test fails if it throws, or asks any other host for anything."""
    tab, addresses, errors = chromium.new_page(), [], []
    tab.set_default_timeout(1000 * PATIENCE)
    tab.on("request", lambda request: addresses.append(request.url))
    tab.on("websocket", lambda socket: addresses.append(socket.url))
    tab.on("pageerror", errors.append)
    yield Page(tab)
    tab.close()
    chromium.set_offline(False)
    assert not errors
    assert addresses
    assert {urlsplit(address).hostname for address in addresses} <= {None, "127.0.0.1"}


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
