"""JSON-RPC 2.0: reading calls, and writing replies and notifications."""

import json
import math
from typing import Any, NamedTuple

from sim3d.errors import Sim3dError
from sim3d.model.files import shown

MAX_MESSAGE_BYTES = 256_000
MAX_BATCH = 256
_MAX_ERROR_TEXT = 2000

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


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is not a JSON number")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode
encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


def read_message(data: bytes) -> Any:
    """One request, or a list of them."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise RpcError(TOO_LARGE, f"The message has {len(data)} bytes, over the limit of {MAX_MESSAGE_BYTES}")
    try:
        message = _decode(data.decode("utf-8-sig"))
    except RecursionError:
        raise RpcError(PARSE_ERROR, "The message is nested too deeply") from None
    except ValueError as error:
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
    if stray := request.keys() - {"jsonrpc", "method", "params", "id"}:
        raise RpcError(INVALID_REQUEST, f'Unknown key {shown(min(stray))}. Parameters go inside "params"')
    params = request.get("params") or {}
    if not isinstance(params, dict | list):
        raise RpcError(INVALID_REQUEST, f'"params" is an object, not {shown(params)}')
    return Call(request["method"], params)


def id_of(request: Any) -> str | float | None:
    """A request's id, if it has one that a reply can carry."""
    found = request.get("id") if isinstance(request, dict) else None
    return found if type(found) in (str, int) or (type(found) is float and math.isfinite(found)) else None


def reply(request: Any, result: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": id_of(request), "result": result}


def refusal(request: Any, error: RpcError) -> dict[str, Any]:
    problem = {"code": error.code, "message": str(error)[:_MAX_ERROR_TEXT]}
    return {"jsonrpc": "2.0", "id": id_of(request), "error": problem}


def notification(method: str, params: Any) -> str:
    return encode({"jsonrpc": "2.0", "method": method, "params": params})
