"""Flying ships through a real socket."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema
import pytest
from pytest import approx

from tests.remote.wire import Refused, connected, serving

ROOT = Path(__file__).parents[2]
PORTS = {"ship": "capsule", "port": "nose", "target": "station.forward"}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_client_that_cannot_import_sim3d_docks_the_ship(url):
    program = "import runpy, sys; sys.modules['sim3d'] = None; runpy.run_path('demos/remote_client.py')"
    result = subprocess.run([sys.executable, "-c", program, url], capture_output=True, text=True, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    assert "capture" in result.stdout and result.stdout.endswith("Docked to station.forward\n")


def test_on_times_give_the_impulse_that_the_configuration_promises(call):
    array, before = call("configuration", ship="capsule"), call("state")["ships"]["capsule"]
    assert array["names"] == call("describe")["ships"]["capsule"]["thrusters"]
    on_times = [0.25, array["min_on_times"][1] / 2] + [0] * 22
    assert call("on_times", ship="capsule", on_times=on_times)["accepted"] == [True] + [False] * 23
    assert call("step")["ships"]["capsule"]["thrusts"][:2] == approx([array["max_thrusts"][0], 0])
    assert not any(call("on_times", ship="capsule", on_times=on_times)["accepted"])
    after = call("step", seconds=0.9)
    assert after["time"] == approx(1) and before["impulse"] == 0
    assert after["ships"]["capsule"]["impulse"] == approx(0.25 * array["max_thrusts"][0])
    call("damage", ship="capsule", thruster=0, amount=0.25)
    now = call("configuration", ship="capsule")
    assert now["available_thrusts"][0] == array["max_thrusts"][0] / 2 and now["fire_counts"][:2] == [1, 0]


def test_subscribers_hear_of_every_state_event_and_finished_job_in_order(call):
    call("subscribe", topic="events")
    call("subscribe", topic="state", every=0.2, ships=["capsule"])
    job = call("dock", **PORTS)
    end = call("step", seconds=1200, until_done="capsule")
    states = call.heard("state")
    assert [state["time"] for state in states] == approx([0.2 * (n + 1) for n in range(len(states))])
    assert states[-1]["time"] == approx(end["time"], abs=0.11) and list(states[0]["ships"]) == ["capsule"]
    assert [event["kind"] for event in call.heard("event")] == ["contact", "capture", "docked"]
    assert call.heard("job") == [job | {"status": "done", "end": end["time"]}]
    assert call("report")["events"] == call.heard("event")
    assert call("conditions", **PORTS)["distance"] == approx(0, abs=1e-3)
    call("unsubscribe", topic="state"), call("unsubscribe", topic="events"), call.notes.clear()
    call("release", ship="capsule", port="nose"), call("step", steps=10)
    assert call.notes == []


def test_reset_repeats_a_flight_bit_for_bit(call):
    def flight(seed):
        call("reset", seed=seed)
        call("dock", **PORTS, navigation={"position_noise": 0.05})
        return call("step", seconds=20)

    assert flight(1) == flight(1) != flight(2)


def test_real_time_follows_the_wall_clock_until_the_client_that_chose_it_leaves(url, call):
    with connected(url) as other:
        began = time.monotonic()
        assert other("clock", mode="realtime", speed=20) == {"mode": "realtime", "speed": 20}
        with pytest.raises(Refused, match="needs lock step"):
            call("step")
        eventually(lambda: call("state")["time"] >= 4)
        assert call("state")["time"] <= 20 * (time.monotonic() - began)
    eventually(lambda: call("clock") == {"mode": "lockstep", "speed": 1})


def test_a_vanished_client_lets_go_of_its_thrust_but_not_of_its_autopilot(url, call):
    with connected(url) as other:
        other("maneuver", ship="capsule", name="yaw_port")
        other("hold", ship="station")
        other.socket.socket.shutdown(socket.SHUT_RDWR)
    eventually(lambda: call("state")["ships"]["capsule"]["pilot"] is None)
    assert call("state")["ships"]["station"]["pilot"] is not None


def test_a_long_step_keeps_nobody_waiting_and_ends_with_its_caller(url, call):
    with connected(url) as other:
        other.socket.send(json.dumps({"jsonrpc": "2.0", "method": "step", "params": {"steps": 10**6}}))
        eventually(lambda: call("state")["time"] > 0)
    eventually(lambda: call("state")["time"] == call("state")["time"])
    assert call("state")["time"] < 1e5


def test_a_client_that_does_not_read_misses_states_and_stalls_nothing(url, call):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", urlsplit(url).port))
    with connected(url, sock=narrow, max_queue=1) as slow:
        slow("subscribe", topic="state")
        assert call("step", steps=15_000)["time"] == approx(1500)
        slow("state"), slow("step")
        states = slow.heard("state")
    assert len(states) < 10_000 and sum(1 + state["skipped"] for state in states) == 15_001


def test_by_default_the_scenario_flies_in_real_time_and_a_token_guards_it():
    with serving("contact", "--speed", "50", "--token", "s3cret+/=") as url:
        for address, headers in (
            (url, {}),
            (f"{url}?token=s3cret", {}),
            (url, {"Authorization": "Bearer é"}),
        ):
            with (
                pytest.raises(Exception, match=r"HTTP 401|invalid"),
                connected(address, additional_headers=headers),
            ):
                pass
        with connected(url, additional_headers={"Authorization": "Bearer s3cret+/="}) as call:
            call("clock", mode="lockstep"), call("subscribe", topic="events"), call("reset")
        with connected(f"{url}/?token=s3cret+/=") as call:
            call("subscribe", topic="events"), call("reset")
            eventually(lambda: call("report")["ok"])
            assert call.heard("verdict")[-1]["ok"] and call.heard("event")[-1]["kind"] == "docked"


def test_the_published_schema_is_the_servers_and_judges_requests_as_it_does(call):
    published, served = json.loads((ROOT / "docs/remote.schema.json").read_text()), call("schema")

    def keys(schema):
        return {name: (set(d["properties"]), d.get("required")) for name, d in schema["$defs"].items()}

    assert keys(published) == keys(served), "Run: sim3d serve --schema > docs/remote.schema.json"
    jsonschema.Draft202012Validator.check_schema(served)
    for good, method, params in [
        (True, "dock", PORTS | {"stop_at": "match_speed", "navigation": {"delay": 1}}),
        (True, "approach", {"ship": "capsule", "target": [1, 2, 3], "thrust_fraction": 0.5}),
        (True, "fire", {"ship": "capsule", "thruster": [0, "rear_*"], "seconds": 1}),
        (True, "step", {}),
        (False, "dock", PORTS | {"stop_at": -1}),
        (False, "dock", {"ship": "capsule"}),
        (False, "approach", {"ship": "capsule", "target": [1, 2]}),
        (False, "approach", {"ship": "capsule", "target": [1, 2, 3], "thrust_fraction": 0}),
        (False, "maneuver", {"ship": "capsule", "name": "loop"}),
        (False, "coast", {"ship": "capsule", "at": 1}),
        (False, "warp", {}),
    ]:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        assert jsonschema.Draft202012Validator(published).is_valid(request) == good, request
        assert ("result" in call.exchange(json.dumps(request))) == good, request


def test_a_saved_state_is_restored_with_its_pilot(call):
    call("move", ship="capsule", offset=[-1, 0, 0])
    before, number = call("step", steps=5), call("save_state")
    later = call("step", steps=30)
    assert call("restore_state", state=number) == before and call("step", steps=30) == later

    call("thrust", ship="capsule", force=[-100, 0, 0])
    held = call("save_state")
    call("thrust", ship="capsule", force=[0, 100, 0])
    assert call("restore_state", state=held)["ships"]["capsule"]["pilot"] is None
    for _ in range(15):
        call("save_state")
    with pytest.raises(Refused, match="no saved state"):
        call("restore_state", state=number)


def test_a_client_reads_the_measurements_and_the_estimate_of_a_ship_on_sensors():
    with serving("sensors", "--lockstep") as url, connected(url) as call:
        truth = call("step", seconds=5)["ships"]["capsule"]
        assert call("readings", ship="capsule")["gyro"] == approx(truth["angular_velocity"], abs=1e-3)
        estimate = call("estimate", ship="capsule")
        sigma = estimate["covariance"][0][0] ** 0.5
        assert 0 < abs(estimate["position"][0] - truth["position"][0]) < 4 * sigma < 10
        with pytest.raises(Refused, match="station has no readings"):
            call("readings", ship="station")
