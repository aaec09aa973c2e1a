"""Serves the page on loopback, and keeps each open page up to date over a WebSocket."""

import contextlib
import errno
import logging
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from http import HTTPStatus
from numbers import Integral
from urllib.parse import urlsplit

import msgspec
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from sim3d.errors import InputError
from sim3d.view import actions
from sim3d.view.document import document
from sim3d.view.feed import Cursor, Feed

HOST = "127.0.0.1"
DEFAULT_PORT = 8080
_LOCAL_NAMES = (HOST, "localhost")
_MAX_MESSAGE_BYTES = 64 * 1024
_PORTS_TRIED = 1000
_PARTING_SECONDS = 2.0
_POLL_SECONDS = 1 / 60

# Browsers open spare connections and drop them, which the library would log as errors.
_quiet = logging.Logger("sim3d.view.server", logging.CRITICAL)


class Server:
    """Listens at `port` or the next one that is free. Port 0 is any free port.

    `hear` is called on a page's own thread, with a number for the page and each action that it sends.
    """

    def __init__(self, port: int, feed: Feed, hear: Callable[[int, actions.Action], None]) -> None:
        self._feed, self._hear = feed, hear
        self._closed = False
        self._page_threads: set[threading.Thread] = set()
        listener = _listen(port)
        self.url = "http://{}:{}".format(*listener.getsockname())
        self._server = serve(
            self._attend,
            sock=listener,
            process_request=_answer,
            compression=None,
            max_size=_MAX_MESSAGE_BYTES,
            close_timeout=1,
            logger=_quiet,
        )
        threading.Thread(target=self._serve, name="sim3d page", daemon=True).start()

    def announce(self, say: Callable[[str], object]) -> None:
        """Tell the user where the page is, and open it if they are at a desktop."""
        say(f"The view is at {self.url}")
        desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        if desktop and sys.stderr and sys.stderr.isatty():
            # Some ways of opening a browser return only when it is closed.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def close(self) -> None:
        """Give open pages a moment to hear how the flight ended, and stop."""
        if not self._closed:
            self._closed = True
            self._server.shutdown()
            for thread in list(self._page_threads):
                thread.join(_PARTING_SECONDS)

    def _serve(self) -> None:
        with contextlib.suppress(ValueError, OSError):  # closed before it had begun
            self._server.serve_forever()

    def _attend(self, page: ServerConnection) -> None:
        cursor, ready = Cursor(), True
        self._page_threads.add(threading.current_thread())
        try:
            while not self._closed:
                if ready and (update := self._feed.update(cursor)):
                    page.send(update, text=True)
                    ready = False
                with contextlib.suppress(TimeoutError):
                    match actions.decode(page.recv(_POLL_SECONDS)):
                        case actions.Ready():
                            ready = True
                        case actions.Read(time):
                            cursor.wants = time
                        case action:
                            self._hear(id(page), action)
            if update := self._feed.update(cursor):
                page.send(update, text=True)
        except (msgspec.DecodeError, RecursionError):
            page.close(CloseCode.POLICY_VIOLATION, "not a message of sim3d's page")
        except InputError as error:
            page.send(msgspec.json.encode({"error": str(error)}), text=True)
        except ConnectionClosed:
            pass
        finally:
            self._page_threads.discard(threading.current_thread())
            self._hear(id(page), actions.Stick())


def _listen(port: int) -> socket.socket:
    if isinstance(port, bool) or not isinstance(port, Integral) or not 0 <= int(port) <= 64_000:
        raise InputError(f"The port must be a whole number from 0 to 64000, not {port!r}")
    for number in range(port, port + _PORTS_TRIED):
        try:
            return socket.create_server((HOST, number))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"Cannot serve the page at port {number}: {error.strerror}") from None
    raise InputError(f"No port from {port} to {port + _PORTS_TRIED - 1} is free")


def _answer(connection: ServerConnection, request: Request) -> Response | None:
    """The page, a refusal, or None to let a WebSocket open."""
    if not _is_our_page(request):
        return connection.respond(
            HTTPStatus.FORBIDDEN, "Only sim3d's own page, on this machine, may connect.\n"
        )
    path = request.path.partition("?")[0]
    if path == "/feed":
        return None
    if path != "/":
        return connection.respond(HTTPStatus.NOT_FOUND, "The page is at /\n")
    response = connection.respond(HTTPStatus.OK, document())
    del response.headers["Content-Type"]
    response.headers.update({"Content-Type": "text/html; charset=utf-8", "X-Frame-Options": "SAMEORIGIN"})
    return response


def _is_our_page(request: Request) -> bool:
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    # The name is checked too, since another site can point a name of its own at this machine.
    try:
        local = len(hosts) == 1 and urlsplit(f"//{hosts[0]}").hostname in _LOCAL_NAMES
    except ValueError:
        return False
    return local and origins in ([], [f"http://{hosts[0]}"])
