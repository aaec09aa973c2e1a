"""The viewer's server, clock and controls, through a bare socket."""

import json
import math
import os
import subprocess
import sys
import time
import urllib.request

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import sim3d
from sim3d.controllers.capability import MOTIONS
from sim3d.render.marks import MAX_HULLS
from sim3d.scenario.run import Run
from sim3d.view import Viewer
from sim3d.view.actions import Give, Nudge, Stick
from sim3d.view.cockpit import Cockpit
from sim3d.view.stick import Sticks


def socket_to(viewer, **options):
    address = viewer.url.replace("http", "ws") + "/feed"
    return connect(address, proxy=None, max_size=None, max_queue=None, **options)


def send(socket, action, **values):
    socket.send(json.dumps({"action": action} | values))


@pytest.fixture
def viewer():
    with sim3d.World() as world:
        world.add("freeflyer")
        with Viewer(world, speed=math.inf, controls=True, port=0) as attached:
            yield attached


def test_only_our_own_page_on_loopback_may_connect(viewer):
    assert viewer.url.startswith("http://127.0.0.1:")
    with socket_to(viewer, origin=viewer.url) as socket:
        assert socket.recv(60)
    for origin in ("http://example.invalid", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            socket_to(viewer, origin=origin)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(viewer.url).headers["X-Frame-Options"] == "SAMEORIGIN"
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(urllib.request.Request(viewer.url, headers={"Host": "example.invalid"}))


def test_a_port_that_is_taken_gives_way_to_a_later_one(viewer):
    port = int(viewer.url.rpartition(":")[2])
    with Viewer(viewer.world, port=port) as second:
        assert int(second.url.rpartition(":")[2]) > port


@pytest.mark.parametrize(
    "message",
    [
        '{"action": "Stick", "axes": [1, 0, 0, 0, 0, 0]}' + " " * 70_000,
        '{"action": "Stick", "axes": [9]}',
        "[",
    ],
    ids=["oversized", "out of range", "not JSON"],
)
def test_a_bad_message_closes_only_its_connection(viewer, message):
    with socket_to(viewer) as socket, pytest.raises(ConnectionClosed):
        socket.send(message)
        while socket.recv(60):
            pass
    viewer.world.run(0.3)
    assert not viewer.world.ships["freeflyer"].velocity.any()


def test_keys_are_released_when_a_page_falls_silent(viewer, wait_for):
    ship = viewer.world.ships["freeflyer"]

    def fires():
        viewer.world.step()
        return ship.thrusters.thrusts.any()

    with socket_to(viewer) as socket:
        send(socket, "Stick", axes=[1, 0, 0, 0, 0, 0])
        wait_for(fires)
        wait_for(lambda: not fires())
    assert ship.velocity[0] > 0 and ship.pilot is None


def test_a_tap_between_two_steps_acts_for_one():
    sticks, up = Sticks(), Stick((0, 0, 1, 0, 0, 0))
    sticks.hear(1, up)
    sticks.hear(1, Stick())
    assert [sticks.take(), sticks.take()] == [up, Stick()]


def cockpit_of(model, *others):
    run = Run({"ship": [{"name": "it", "model": model}, *others]})
    return Cockpit(run, "it", print)


def test_the_stick_gives_all_twelve_maneuvers_and_they_add_up():
    def motion(axes, fine=False):
        with (cockpit := cockpit_of("cruiser")).run as run:
            cockpit.act(Stick(tuple(axes), fine=fine))
            run.step()
            return np.array([*cockpit.ship.velocity, *cockpit.ship.angular_velocity])

    for axes in [*MOTIONS.values(), np.array([1, 1, 0, 0, -1, 0])]:
        assert np.sign(motion(axes).round(3)).tolist() == axes.tolist()
    up = MOTIONS["slide_up"]
    assert motion(up, fine=True)[2] == pytest.approx(motion(up)[2] / 10, rel=0.01)


@pytest.mark.parametrize("model", ["freeflyer", "capsule", "cruiser"])
def test_rate_hold_reaches_the_rates_that_are_set(model):
    with (cockpit := cockpit_of(model)).run as run:
        for nudge in Nudge(0, True), Nudge(0, True), Nudge(1, False, fine=True), Nudge(5, True):
            cockpit.act(nudge)
        run.world.run(20)
        ship = cockpit.ship
        heading = 2 * math.atan2(ship.orientation[2], ship.orientation[3])
        velocity = complex(*ship.velocity[:2]) * np.exp(-1j * heading)
        assert velocity == pytest.approx(0.1 - 0.01j, abs=1e-3)
        assert np.degrees(ship.angular_velocity) == pytest.approx((0, 0, 0.5), abs=0.03)
        cockpit.act(Give({"do": "stop_spin"}))
        run.world.run(5)
        assert np.degrees(ship.angular_velocity) == pytest.approx((0, 0, 0), abs=0.03)
        assert np.linalg.norm(ship.velocity) == pytest.approx(0.1, abs=0.002)
        spent = ship.thrusters.impulse
        run.world.run(60)
        assert (ship.thrusters.impulse - spent) / ship.mass < 0.02


def test_a_page_gives_only_the_cockpits_commands():
    with (cockpit := cockpit_of("freeflyer")).run, pytest.raises(sim3d.Sim3dError, match="Unknown command"):
        cockpit.act(Give({"do": "place", "position": [1, 0, 0]}))
    assert not cockpit.log


def test_no_control_has_to_compile_once_the_cockpit_is_ready():
    program = """
from numba.core import caching
from sim3d.scenario.run import Run
from sim3d.view import actions as a, cockpit, flights, warm_up

run = Run(flights.PRACTICE)
warm_up.warm_up()
caching.Cache.load_overload = lambda *arguments: exit(f"{arguments} was not ready")
controls = cockpit.Cockpit(run, "cruiser", print)
dock = {"do": "dock", "port": "nose", "target": "dreadnought.side"}
fire = {"do": "fire", "pod": "bow", "exhaust": "up", "seconds": 1}
commands = dock, fire, {"do": "hold"}, {"do": "stop_spin"}, {"do": "power", "limit": 1e3}
for action in a.Stick((0, 1, 0, 0, 0, 0)), a.Stick(main=True), a.Nudge(2, True), *map(a.Give, commands):
    controls.act(action)
    run.world.run(0.5)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_watching_changes_nothing_prints_nothing_and_keeps_to_the_clock(capfd):
    with Run("contact") as watched, Run("contact") as alone:
        start = time.monotonic()
        with Viewer(watched.world, speed=100, port=0, say=lambda text: None):
            watched.fly()
        assert time.monotonic() - start > 0.9 * watched.world.time / 100
        alone.fly()
        assert watched.world.ships["capsule"].body.tobytes() == alone.world.ships["capsule"].body.tobytes()
    assert capfd.readouterr() == ("", "")


def test_ships_may_come_go_and_change(viewer, wait_for):
    world = viewer.world

    def told():
        world.step()
        with socket_to(viewer) as socket:
            update = json.loads(socket.recv(60))
        return len(update["now"][0]), update["state"]["ship"]

    for place in range(MAX_HULLS + 3):
        world.add("freeflyer", position=(2 + 2 * place, 0, 0))
    world.ships["freeflyer"].thrusters.detach("front_port_top_x")
    wait_for(lambda: told() == (MAX_HULLS + 4, "freeflyer"))
    for ship in list(world.ships.values()):
        world.remove(ship)
    wait_for(lambda: told() == (0, None))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal, and BROWSER to be honored")
@pytest.mark.parametrize("at_a_desktop", [True, False])
def test_the_browser_is_opened_for_someone_at_a_desktop(tmp_path, monkeypatch, wait_for, at_a_desktop):
    opened = tmp_path / "opened"
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o755)
    monkeypatch.setattr("webbrowser._tryorder", None)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", "none") if at_a_desktop else monkeypatch.delenv("DISPLAY", raising=False)
    far_end, near_end = os.openpty()
    with os.fdopen(far_end), os.fdopen(near_end, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        with sim3d.World() as world, Viewer(world, port=0) as viewer:
            world.run(0.3)
    if at_a_desktop:
        wait_for(lambda: opened.exists() and opened.read_text() == f"{viewer.url}\n")
    assert opened.exists() == at_a_desktop


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"camera": "chaise"}, "Did you mean 'chase'"),
        ({"ship": "nobody"}, "Unknown ship"),
        ({"speed": 0}, "speed must be above 0"),
        ({"port": 70000}, "port must be"),
    ],
)
def test_bad_options_are_refused_and_leave_the_world_alone(options, message):
    with sim3d.World() as world:
        with pytest.raises(sim3d.Sim3dError, match=message):
            Viewer(world, **options)
        assert not world.observers
