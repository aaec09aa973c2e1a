"""Reads users' text and TOML files, and checks their contents with errors that name the place."""

import functools
import io
import math
import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.access import current

T = TypeVar("T")
PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 2_000_000
MAX_XML_BYTES = 10_000_000
MAX_NESTING = 32
_MAX_SHOWN = 80
_MAX_LISTED = 30
# tomllib's time grows with the square of a dotted key's length, so a long one is refused before it parses.
_ENDLESS_KEY = re.compile(r"(?:\.[^.,=\n]++){200}")


def is_file(path: PathLike) -> bool:
    """Unlike Path.is_file, this is False for a name that is too long or a folder that is locked."""
    return os.path.isfile(path)  # noqa: PTH113


def existing_file(path: PathLike, max_bytes: float = math.inf) -> Path:
    """`path`, once it is known to be a file of at most `max_bytes`. It is recorded as read."""
    file = Path(path)
    if not is_file(file):
        reason = "is a folder, not a file" if os.path.isdir(file) else "does not exist"  # noqa: PTH112
        raise InputError(f"{file} {reason}")
    size = file.stat().st_size
    if size > max_bytes:
        raise InputError(f"{file} is {size / 1e6:.1f} MB, over the limit of {max_bytes / 1e6:g} MB")
    current().read.add(file.absolute())
    return file


def read_bytes(path: PathLike, max_bytes: int) -> bytes:
    """The contents of a file of at most `max_bytes`."""
    try:
        return existing_file(path, max_bytes).read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def read_text(path: PathLike, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 text file, without its byte-order mark and with plain line ends."""
    data = read_bytes(path, max_bytes)
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    """The tables of a TOML file."""
    text = read_text(path)
    too_deep = InputError(f"{path} is nested more than {MAX_NESTING} deep, which is the limit")
    if _ENDLESS_KEY.search(text):
        raise too_deep
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = ": " + shown(text.split("\n")[int(place[1]) - 1].strip()) if place else ""
        raise InputError(f"{path} is not valid TOML: {error}{line}") from None
    level: list[Any] = [tables]
    for _ in range(MAX_NESTING):
        members = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for items in members for item in items if isinstance(item, dict | list)]
    if level:
        raise too_deep
    return tables


def shown(value: object) -> str:
    """A user's value, short enough to quote in a message."""
    text = repr(value)
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "..."


def listed(names: Sequence[str]) -> str:
    """Names for a message, of which a long list gives only the first."""
    more = len(names) - _MAX_LISTED
    return ", ".join(names[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")


def validated(kind: type[T], data: object, place: str, error: type[InputError] = InputError) -> T:
    """`data` as a `kind` (a pydantic model or a type made of them), or an `error` that names `place`."""
    try:
        return cast(T, _adapter(cast(Any, kind)).validate_python(data))
    except ValidationError as failure:
        raise error(describe(failure, kind, place)) from None


def describe(failure: ValidationError, kind: Any, place: str) -> str:
    """The first thing wrong, in plain words. `kind` is the type that was being checked."""
    # A mistyped key is also a missing one, and the first is the more useful to hear of.
    first = min(failure.errors(), key=lambda found: found["type"] != "extra_forbidden")
    steps = first["loc"]
    if first["type"] == "extra_forbidden":
        keys = [key for model in _models_at(kind, steps[:-1]) for key in _fields(model)]
        steps, reason = steps[:-1], str(UnknownNameError("key", steps[-1], dict.fromkeys(keys)))
    else:
        reason = _reason(first)
    path = "".join(f" #{step + 1}" if isinstance(step, int) else f", {step}" for step in steps)
    return f"{place}{path}: {reason}".lstrip(",: ")


@functools.cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _reason(details: ErrorDetails) -> str:
    context = details.get("ctx", {})
    match details["type"]:
        case "missing":
            return "this value is required"
        case "value_error":
            return str(context["error"])
        case "literal_error" if isinstance(details["input"], str) and "'" in context["expected"]:
            return str(UnknownNameError("value", details["input"], _quoted(context["expected"])))
        case "union_tag_invalid":
            key = "value of " + context["discriminator"].strip("'")
            return str(UnknownNameError(key, context["tag"], _quoted(context["expected_tags"])))
        case "union_tag_not_found":
            return f"the key {context['discriminator']} is required"
    return f"{details['msg'].removeprefix('Input ')}, not {shown(details['input'])}"


def _quoted(text: str) -> list[str]:
    return re.findall(r"'([^']*)'", text)


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _models_in(annotations: Iterable[Any]) -> list[type[BaseModel]]:
    found: list[type[BaseModel]] = []
    for annotation in annotations:
        is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
        found += [annotation] if is_model else _models_in(get_args(annotation))
    return found


def _models_at(kind: Any, steps: Sequence[str | int]) -> list[type[BaseModel]]:
    """The models that may stand at a place, whose steps are keys, indices and the tags of unions."""
    models = _models_in([kind])
    for step in steps:
        tagged = [
            model
            for model in models
            if any(get_origin(tag) is Literal and step in get_args(tag) for tag in _fields(model).values())
        ]
        inner = _models_in(_fields(model).get(str(step)) for model in models)
        models = tagged or inner or models
    return models
