"""How fast `dock` runs while headless Chromium watches on the same machine, and what its films cost."""

import contextlib
import math
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.timing import Row
from sim3d.recording import Recorder, Recording
from sim3d.scenario.run import Run
from sim3d.view import Viewer, write_replay, write_video

QUIET_BROWSER = ["--disable-background-networking", "--disable-quic", "--enable-unsafe-swiftshader"]


def seconds_for(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@contextlib.contextmanager
def watched(url: str) -> Iterator[None]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 800, "height": 560})
        page.goto(url, timeout=0)
        page.wait_for_selector("#clock", timeout=0)
        yield
        browser.close()


def rows() -> Iterator[Row]:
    with Run("dock") as run:
        run.fly()  # Loads the compiled code.
    for label, speed, least in (("at the fastest warp", math.inf, 50), ("set to 50 x", 50, 49)):
        with Run("dock") as run, Viewer(run.world, speed=speed, port=0) as viewer, watched(viewer.url):
            seconds = seconds_for(run.fly)
        warp = run.world.time / seconds
        yield Row(f"`dock` watched in Chromium, {label}", f"{warp:.1f} x real time", "50 x", warp >= least)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Run("dock") as run, Recorder(run.world, folder):
            run.fly()
        seconds = seconds_for(lambda: write_replay(Recording(folder), folder / "replay.html"))
        size = (folder / "replay.html").stat().st_size / 1e6
        yield Row("Its replay page", f"{size:.1f} MB, written in {seconds:.1f} s", "5 MB", size < 5)
        seconds = seconds_for(lambda: write_video(Recording(folder), folder / "dock.mp4", seconds=15))
        yield Row("Each second of its MP4", f"{seconds / 15:.1f} s")
