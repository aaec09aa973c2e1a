"""The server's side of one connection: what it has asked to hear, what waits to be sent, and its rate."""

import asyncio
import collections
import contextlib
import time
from dataclasses import dataclass

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from sim3d.remote.rpc import TOO_FAST, RpcError
from sim3d.scenario.schedule import Job

CALLS_PER_SECOND = 2000
BYTES_PER_CALL = 4000
"""A longer message counts as more calls."""
STATE_BACKLOG = 64_000
MAX_BACKLOG = 16_000_000


@dataclass
class StateFeed:
    """A subscription to the state, every so many steps."""

    every: int
    ships: tuple[str, ...] | None
    steps_left: int = 0
    skipped: int = 0


class Client:
    """Posting never waits. Only the client's own calls wait for it to read."""

    def __init__(self, connection: ServerConnection) -> None:
        self.connection = connection
        self.feed: StateFeed | None = None
        self.hears_events = False
        self.held: dict[str, Job] = {}
        """By ship, its latest command that goes on until replaced."""
        self.backlog = 0
        self._outbox: collections.deque[bytes] = collections.deque()
        self._posted, self._sending = asyncio.Event(), asyncio.Lock()
        self._allowance, self._counted_at = float(CALLS_PER_SECOND), time.monotonic()

    def post(self, text: bytes) -> None:
        """Queue a notification. A client that has fallen hopelessly far behind is cut off."""
        if self.backlog > MAX_BACKLOG:
            self.connection.transport.abort()
            return
        self._queue(text)
        self._posted.set()

    async def answer(self, text: bytes) -> None:
        """Send a reply, after the notifications that came before it."""
        self._queue(text)
        await self.flush()

    async def flush(self) -> None:
        """Wait until all that is queued has been handed to the network."""
        async with self._sending:
            for _ in range(len(self._outbox)):
                text = self._outbox.popleft()
                await self.connection.send(text, text=True)
                self.backlog -= len(text)

    async def deliver(self) -> None:
        """Send notifications as they are posted, for as long as the connection lasts."""
        with contextlib.suppress(ConnectionClosed):
            while await self._posted.wait():
                self._posted.clear()
                await self.flush()

    def spend(self, calls: float) -> None:
        """Count calls against the rate limit, or refuse them."""
        now = time.monotonic()
        self.earn((now - self._counted_at) * CALLS_PER_SECOND)
        self._counted_at = now
        if calls > self._allowance:
            raise RpcError(TOO_FAST, f"Over the limit of {CALLS_PER_SECOND} calls a second")
        self._allowance -= calls

    def earn(self, calls: float) -> None:
        self._allowance = min(CALLS_PER_SECOND, self._allowance + calls)

    def _queue(self, text: bytes) -> None:
        self._outbox.append(text)
        self.backlog += len(text)
