"""The WebSocket server."""

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from sim3d.errors import InputError
from sim3d.remote import rpc
from sim3d.remote.access import Access
from sim3d.remote.client import BYTES_PER_CALL, CALLS_PER_SECOND, Client
from sim3d.remote.methods import carry_out
from sim3d.remote.session import Clock, Session
from sim3d.scenario.run import Run

MAX_CLIENTS = 64
MAX_FRAME_BYTES = 4_000_000
"""A message beyond this is not even read: the connection is closed."""
_BATCH_SECONDS = 0.05
"""The calls of a batch fall between the same two steps, unless they take longer than this."""

_log = logging.getLogger("sim3d.remote")
_socket_log = logging.getLogger("sim3d.remote.sockets")
_socket_log.setLevel(logging.CRITICAL)  # websockets logs a traceback for each broken handshake.


def warm_up() -> None:
    """Have the pilots and contact compiled before serving, since nobody is answered while they compile."""
    for name in ("dock", "planet", "damaged-roll"):
        with Run(name) as run:
            run.fly()


async def serve_run(run: Run, access: Access, port: int, clock: Clock, ready: Callable[[str], None]) -> None:
    """Serve `run` until canceled, and then close it. `ready` is given the URL once clients can connect."""
    session = Session(run, clock)

    def admit(connection: ServerConnection, request: Request) -> Response | None:
        objection = access.objection(request, connection.local_address[1])
        if objection is None and len(session.clients) >= MAX_CLIENTS:
            objection = HTTPStatus.SERVICE_UNAVAILABLE, f"The limit of {MAX_CLIENTS} clients is reached.\n"
        return connection.respond(*objection) if objection else None

    with contextlib.ExitStack() as stack:
        stack.callback(lambda: session.run.close())
        try:
            server = await serve(
                lambda connection: _converse(Client(connection), session),
                access.host,
                port,
                process_request=admit,
                compression=None,
                max_size=MAX_FRAME_BYTES,
                max_queue=4,
                close_timeout=1,
                logger=_socket_log,
            )
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise InputError(
                f"Cannot listen on {access.host_in_url}:{port}: {reason}. Try --port 0"
            ) from None
        try:
            ready(f"ws://{access.host_in_url}:{next(iter(server.sockets)).getsockname()[1]}")
            await session.keep_time()
        finally:
            server.close()
            # A client that has stopped reading would hold up a polite close for ever.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(server.wait_closed(), 1)
            for client in session.clients:
                client.connection.transport.abort()


async def _converse(client: Client, session: Session) -> None:
    session.clients.append(client)
    delivery = asyncio.create_task(client.deliver())
    try:
        with contextlib.suppress(ConnectionClosed):
            while True:
                data = await client.connection.recv(decode=False)
                if answer := await _answer_message(data, session, client):
                    await client.answer(rpc.encode(answer))
                # recv does not yield while messages are queued, which would starve everyone else.
                await asyncio.sleep(0)
    finally:
        delivery.cancel()
        session.part_with(client)


async def _answer_message(data: bytes, session: Session, client: Client) -> Any:
    weight = len(data) / BYTES_PER_CALL
    try:
        message = rpc.read_message(data)
    except rpc.RpcError as error:
        await asyncio.sleep((1 + weight) / CALLS_PER_SECOND)
        return rpc.refusal(None, error)
    if not isinstance(message, list):
        return await _answer(message, 1 + weight, session, client)
    answers, pause_at = [], time.monotonic() + _BATCH_SECONDS
    for request in message:
        answers.append(await _answer(request, 1 + weight / len(message), session, client))
        if time.monotonic() > pause_at:
            await asyncio.sleep(0)
    return [answer for answer in answers if answer]


async def _answer(request: Any, cost: float, session: Session, client: Client) -> dict[str, Any] | None:
    """The reply to one request. A well-formed one with no id gets none."""
    try:
        call = rpc.read_call(request)
    except rpc.RpcError as error:
        return rpc.refusal(request, error)
    try:
        client.spend(cost)
        answer = rpc.reply(request, await carry_out(call, session, client))
    except rpc.RpcError as error:
        answer = rpc.refusal(request, error)
    except InputError as error:
        answer = rpc.refusal(request, rpc.RpcError(rpc.INVALID_PARAMS, str(error)))
    except ConnectionClosed:
        raise
    except Exception as error:  # One call's fault must not cost every client its simulation.
        _log.error("%s failed: %r", call.method, error)
        answer = rpc.refusal(request, rpc.RpcError(rpc.INTERNAL_ERROR, f"{call.method} failed: {error!r}"))
    return answer if "id" in request else None
