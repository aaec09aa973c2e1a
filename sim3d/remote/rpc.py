"""JSON-RPC 2.0: reading calls, and writing replies and notifications."""

import codecs
from typing import Any, NamedTuple

import msgspec

from sim3d.errors import Sim3dError
from sim3d.model.files import shown

MAX_MESSAGE_BYTES = 256_000
MAX_BATCH = 256
_MAX_ERROR_TEXT = 2000
_KEYS = frozenset({"jsonrpc", "method", "params", "id"})

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR = -32602, -32603
HALTED, TOO_FAST, TOO_LARGE = -32000, -32001, -32002


class RpcError(Sim3dError):
    """A call that is refused, with its JSON-RPC code."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Call(NamedTuple):
    method: str
    params: dict[str, Any] | list[Any]


encode = msgspec.json.Encoder(enc_hook=lambda value: value.tolist()).encode


def read_message(data: bytes) -> Any:
    """One request, or a list of them."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise RpcError(TOO_LARGE, f"The message has {len(data)} bytes, over the limit of {MAX_MESSAGE_BYTES}")
    try:
        message = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        raise RpcError(PARSE_ERROR, "The message is nested too deeply") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RpcError(PARSE_ERROR, f"The message is not JSON: {error}") from None
    if message == []:
        raise RpcError(INVALID_REQUEST, "The batch is empty")
    if isinstance(message, list) and len(message) > MAX_BATCH:
        raise RpcError(TOO_LARGE, f"The batch has {len(message)} calls, over the limit of {MAX_BATCH}")
    return message


def read_call(request: Any) -> Call:
    """The method and parameters of a well-formed request."""
    if not isinstance(request, dict):
        raise RpcError(INVALID_REQUEST, f"A request is an object, not {shown(request)}")
    if request.get("jsonrpc") != "2.0":
        raise RpcError(INVALID_REQUEST, 'A request needs "jsonrpc": "2.0"')
    if not isinstance(request.get("method"), str):
        raise RpcError(INVALID_REQUEST, 'A request needs a "method", as a string')
    if request.get("id") is not None and id_of(request) is None:
        raise RpcError(INVALID_REQUEST, 'An "id" is a string or a number')
    if stray := request.keys() - _KEYS:
        raise RpcError(INVALID_REQUEST, f'Unknown key {shown(min(stray))}. Parameters go inside "params"')
    params = {} if request.get("params") in (None, []) else request["params"]
    if not isinstance(params, dict | list):
        raise RpcError(INVALID_REQUEST, f'"params" is an object, not {shown(params)}')
    return Call(request["method"], params)


def id_of(request: Any) -> str | float | None:
    """A request's id, if it has one that a reply can carry."""
    found = request.get("id") if isinstance(request, dict) else None
    return found if type(found) in (str, int, float) else None


def reply(request: Any, result: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": id_of(request), "result": result}


def refusal(request: Any, error: RpcError) -> dict[str, Any]:
    problem = {"code": error.code, "message": str(error)[:_MAX_ERROR_TEXT]}
    return {"jsonrpc": "2.0", "id": id_of(request), "error": problem}


def notification(method: str, params: Any) -> bytes:
    return encode({"jsonrpc": "2.0", "method": method, "params": params})
