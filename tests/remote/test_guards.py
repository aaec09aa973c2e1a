"""Bad messages, limits, and who may connect."""

import contextlib
import json
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus

from sim3d.errors import InputError
from sim3d.remote.access import Access
from sim3d.remote.methods import METHODS
from sim3d.remote.server import MAX_CLIENTS
from tests.remote.wire import Refused, connected
from tests.scenario.test_files import VALUES, odd_commands


def request(method, params=None, **rest):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}} | rest


FIRE = {"ship": "capsule", "thruster": 0, "seconds": 1}
BAD_MESSAGES = {
    "cut off": ('{"jsonrpc": "2.0", "meth', -32700),
    "not UTF-8": (b"\xff\xfe", -32700),
    "NaN": (request("fire", FIRE | {"seconds": float("nan")}), -32700),
    "deep": ("[" * 100_000, -32700),
    "endless number": ("1" * 100_000, -32700),
    "no object": (7, -32600),
    "empty batch": ([], -32600),
    "old version": (request("fire", FIRE, jsonrpc="1.0"), -32600),
    "odd id": (request("fire", FIRE, id=[1]), -32600),
    **{f"params of {odd!r}": (request("state") | {"params": odd}, -32600) for odd in (False, 0, "", True)},
    "stray key": (request("fire", **FIRE), -32600),
    "unknown method": (request("fier", FIRE), -32601),
    "by position": (request("fire", ["capsule", 0, 1]), -32602),
    "unknown key": (request("fire", FIRE | {"secs": 1}), -32602),
    "infinite": (json.dumps(request("fire", FIRE)).replace('"seconds": 1', '"seconds": 1e999'), -32700),
    "one bad entry": (request("on_times", {"ship": "capsule", "on_times": [1] * 23 + [-1]}), -32602),
    "too short": (request("on_times", {"ship": "capsule", "on_times": [1] * 23}), -32602),
    "into the station": (request("place", {"ship": "capsule", "position": [0, 0, 0]}), -32602),
    "step with unknown ship": (request("step", {"ships": ["nobody"]}), -32602),
    "too many steps": (request("step", {"seconds": 1e8}), -32602),
    "too large": (request("fire", FIRE, id="x" * 300_000), -32002),
    "too large a batch": ([request("fire", FIRE)] * 257, -32002),
}


@pytest.mark.parametrize(("message", "code"), BAD_MESSAGES.values(), ids=BAD_MESSAGES)
def test_a_bad_message_gets_an_error_and_changes_nothing(call, message, code):
    before = call("state"), call("configuration", ship="capsule")
    reply = call.exchange(message if isinstance(message, str | bytes) else json.dumps(message))
    assert reply["error"]["code"] == code and reply["jsonrpc"] == "2.0" and "result" not in reply
    assert (call("state"), call("configuration", ship="capsule")) == before


def test_errors_suggest_the_right_name(call):
    with pytest.raises(Refused, match="Did you mean 'dock'"):
        call("dok")
    with pytest.raises(Refused, match="Did you mean 'capsule'"):
        call("coast", ship="capsul")


def test_a_batch_is_answered_in_order_and_a_notification_not_at_all(call):
    step = {"jsonrpc": "2.0", "method": "step"}
    call.socket.send(json.dumps([step, step | {"method": "nothing"}]))
    first, second, third = call.exchange(
        json.dumps([step, request("step", id="a"), 5, request("state", id=0)])
    )
    assert (first["id"], second["id"], third["id"]) == ("a", None, 0)
    assert first["result"]["time"] == third["result"]["time"] == pytest.approx(0.3)


METHOD_CALLS = st.sampled_from([name for name in METHODS if name not in ("clock", "step")]).flatmap(
    lambda name: st.dictionaries(st.sampled_from([*METHODS[name].model_fields, "x"]), VALUES).map(
        lambda params: params | {"do": name}
    )
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.one_of(odd_commands(), METHOD_CALLS))
def test_no_call_is_an_internal_error(call, command):
    reply = call.exchange(json.dumps(request(command.pop("do"), command)))
    assert "result" in reply or reply["error"]["code"] in (-32602, -32700)


def test_a_flood_is_refused_but_a_lock_step_loop_is_not(url, call):
    def codes(client, batch, times):
        replies = (reply for _ in range(times) for reply in client.exchange(json.dumps(batch)))
        return (reply.get("error", {}).get("code") for reply in replies)

    with connected(url) as flooder:
        assert -32001 in codes(flooder, [request("clock")] * 250, 400)
        assert call("state")["time"] == 0
    assert set(codes(call, ([request("clock")] * 49 + [request("step")]) * 5, 30)) == {None}


def test_a_huge_message_closes_only_its_own_connection(url, call):
    with connected(url) as other, pytest.raises(ConnectionClosed):
        other.exchange(" " * 5_000_000)
    assert call("state")["time"] == 0


def test_a_world_that_diverges_halts_until_it_is_reset(call):
    call("subscribe", topic="events")
    call("attach", ship="station", name="x", position=[0, 1e6, 0], direction=[1, 0, 0], max_thrust=1e12)
    call("fire", ship="station", thruster="x", seconds=99)
    with pytest.raises(Refused, match="too fast") as refusal:
        call("step", steps=50)
    assert refusal.value.code == -32000 and len(call.heard("halted")) == 1
    call("reset")
    assert call("step")["time"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    "origin", ["https://example.com", "null", "http://localhost:3001", "http://127.0.0.1"]
)
def test_pages_from_other_origins_are_refused(url, origin):
    with pytest.raises(InvalidStatus, match="403"), connected(url, origin=origin):
        pass


def test_an_allowed_page_and_a_library_that_names_the_server_may_connect(url):
    assert urlsplit(url).hostname == "127.0.0.1"
    for origin in ("http://localhost:3000", url.replace("ws:", "http:")):
        with connected(url, origin=origin) as call:
            assert call("describe")["protocol"] == 1


def test_the_number_of_clients_is_limited(url):
    with contextlib.ExitStack() as clients, pytest.raises(InvalidStatus, match="503"):
        for _ in range(MAX_CLIENTS + 1):
            clients.enter_context(connected(url))("clock")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"host": "0.0.0.0"}, "needs a token"),
        ({"host": "::"}, "needs a token"),
        ({"host": "0.0.0.0", "token": ""}, "A token must be"),
        ({"host": ""}, "must be an IP address"),
        ({"origins": ["*"]}, "An origin is"),
        ({"origins": ["null"]}, "needs a token"),
    ],
)
def test_unsafe_settings_are_refused_before_anything_listens(settings, words):
    with pytest.raises(InputError, match=words):
        Access(**settings)


def test_a_port_in_use_is_bad_input(url):
    command = [sys.executable, "-m", "sim3d", "serve", "dock", "--port", str(urlsplit(url).port)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 2 and "already in use" in result.stderr


def test_a_policy_comes_only_from_the_servers_folder(call, tmp_path):
    for path in str(tmp_path / "a.onnx"), "../a.onnx":
        with pytest.raises(Refused, match="inside the folder"):
            call("policy", ship="capsule", policy=path)
    with pytest.raises(Refused, match="no file"):
        call("policy", ship="capsule", policy="a.onnx")
