"""Real servers on loopback, and a client that knows only JSON and WebSocket."""

import contextlib
import itertools
import json
import signal
import subprocess
import sys

from websockets.sync.client import connect


class Refused(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


class Client:
    def __init__(self, socket):
        self.socket, self.notes, self._ids = socket, [], itertools.count()

    def exchange(self, text):
        """Send any text, and return the next message that is no notification."""
        self.socket.send(text)
        while "method" in (message := json.loads(self.socket.recv(timeout=120))):
            self.notes.append(message)
        return message

    def __call__(self, method, **params):
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        message = self.exchange(json.dumps(request))
        assert message["id"] == request["id"]
        if "error" in message:
            raise Refused(**message["error"])
        return message["result"]

    def heard(self, method):
        return [note["params"] for note in self.notes if note["method"] == method]


@contextlib.contextmanager
def serving(*arguments):
    """The URL of a new server, which must end cleanly on Ctrl-C."""
    command = [sys.executable, "-m", "sim3d", "serve", *arguments, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
            server.send_signal(signal.SIGINT)
            out, errors = server.communicate(timeout=60)
        finally:
            server.kill()
    complaints = [line for line in errors.splitlines() if not line.startswith("Compiling")]
    assert (server.returncode, out, complaints) == (0, "", [])


@contextlib.contextmanager
def connected(url, **options):
    with connect(url, proxy=None, ping_interval=None, close_timeout=1, open_timeout=60, **options) as socket:
        yield Client(socket)
