"""Replays, from disk and served, in real headless Chromium, against their recordings."""

import contextlib
import io
import math
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sim3d
from sim3d.controllers import Rules
from sim3d.recording import Recorder, Recording
from sim3d.render import Renderer, sunlight
from sim3d.render.cameras import VIEWS, camera_for
from sim3d.units import quantity
from sim3d.view import Viewer, history, write_replay
from sim3d.view.player import serve_recording


@pytest.fixture(scope="module")
def replay(docked, tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "replay.html"
    write_replay(docked[0], path)
    return path


def assert_shows_a_step(page, recording, name):
    step = recording[recording.step_at(page.time)]
    figure, ship, docking = step.find(name), page.table("ship"), page.table("docking")
    assert page.time == pytest.approx(step.time)
    assert ship["Thrust"] == [quantity(sum(figure.thrusts.values()), "N")]
    assert docking["Closing speed"][0] == f"{figure.docking.conditions.closing_speed:z.3f} m/s"
    assert docking["Range"][0] == quantity(figure.docking.range, "m")


def test_a_replay_plays_offline_and_every_figure_is_of_one_step(page, docked, replay):
    recording, world = docked
    name = list(world.ships)[1]
    assert replay.stat().st_size < 5e6
    page.context.set_offline(True)
    page.open(replay.as_uri())
    assert page.title() == "</script><b> · sim3d"
    assert page.text_content("#ship h2 span") == name and not page.locator("img").count()

    read = "() => [clock.textContent, ship.querySelectorAll('td')[2].textContent]"
    page.control("Time warp").select_option("5x")
    page.press("To the start")
    page.press("Play")
    for _ in range(8):
        page.settle()
        clock, thrust = page.evaluate(read)
        figure = recording[recording.step_at(float(clock.split()[0]))].find(name)
        assert thrust == quantity(sum(figure.thrusts.values()), "N")
    page.seek(3)
    assert_shows_a_step(page, recording, name)
    for key, time in ("ArrowRight", 3.1), ("ArrowLeft", 3.0), ("Comma", 2.9):
        page.keyboard.press(key)
        page.shows("#clock", f"{time} s · paused")
        assert_shows_a_step(page, recording, name)

    contact = recording.events[0]
    page.locator("#marks [title$=': contact']").dispatch_event("click")
    page.shows("#clock", f"{recording[recording.step_at(contact.time)].time:.1f} s")
    page.control("Flight time").press("End")
    page.shows("#headline", "Docked")
    assert page.table("result")["Closing speed"] == [f"{contact.closing_speed:.3f} m/s"]


def test_the_plots_are_the_recorded_curves_wherever_the_playhead_has_been(page, docked, replay):
    recording, world = docked
    columns = recording.telemetry(list(world.ships)[1])
    page.open(replay.as_uri())
    page.seek(0)
    page.seek(recording.end)
    plot = page.locator(".plot", has_text="Closing speed")
    low, high = map(float, plot.locator("text").all_text_contents()[:2])
    x, y = np.array(re.findall(r"([\d.]+) ([\d.]+)", plot.locator("path").first.get_attribute("d")), float).T
    times, speeds = (x - x[0]) / (x[-1] - x[0]) * recording.end, low + (78 - y) / 73 * (high - low)
    assert len(times) > 200 and speeds.max() == pytest.approx(columns["closing_speed"].max(), abs=1e-3)
    assert np.median(np.abs(speeds - np.interp(times, columns["time"], columns["closing_speed"]))) < 1e-3


def test_the_loads_are_shown_and_plotted_up_to_their_peaks(page, docked, replay):
    recording, world = docked
    peaks = list(world.ships.values())[1].ports["nose"].loads.peaks
    dockings = {step.time: step.figures[1].docking for step in recording}
    hardest = max(dockings, key=lambda time: dockings[time].loads[1] if dockings[time].loads else 0)
    page.open(replay.as_uri())
    page.seek(hardest)
    assert page.table("docking")["Compression"][0] == quantity(peaks["compression"], "N")
    plot = page.locator(".plot", has_text="Compression")
    high = float(plot.locator("text").all_text_contents()[1].replace("k", "e3"))
    top = min(map(float, re.findall(r" ([\d.]+)", plot.locator("path.series1").get_attribute("d"))))
    assert (78 - top) / 73 * high == pytest.approx(peaks["compression"], abs=high / 500)
    page.seek(recording.end)
    assert page.table("result")["Bending"] == [quantity(peaks["bending"], "N m")]


def test_the_cameras_are_those_of_videos(page, docked, replay):
    recording, _ = docked
    page.open(replay.as_uri())
    look = """async ([view, step]) => {
      const [{ cameraFor }, { flight }] = [await import("sim3d/cameras"), await import("sim3d/flight")];
      return cameraFor(view, flight.steps[step].figures[1], flight.steps[step], 160, 90);
    }"""
    for view in VIEWS:
        for step in 0, len(recording) - 150:
            ours = camera_for(view, recording[step].figures[1], recording[step])
            theirs = page.evaluate(look, [view, step])
            assert theirs["position"] == pytest.approx(ours.position, abs=1e-3)
            assert np.array(theirs["axes"]) == pytest.approx(ours.view * [[1], [-1], [1]], abs=1e-4)
            assert theirs["focal"] == pytest.approx(45 / np.tan(ours.fov / 2))


def test_the_port_camera_shows_the_docking_target_with_its_red_quarter_up_and_right(page, docked, replay):
    page.set_viewport_size({"width": 440, "height": 640})
    page.open(replay.as_uri(), drawn=True)
    page.control("Camera").select_option("port")
    page.seek(round(docked[0].events[0].time - 12, 1))
    seen = np.asarray(Image.open(io.BytesIO(page.locator("#view").screenshot())).convert("RGB"), int)
    red = seen[..., 0] > 3 * seen[..., 1:].max(axis=2) + 20
    row, column = np.array(red.shape) // 2
    assert red[:row, column:].sum() > max(500, 0.9 * red.sum())


def test_the_ships_are_drawn_as_in_videos_and_nothing_covers_them(page, docked, replay, monkeypatch):
    recording, _ = docked
    page.set_viewport_size({"width": 440, "height": 640})
    page.open(replay.as_uri(), drawn=True)
    page.seek(time := round(recording.events[0].time - 1, 1))
    seen = Image.open(io.BytesIO(page.locator("#view").screenshot())).convert("RGB")
    snapshot = recording.at(time)
    camera = camera_for("tracking", snapshot.figures[1], snapshot)
    renderer, seen = Renderer(*seen.size, smooth=True, shadows=True), np.asarray(seen, int)
    shaded = renderer.draw(snapshot, camera).astype(int)
    monkeypatch.setattr(sunlight, "MOST_SHADED", 0)
    unshaded = renderer.draw(snapshot, camera).astype(int)
    shadow = (unshaded - shaded).max(axis=2) > 60
    assert np.abs(seen - shaded).mean() < 10 and shadow.sum() > 50
    assert np.abs(seen - shaded)[shadow].mean() < 0.5 * np.abs(seen - unshaded)[shadow].mean()

    uncovered = """() => {
      const { x, y, width, height } = view.getBoundingClientRect();
      const shares = [0.05, 0.5, 0.95];
      const spots = shares.flatMap((u) => shares.map((v) => [x + u * width, y + v * height]));
      const clear = spots.every((spot) => document.elementFromPoint(...spot)?.id === "scene");
      return clear && Math.min(width, height);
    }"""
    page.evaluate("scene.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()")
    for width, height in (390, 800), (800, 390), (1100, 700), (1920, 1080):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(uncovered) > 240
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_long_recording_is_thinned_and_yet_served_at_every_step(page, docked, monkeypatch):
    recording, world = docked
    monkeypatch.setattr(history, "MAX_FIGURES", 100)
    with contextlib.closing(serve_recording(recording, camera="port", port=0)) as server:
        page.open(server.url)
        page.seek(12.3)
        page.shows("#clock", "12.3 s")
        page.press("Step")
        page.shows("#clock", "12.4 s")
        assert_shows_a_step(page, recording, list(world.ships)[1])
        assert page.locator("#reticle").count()


def test_a_recording_of_format_1_opens(page, tmp_path):
    write_replay(Recording(Path(__file__).parent / "format_1"), tmp_path / "old.html")
    page.open((tmp_path / "old.html").as_uri())
    page.seek(1)
    assert page.table("ship")["Thrust"] == ["25.0 N"] and page.table("ship")["Thrusters"] == ["1 weak"]
    page.press("Thrusters", "tab")
    assert page.locator("#nozzles .warn").count() == 1 and not page.locator("#power").count()


def test_in_orbit_the_rules_the_track_and_a_violation_are_shown(page, tmp_path):
    with sim3d.World(dt=1, orbit=sim3d.Orbit(altitude=400e3)) as world:
        station = world.add("station")
        ferry = world.add("ferry", position=(-230, 0, -20), velocity=(1, 0, 0))
        ferry.judge_by(Rules(keep_out=200), station)
        with Recorder(world, tmp_path):
            world.run(60)
    recording = Recording(tmp_path)
    write_replay(recording, tmp_path / "replay.html")
    page.open((tmp_path / "replay.html").as_uri())
    page.control("Ship").select_option("ferry")
    page.seek(60)
    behind, _, below = station.position - ferry.position
    assert f"{behind:.0f} m behind station, {below:.1f} m below" in page.text_content("#orbit-plane")
    (violation,) = world.events
    assert page.locator(f"#marks .bad[title^='{violation.time:.1f} s: violation: rule keep_out']").count()

    read = """async () => {
      const [{ zoneLines }, { flight }] = [await import("sim3d/zones"), await import("sim3d/flight")];
      return zoneLines(flight.now.figures[1], flight.now).map(({ lines }) => lines);
    }"""
    sphere, _, (drift,) = page.evaluate(read)
    assert np.linalg.norm(np.array(sphere) - station.position, axis=2) == pytest.approx(200)
    assert drift[0] == pytest.approx(ferry.position, abs=0.01)
    assert page.get_attribute("#sphere", "d")


def test_a_collision_has_one_force_label(page, tmp_path):
    with sim3d.World() as world:
        world.add("station")
        world.add("corsair", position=(-15, 20, 12), velocity=(4, 0, 0))
        with Recorder(world, tmp_path):
            assert world.run(20, until=lambda: world.contacts)
    force = max(np.linalg.norm(contact.force) for contact in world.contacts)
    write_replay(Recording(tmp_path), tmp_path / "replay.html")
    page.open((tmp_path / "replay.html").as_uri())
    page.seek(world.time)
    assert page.locator("#forces text").all_text_contents() == [quantity(force, "N")]


def test_a_live_flight_whose_impact_was_missed_is_shown_from_its_start(page):
    with sim3d.World() as world:
        world.add("freeflyer")
        world.add("freeflyer", position=(1, 0, 0), velocity=(-1, 0, 0))
        with Viewer(world, speed=math.inf, port=0) as viewer:
            world.run(40)
            page.open(viewer.url)
            page.press("Pause")
            assert page.time < 39
            page.press("Back to now")
            page.shows("#clock", "live")
        page.shows("#notice", "no longer running")
        assert page.time == 40


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_run_that_is_over_before_its_page_opens_is_played_from_the_start(page, tmp_path):
    (scenario := tmp_path / "ram.toml").write_text(
        '[[ship]]\nname = "a"\nmodel = "freeflyer"\n'
        '[[ship]]\nname = "b"\nmodel = "freeflyer"\nposition = [2, 0, 0]\nvelocity = [-1.5, 0, 0]\n'
    )
    with subprocess.Popen(
        [sys.executable, "-m", "sim3d", "run", scenario, "--view"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            over = next(line for line in process.stderr if "The flight is over" in line)
            page.add_init_script("""window.times = [];
              new MutationObserver(() => window.clock && times.push(parseFloat(clock.textContent)))
                .observe(document, { subtree: true, characterData: true });""")
            page.open(re.search(r"http://\S+", over)[0])
            for _ in range(2):
                page.shows("#result", re.compile(r"Crashed. hit . at 1\.50 m/s"))
                times = page.evaluate("times.splice(0)")
                assert min(times) < 0.4 and times[-1] > 1
                page.press("Watch again")
                page.wait_for_function("times.length > 0")
            process.send_signal(signal.SIGINT)
            assert process.wait(240) == 1
        finally:
            process.kill()
