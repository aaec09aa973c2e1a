"""viser's server, made private and quiet. This is the only module that reaches into viser's internals,
which is why its version is pinned."""

import contextlib
import functools
import json
from collections.abc import Callable, Iterator
from http import HTTPStatus
from numbers import Integral
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import rich
import websockets.asyncio.server
from viser import ViserServer, _messages
from viser.infra import WebsockServer
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from sim3d.errors import InputError

HOST = "127.0.0.1"
DEFAULT_PORT = 8080
_LOCAL_NAMES = (HOST, "localhost")
_MAX_MESSAGE_BYTES = 64 * 1024
_KEYS_CHANNEL = "sim3d-keys"


class Server:
    """Serves the page on loopback, at `port` or the next one that is free. Port 0 is any free port."""

    viser: ViserServer
    url: str
    _socket: WebsockServer
    _closed = False

    def __init__(self, port: int) -> None:
        if isinstance(port, bool) or not isinstance(port, Integral) or not 0 <= int(port) <= 64_000:
            raise InputError(f"The port must be a whole number from 0 to 64000, not {port!r}")
        guarded = functools.partial(_serve_guarded, websockets.asyncio.server.serve)
        with _quiet(), mock.patch.object(websockets.asyncio.server, "serve", guarded):
            self.viser = ViserServer(HOST, int(port), label="sim3d", verbose=False)
        self.url = f"http://{HOST}:{self.viser.get_port()}"
        self._socket = self.viser._websock_server
        # viser would open a public tunnel for any page that asked.
        self._socket.unregister_handler(_messages.ShareUrlRequest)
        self.viser.gui.configure_theme(
            dark_mode=True, show_logo=False, show_share_button=False, brand_color=(45, 140, 215)
        )
        self._sources: dict[str, str] = {}
        folder = Path(__file__).parent
        self._run("script", (folder / "page.js").read_text(encoding="utf-8"))
        self.call("install", (folder / "page.html").read_text(encoding="utf-8"))

    def call(self, function: str, *arguments: object) -> None:
        """Call a function of page.js in every page. One that opens later gets only the last call."""
        self._run(function, f"window.sim3d.{function}(...{json.dumps(arguments)})")

    def on_keys(self, listener: Callable[[int, str], None]) -> None:
        """Hear, on the server's thread, each page's number and the codes of the keys that it holds."""

        def hear(page: int, message: _messages.GuiUpdateMessage) -> None:
            if message.uuid == _KEYS_CHANNEL:
                listener(page, str(message.updates.get("value")))

        self._socket.register_handler(_messages.GuiUpdateMessage, hear)
        self._socket.on_client_disconnect(lambda connection: listener(connection.client_id, ""))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with _quiet():
                self.viser.stop()
                assert self._socket._server_thread is not None
                self._socket._server_thread.join(timeout=15)

    def _run(self, key: str, source: str) -> None:
        if self._sources.get(key) == source:
            return
        self._sources[key] = source
        message = _messages.RunJavascriptMessage(source)
        message.redundancy_key = lambda: f"sim3d-{key}"  # type: ignore[method-assign]
        self._socket.queue_message(message)


def _serve_guarded(serve: Callable[..., Any], *arguments: Any, process_request: Any, **options: Any) -> Any:
    def screen(connection: ServerConnection, request: Request) -> Response | None:
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        # The name is checked too, since another site can point a name of its own at this machine.
        with contextlib.suppress(ValueError):
            local = len(hosts) == 1 and urlsplit(f"//{hosts[0]}").hostname in _LOCAL_NAMES
            if local and origins in ([], [f"http://{hosts[0]}"]):
                response: Response | None = process_request(connection, request)
                if response is not None:
                    response.headers["X-Frame-Options"] = "SAMEORIGIN"
                return response
        return connection.respond(
            HTTPStatus.FORBIDDEN, "Only sim3d's own page, on this machine, may connect.\n"
        )

    options |= {"max_size": _MAX_MESSAGE_BYTES, "close_timeout": 1}
    return serve(*arguments, process_request=screen, **options)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """viser prints to standard output, which may have to hold only JSON."""
    with mock.patch.object(rich.get_console(), "quiet", True):
        yield
