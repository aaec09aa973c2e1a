"""Dock a ship through the remote protocol. This needs only `websockets`, and does not import sim3d.

    sim3d serve dock --no-commands
    python demos/remote_client.py ws://127.0.0.1:8765

With no address, it starts a server of its own.
"""

import contextlib
import itertools
import json
import subprocess
import sys

from websockets.sync.client import connect


@contextlib.contextmanager
def own_server():
    command = [sys.executable, "-m", "sim3d", "serve", "dock", "--no-commands", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def fly(socket):
    ids = itertools.count(1)

    def call(method, **params):
        socket.send(json.dumps({"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}))
        while "id" not in (message := json.loads(socket.recv())):
            if message["method"] == "event":
                print(f"{message['params']['time']:6.1f} s  {message['params']['kind']}")
        if "error" in message:
            sys.exit(message["error"]["message"])
        return message["result"]

    call("clock", mode="lockstep")
    call("reset")
    call("subscribe", topic="events")

    # By hand: one on-time for each thruster. This pulses those that push the ship forward.
    directions = call("configuration", ship="capsule")["directions"]
    call("on_times", ship="capsule", on_times=[0.5 if x > 0.9 else 0.0 for x, _, _ in directions])
    call("step", seconds=0.5)

    # By the autopilot, stage by stage.
    ports = {"ship": "capsule", "port": "nose", "target": "station.forward"}
    for stop_at in ("match_speed", 5, 1, 0):
        call("dock", **ports, stop_at=stop_at)
        state = call("step", seconds=1200, until_done="capsule")
        print(f"{state['time']:6.1f} s  {call('conditions', **ports)['distance']:.2f} m from the port")

    docked_to = state["ships"]["capsule"]["ports"]["nose"]["docked_to"]
    if docked_to is None:
        sys.exit(f"Not docked: {state['ships']['capsule']['pilot']}")
    print(f"Docked to {docked_to}")


server = contextlib.nullcontext(sys.argv[1]) if sys.argv[1:] else own_server()
with server as url, connect(url, proxy=None) as socket:
    fly(socket)
