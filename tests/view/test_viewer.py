"""The viewer's server, clock and keys, through a bare socket."""

import math
import time
import urllib.request

import msgspec
import numpy as np
import pytest
import viser
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import sim3d
from sim3d.controllers.capability import MOTIONS
from sim3d.render.marks import MAX_HULLS
from sim3d.scenario.run import Run
from sim3d.view import Viewer
from sim3d.view.keyboard import MANEUVER_KEYS, command_for


def socket_to(viewer, **options):
    protocols = [f"viser-v{viser.__version__}"]
    address = viewer.url.replace("http", "ws")
    return connect(address, subprotocols=protocols, proxy=None, max_size=None, max_queue=None, **options)


def hold(socket, keys):
    message = {"type": "GuiUpdateMessage", "uuid": "sim3d-keys", "updates": {"value": keys}}
    socket.send(msgspec.msgpack.encode(message))


@pytest.fixture
def viewer():
    with sim3d.World() as world:
        world.add("freeflyer")
        with Viewer(world, speed=math.inf, controls=True, port=0) as attached:
            yield attached


def test_only_our_own_page_on_loopback_may_connect(viewer):
    assert viewer.screen.server.viser.get_host() == "127.0.0.1"
    with socket_to(viewer, origin=viewer.url) as socket:
        assert socket.recv(60)
    for origin in ("http://example.invalid", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            socket_to(viewer, origin=origin)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(viewer.url).headers["X-Frame-Options"] == "SAMEORIGIN"
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(urllib.request.Request(viewer.url, headers={"Host": "example.invalid"}))


def test_an_oversized_message_closes_only_its_connection(viewer):
    with socket_to(viewer) as socket, pytest.raises(ConnectionClosed):
        hold(socket, "KeyW " * 20_000)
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
        hold(socket, "KeyW NoSuchKey")
        wait_for(fires)
        wait_for(lambda: not fires())
    assert ship.velocity[0] > 0 and ship.pilot is None


def test_a_tap_between_two_steps_fires_once_and_shift_makes_it_fine(viewer, wait_for):
    world, gains = viewer.world, []
    ship = world.ships["freeflyer"]
    for keys in ("KeyR", "KeyR ShiftLeft"):
        before, heard = ship.velocity[2], []
        viewer.screen.server.on_keys(lambda _, codes, heard=heard: heard.append(codes))
        with socket_to(viewer) as socket:
            hold(socket, keys)
            hold(socket, "")
            wait_for(lambda heard=heard, keys=keys: keys in heard and heard[-1] == "")
        world.run(1)
        gains.append(ship.velocity[2] - before)
    assert gains[0] > 0 and gains[1] == pytest.approx(gains[0] / 10)


def test_the_keys_give_all_twelve_maneuvers_and_add_up():
    assert sorted(MANEUVER_KEYS.values()) == sorted(MOTIONS)
    for keys in [*({key} for key in MANEUVER_KEYS), {"KeyW", "KeyA", "ArrowUp"}]:
        with Run({"ship": [{"name": "it", "model": "cruiser"}]}) as run:
            ship = run.world.ships["it"]
            run.give({"ship": "it"} | command_for(ship, keys, 1.0))
            run.step()
            motion = np.round([*ship.velocity, *ship.angular_velocity], 3)
            assert np.sign(motion).tolist() == sum(MOTIONS[MANEUVER_KEYS[key]] for key in keys).tolist()


def test_watching_changes_nothing_prints_nothing_and_keeps_to_the_clock(capfd):
    with Run("contact") as watched, Run("contact") as alone:
        start = time.monotonic()
        with Viewer(watched.world, speed=100, port=0, say=lambda text: None):
            watched.fly()
        assert time.monotonic() - start > 0.9 * watched.world.time / 100
        alone.fly()
        assert watched.world.ships["capsule"].body.tobytes() == alone.world.ships["capsule"].body.tobytes()
    assert capfd.readouterr() == ("", "")


def test_ships_may_come_go_and_change_in_any_view(viewer, wait_for):
    world, screen = viewer.world, viewer.screen

    def shows(count):
        world.step()
        return len(screen.ship.options) == count

    for place in range(MAX_HULLS + 3):
        world.add("freeflyer", position=(2 + 2 * place, 0, 0))
    screen.camera.value = "port"
    world.ships["freeflyer"].thrusters.detach("front_port_top_x")
    wait_for(lambda: shows(MAX_HULLS + 4))
    for ship in list(world.ships.values()):
        world.remove(ship)
    wait_for(lambda: shows(1))
    assert screen.ship.value == ""


def test_a_small_move_shows_far_from_the_origin(viewer, wait_for):
    world, scene = viewer.world, viewer.screen.server.viser.scene
    ship = world.ships["freeflyer"]
    other = world.add("freeflyer", position=(4.2e7, 2, 0))
    ship.position = (4.2e7, 0, 0)

    def shown_right():
        world.step()
        first, second = (scene.get_handle_by_name(f"/world/ship{n}/body") for n in (0, 1))
        gap = other.position - ship.position
        return second is not None and np.abs(second.position - first.position - gap).max() < 1e-4

    wait_for(shown_right)
    other.position = (4.2e7 + 0.01, 2, 0)
    wait_for(shown_right)
    assert np.linalg.norm(scene.get_handle_by_name("/world/ship0/body").position) < 1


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
