"""Keeps compiled kernels on disk, in place of numba's own cache.

That one misses an edit to a function in another file, and fails for good on a damaged file. Here a file is
named after all the code and constants that went into it, as they are in memory, and carries a checksum.
"""

import contextlib
import enum
import hashlib
import inspect
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize

_LIBRARIES = {"llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names}
"""Their code is known by their versions."""
_TOOLS = sys.version, llvmlite.__version__, numba.__version__, np.__version__
_CHECKSUM_BYTES = 32

compile_options: WeakKeyDictionary[Callable[..., Any], dict[str, object]] = WeakKeyDictionary()
"""For each rule and kernel, what decides how it is compiled."""
_first_seen: WeakKeyDictionary[FunctionType, str] = WeakKeyDictionary()


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """One kernel's files. Whatever is wrong with a file or the folder, the kernel is just compiled again."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            file = self._file(signature, context.codegen())
            content = file.read_bytes() if file else b""
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        # Loading all of numba's implementations takes 0.2 s, and only code that allocates needs any of them.
        if b"NRT_" in payload:
            context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        file = self._file(signature, result.codegen)
        # Dynamic globals are addresses in this process.
        if file is None or result.library.has_dynamic_globals:
            return
        payload = serialize.dumps(result._reduce())
        with contextlib.suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=file.parent) as private:
                draft = Path(private, file.name)
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(file)

    def _file(self, signature: Any, codegen: Any) -> Path | None:
        folder, code = _folder(), _fingerprint(self._function)
        if folder is None or code is None:
            return None
        settings = numba.config.BOUNDSCHECK, int(numba.config.OPT), codegen.magic_tuple()
        key = repr([_TOOLS, settings, code, [_argument(kind) for kind in signature]])
        return folder / f"{self._function.__name__.strip('<>')}-{_digest(key.encode())}.bin"


def _folder() -> Path | None:
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "sim3d")
    # With no home folder, some systems raise an error, and others give a path that starts with "~".
    with contextlib.suppress(RuntimeError, KeyError):
        if (folder := platformdirs.user_cache_path("sim3d")).is_absolute():
            return folder / "compiled"
    return None


def _argument(kind: Any) -> object:
    """A named tuple's type does not print its fields' names, and their order is compiled in."""
    if isinstance(kind, numba.types.BaseTuple):
        return str(kind), getattr(kind, "fields", ()), [_argument(part) for part in kind]
    return str(kind)


def _fingerprint(kernel: FunctionType) -> str | None:
    """A digest of the kernel and of all the functions that it can reach, if that says what numba compiles."""
    functions, digests = {kernel: 0}, list[str]()
    while len(digests) < len(functions):
        function, called = list(functions)[len(digests)], list[FunctionType]()
        own = _digest(repr(_contents(function, called)).encode())
        if _first_seen.setdefault(function, own) != own:
            return None  # A constant has changed, and numba may hold the function with either value.
        digests.append(f"{own}{[functions.setdefault(other, len(functions)) for other in called]}")
    return _digest("".join(digests).encode())


def digest_of(function: FunctionType) -> str:
    """Of a function's code, and of the values that it names as they are now."""
    called: list[FunctionType] = []
    return _digest(repr([_contents(function, called), [id(other) for other in called]]).encode())


def _contents(function: FunctionType, called: list[FunctionType]) -> object:
    """A function's code and the values that it names. The functions among those are added to `called`."""
    codes = list(_codes(function.__code__))
    names = list(dict.fromkeys(name for code in codes for name in code.co_names))

    def described(value: Any, within: tuple[ModuleType, ...] = ()) -> object:
        if isinstance(value, enum.Enum):
            return repr(value), described(value.value)
        if value is None or isinstance(value, int | float | complex | str | bytes | np.dtype):
            return repr(value)
        if isinstance(value, np.ndarray | np.generic):
            return repr(value.dtype), value.shape, _digest(value.tobytes())
        if isinstance(value, tuple):
            return described(type(value)), [described(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, ModuleType):
            if _is_library(value.__name__) or value in within:
                return value.__name__
            return [
                (name, described(vars(value)[name], (*within, value)))
                for name in names
                if name in vars(value)
            ]
        if isinstance(value, enum.EnumType):
            return [described(member) for member in list[Any](value)]
        if isinstance(value, type):
            return (
                value.__module__,
                value.__qualname__,
                getattr(value, "_fields", ()),
                repr(getattr(value, "_field_defaults", ())),
            )
        inner = inspect.unwrap(value) if callable(value) else value
        if isinstance(inner, FunctionType) and not _is_library(inner.__module__):
            called.append(inner)
            return described(tuple(getattr(value, "targetoptions", {}).items()))
        return getattr(inner, "__module__", None), getattr(inner, "__name__", type(inner).__name__)

    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    return (
        function.__module__,
        function.__qualname__,
        described(tuple(compile_options[function].items()))
        if function in compile_options
        else _source(function),
        [(code.co_code, code.co_names, code.co_varnames, described(code.co_consts)) for code in codes],
        [(name, described(function.__globals__[name])) for name in names if name in function.__globals__],
        described((cells, function.__defaults__, *(function.__kwdefaults__ or {}).items())),
    )


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _source(function: FunctionType) -> str:
    """A function that is not a rule may be only the name for an `overload` beside it, so its file counts."""
    try:
        return _digest(Path(function.__code__.co_filename).read_bytes())
    except OSError:
        return ""


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
