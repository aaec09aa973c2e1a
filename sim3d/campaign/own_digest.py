"""Tells when the user's code has changed, so that its runs are not added to those of other code."""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import gymnasium
import numpy as np

from sim3d.scenario.own_code import OwnCode, is_installed

_BOOKKEEPING = {
    "__doc__",
    "__module__",
    "__dict__",
    "__weakref__",
    "__slotnames__",
    "__firstlineno__",
    "_abc_impl",
}


def is_own(module: object) -> bool:
    """Whether a module is the user's own source. A notebook's has no file."""
    names = vars(module) if isinstance(module, ModuleType) else {}
    file = names.get("__file__")
    if not isinstance(file, str):
        return names.get("__name__") == "__main__"
    return file.endswith(".py") and Path(file).is_absolute() and not is_installed(file)


def own_digest(code: OwnCode) -> str:
    """Follows what the pilots and `measure` do and all the values that they reach, but not their comments."""
    digest, met = hashlib.sha256(), dict[int, tuple[int, object]]()
    waiting: list[object] = [code.measure, sorted(code.pilots.items())]
    while waiting:
        value = waiting.pop()
        if value is None or isinstance(value, int | float | complex | str | bytes):
            digest.update(f"{value!r},".encode(errors="backslashreplace"))
        elif id(value) in met:
            digest.update(f"@{met[id(value)][0]},".encode())
        else:
            if not isinstance(value, tuple):  # Python shares equal tuples when it pleases.
                met[id(value)] = len(met), value
            parts = _parts(value)
            digest.update(f"{type(value).__name__}:{len(parts)},".encode())
            waiting += parts
    return digest.hexdigest()[:16]


def _parts(value: Any) -> list[object]:
    """What makes a value what it is. Installed code is known by its name alone."""
    if type(value) in (list, tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames, *_late_imports(value)]
    if isinstance(value, ModuleType):
        own = vars(value).items() if is_own(value) else ()
        return [value.__name__, *(item for item in own if not item[0].startswith("__"))]
    if isinstance(value, type):
        members = vars(value).items() if is_own(sys.modules.get(value.__module__)) else ()
        return [value.__qualname__, value.__bases__, *(m for m in members if m[0] not in _BOOKKEEPING)]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    with contextlib.suppress(Exception):  # What cannot be looked into, such as a lock, is known by its type.
        return _object_parts(value)
    return []


def _object_parts(value: Any) -> list[object]:
    # An environment and a trained model hold clocks and random streams, which a pilot does not use.
    if isinstance(value, gymnasium.Env | gymnasium.vector.VectorEnv) or hasattr(type(value), "env_method"):
        from sim3d.envs.like import read_like

        settings, normalizer = read_like(value)
        return [dict(settings), normalizer and [normalizer.obs_rms, normalizer.clip_obs, normalizer.norm_obs]]
    if hasattr(type(value), "get_vec_normalize_env"):
        return [value.policy, value.get_vec_normalize_env()]
    if hasattr(type(value), "named_modules"):
        return [type(value), str(value), value.state_dict(), _own_attributes(value)]
    if hasattr(type(value), "__array__") and not isinstance(value, np.dtype):
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        return [str(array.dtype), array.shape, array.tolist() if array.dtype.hasobject else array.tobytes()]
    if isinstance(value, staticmethod | classmethod) or "__wrapped__" in getattr(value, "__dict__", ()):
        return [value.__wrapped__]
    reducer: Any = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    return (
        [reduced]
        if isinstance(reduced, str)
        else [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]
    )


def _own_attributes(network: Any) -> list[object]:
    """What the user's own layers of a torch network hold, besides their weights."""
    layers = [layer for layer in network.modules() if is_own(sys.modules.get(type(layer).__module__))]
    return [
        (type(layer), {k: v for k, v in vars(layer).items() if not k.startswith("_")}) for layer in layers
    ]


def _function_parts(function: FunctionType) -> list[object]:
    cells = []
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # It may not have a value yet.
            cells.append(cell.cell_contents)
    if is_installed(function.__code__.co_filename):
        return [function.__qualname__, cells]
    names = [step.argval for step in _instructions(function.__code__) if step.opname == "LOAD_GLOBAL"]
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    return [function.__code__, function.__defaults__, function.__kwdefaults__, cells, used]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _late_imports(code: CodeType) -> Iterator[bytes]:
    """The text of the user's files that a function imports only when it is called."""
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(step.argval)
                if spec and spec.has_location and spec.origin and not is_installed(spec.origin):
                    yield Path(spec.origin).read_bytes()
