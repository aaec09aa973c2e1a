"""The pages, in real headless Chromium."""

import io

import numpy as np
from PIL import Image

import sim3d
from sim3d.view import Viewer, write_replay
from sim3d.view.player import Player

COARSE = "?fixedDpr=0.2"
"""Drawing few pixels keeps a browser with no GPU responsive."""


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_a_held_key_thrusts_until_it_is_released_or_the_page_is_lost(page, stepping, wait_for):
    world = sim3d.World()
    ship = world.add("corsair")

    def idle():
        return ship.pilot is None and not ship.thrusters.thrusts.any()

    with stepping(Viewer(world, controls=True, camera="chase", port=0)) as viewer:
        page.goto(viewer.url + COARSE)
        page.wait_for_selector("#sim3d kbd")
        page.keyboard.down("KeyW")
        wait_for(lambda: ship.velocity[0] > 0.5)
        page.wait_for_selector("#sim3d kbd.held")
        page.keyboard.up("KeyW")
        page.wait_for_selector("#sim3d kbd.held", state="detached")
        wait_for(idle)
        coasting, then = ship.velocity, world.time
        wait_for(lambda: world.time > then + 0.5)
        assert ship.velocity.tolist() == coasting.tolist()
        assert np.abs([*coasting[1:], *ship.angular_velocity]).max() < 1e-6

        page.keyboard.down("ArrowLeft")
        wait_for(lambda: ship.angular_velocity[2] > 0.01)
        page.evaluate("dispatchEvent(new Event('blur'))")
        page.wait_for_selector("#sim3d kbd.held", state="detached")
        wait_for(idle)
        page.keyboard.up("ArrowLeft")
        page.keyboard.press("KeyX")
        wait_for(lambda: abs(ship.angular_velocity[2]) < 1e-3)

        page.keyboard.down("Space")
        wait_for(lambda: ship.thrusters["main"].thrust > 0)
        page.close()
        wait_for(idle)


def test_the_buttons_dock_undock_damage_and_pause(page, stepping, wait_for):
    world = sim3d.World()
    station, capsule = world.add("station"), world.add("capsule", position=(-36, 1, 0))
    nose = capsule.ports["nose"]
    with stepping(Viewer(world, controls=True, speed=25, port=0)) as viewer:
        page.goto(viewer.url + COARSE)
        page.get_by_text("To station.forward").wait_for()
        press(page, "5 m")
        wait_for(lambda: capsule.pilot and capsule.pilot.done)
        assert abs(nose.conditions(station.ports["forward"]).distance - 5) < 0.2
        press(page, "Dock")
        wait_for(lambda: nose.docked_to is station.ports["forward"])
        page.get_by_text("latched").wait_for()
        press(page, "Undock")
        wait_for(lambda: nose.docked_to is None)

        press(page, "Pause")
        page.get_by_text("paused").wait_for()
        then = world.time
        press(page, "Thrusters", "tab")
        press(page, "Destroy")
        page.get_by_text("24 out, 0 weak").wait_for()
        press(page, "Repair")
        wait_for(lambda: all(thruster.health == 1 for thruster in capsule.thrusters))
        press(page, "backup")
        page.get_by_text("has an auxiliary").wait_for()
        assert world.time == then
        press(page, "Fire")
        press(page, "Step")
        page.get_by_text(f"{then + world.dt:.1f} s · paused").wait_for()
        assert capsule.thrusters.thrusts.all()
        page.get_by_role("slider").press("Home")
        wait_for(lambda: capsule.power_limit == 0)


def test_a_replay_plays_from_disk_and_seeks(page, docked, tmp_path):
    recording, world = docked
    write_replay(recording, tmp_path / "replay.html")
    assert (tmp_path / "replay.html").stat().st_size < 5e6
    page.context.set_offline(True)
    page.goto((tmp_path / "replay.html").as_uri() + COARSE)
    page.wait_for_function("parseFloat(document.querySelector('#sim3d h1 span + span')?.textContent) > 0")
    assert page.locator("#sim3d h1 span").first.text_content() == list(world.ships)[1]
    assert page.locator("#sim3d img").count() == 0
    assert page.title() == "</script><b> · sim3d"

    page.keyboard.press("Space")
    timeline = page.get_by_role("slider", include_hidden=True)
    clock = page.locator("input[inputmode=decimal]")
    clock.fill(str(float(timeline.get_attribute("aria-valuemax")) - 1))
    page.get_by_text("latched").wait_for()
    page.wait_for_function("window.__viserTestpoints.rendererInfo.render.triangles > 20000")
    picture = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)[150:400, 300:]
    assert (picture.min(axis=2) > 120).mean() > 0.03, "no white hull"
    clock.fill("0.1")
    page.get_by_text("latched").wait_for(state="detached")


def test_a_recording_opens_in_the_viewer(page, docked):
    recording, _ = docked
    player = Player(recording, camera="port", port=0)
    try:
        player.screen.pause()
        player.advance()
        page.goto(player.screen.server.url + COARSE)
        page.wait_for_selector("#sim3d .reticle")
        page.get_by_role("slider").press("End")
        for _ in range(3000):
            player.advance()
            if page.get_by_text("latched").count():
                break
        assert abs(player.time - recording.end) < 1e-6
    finally:
        player.close()
