"""How fast `dock` runs with the viewer or a recorder attached, and what its replay and video cost.

    python -m benchmarks.viewer [--browser]

With --browser, a page of headless Chromium watches, drawing in software on the same machine.
"""

import contextlib
import math
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from sim3d.recording import Recorder, Recording
from sim3d.scenario.run import Run
from sim3d.view import Viewer, write_replay, write_video

QUIET_BROWSER = ["--disable-background-networking", "--disable-quic", "--enable-unsafe-swiftshader"]


@contextlib.contextmanager
def timed(what: str, run: Run | None = None) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    warp = f"{run.world.time / wall:8.1f} x real time" if run else ""
    print(f"{what:24} {wall:6.2f} s by the clock, {processor:6.2f} s of processor {warp}")


@contextlib.contextmanager
def watched(url: str) -> Iterator[None]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 800, "height": 560})
        page.goto(url, timeout=0)
        page.wait_for_selector("#sim3d h1", timeout=0)
        yield
        browser.close()


def main() -> None:
    for what in ("warming up", "alone"):
        with Run("dock") as run, timed(what, run):
            run.fly()
    for speed in (50, math.inf):
        with (
            Run("dock") as run,
            Viewer(run.world, speed=speed, port=0) as viewer,
            watched(viewer.url) if "--browser" in sys.argv else contextlib.nullcontext(),
            timed(f"viewer at warp {speed}", run),
        ):
            run.fly()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Run("dock") as run, Recorder(run.world, folder), timed("recorder", run):
            run.fly()
        with timed("replay page"):
            write_replay(Recording(folder), folder / "replay.html")
        with timed("2 s of video"):
            write_video(Recording(folder), folder / "dock.mp4", seconds=2)
        for path in sorted(folder.rglob("*.*")):
            print(f"{path.name:24} {path.stat().st_size / 1e6:6.2f} MB")


if __name__ == "__main__":
    main()
