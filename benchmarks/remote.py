"""Time the remote protocol through a loopback socket, beside a server that only echoes.

Times are by the wall clock, since two processes share the work.
"""

import contextlib
import json
import subprocess
import sys
import time

import numpy as np
from websockets.sync.client import connect

from benchmarks.timing import Row, rates, versus

CALLS = 500
ECHO = """
import asyncio, json
from websockets.asyncio.server import serve
async def echo(socket):
    async for message in socket:
        await socket.send(message)
async def main():
    async with serve(echo, "127.0.0.1", 0, compression=None) as server:
        print(json.dumps({"url": f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"}), flush=True)
        await server.serve_forever()
asyncio.run(main())
"""


@contextlib.contextmanager
def socket_to(*arguments):
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as server:
        try:
            with connect(
                json.loads(server.stdout.readline())["url"], proxy=None, ping_interval=None
            ) as socket:
                yield socket
        finally:
            server.terminate()


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def exchange(socket, *requests):
    socket.send(json.dumps(requests))
    while not isinstance(replies := json.loads(socket.recv()), list):
        pass
    assert not any("error" in reply for reply in replies), replies
    return replies


def closed_loop(socket):
    """A random on-time message, a step and the ship's state, in each round trip."""
    exchange(socket, request("reset"), request("place", ship="capsule", position=[-5000, 0, 0]))
    for on_times in np.random.default_rng(0).uniform(0, 0.1, (CALLS, 24)).tolist():
        exchange(
            socket, request("on_times", ship="capsule", on_times=on_times), request("step", ships=["capsule"])
        )
    return CALLS


def docking(socket, *preparation):
    dock = request("dock", ship="capsule", port="nose", target="station.forward")
    flight = request("step", seconds=1200, until_done="capsule")
    replies = exchange(
        socket, request("reset"), *preparation, dock, flight, request("unsubscribe", topic="state")
    )
    return replies[-2]["result"]["time"]


def rows():
    serve = ("-m", "sim3d", "serve", "dock", "--lockstep", "--no-commands", "--port", "0", "--json")
    with socket_to(*serve) as ours, socket_to("-c", ECHO) as echo:
        loop, bare, docked, streamed = rates(
            lambda: closed_loop(ours),
            lambda: closed_loop(echo),
            lambda: docking(ours),
            lambda: docking(ours, request("subscribe", topic="state")),
            clock=time.perf_counter,
        )
    yield (versus("On-times, a step and the state, in lock step", loop, "an echo server", bare))
    yield (Row("A whole docking in one `step` call", f"{docked:,.0f} x real time"))
    yield (Row("The same, with every step's state sent", f"{streamed:,.0f} x real time"))
