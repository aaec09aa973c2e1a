"""How per-step rules are compiled, and the rows of state that they work on.

A `rule` works on records and tuples, and is called by other compiled code. A `kernel` is the door from
Python: it takes arrays and plain numbers (a bare record costs 2 microseconds to pass) and is cached on disk.
Neither may allocate arrays: numba's reference counting is off, since it costs more than the rules do.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.typing import templates as typing_templates
from numba.extending import intrinsic
from numpy.typing import NDArray

from sim3d.compile_cache import KernelCache, compile_options
from sim3d.compile_lowering import RuleType
from sim3d.compile_pipeline import ArrayKernelCompiler, KernelCompiler, RuleCompiler
from sim3d.errors import InputError

if numba.config.DISABLE_JIT:
    raise InputError("sim3d needs numba's compiler, which NUMBA_DISABLE_JIT turns off. Unset that variable")

F = TypeVar("F", bound=Callable[..., Any])

Array: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[Any]
"""An array of one kind of `Record`."""
Floats3: TypeAlias = Annotated[Array, np.dtype((np.float64, 3))]
Floats4: TypeAlias = Annotated[Array, np.dtype((np.float64, 4))]
Floats6: TypeAlias = Annotated[Array, np.dtype((np.float64, 6))]
Floats3x3: TypeAlias = Annotated[Array, np.dtype((np.float64, (3, 3)))]

_LINE = 64
"""Bytes in a line of the processor's cache."""
_COMPILER = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("compile*.py")))
).hexdigest()
_rules: list[object] = []
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Record:
    """Declares a row of state. Fields are float, int, bool, another Record or `Annotated[type, dtype]`."""

    @classmethod
    @functools.cache
    def row_type(cls) -> np.dtype[Any]:
        """The numpy type of one row."""
        hints = get_type_hints(cls, include_extras=True)
        fields = [(name, _field_type(hint)) for name, hint in hints.items()]
        return np.dtype((np.record, np.dtype(fields, align=True)))

    @classmethod
    def rows(cls, shape: int | tuple[int, ...]) -> Rows:
        """New rows, all zero."""
        return np.zeros(shape, cls.row_type())


def _field_type(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return hint.__metadata__[0]
    return hint.row_type() if issubclass(hint, Record) else hint


def rule(function: F, **options: object) -> F:
    """Let compiled code call `function`. Called from Python, it runs as plain Python."""
    # Left unset, these would come from whichever caller happened to be compiled first.
    options = {"forceinline": False, "fastmath": False} | options
    # numba's `register_jitable` does the same, but compiles a rule anew for each kind of caller.
    compiled = numba.njit(pipeline_class=RuleCompiler, no_cpython_wrapper=True, **options, **_OPTIONS)(
        function
    )
    compile_options[function] = options | {"by": _COMPILER}
    _rules.append(compiled)  # Its type holds it only weakly.
    typing_templates.infer_global(function, RuleType(compiled))
    return function


def inline_rule(function: F) -> F:
    """A `rule` that is always merged into its caller: for short ones and those in the hottest loops."""
    return rule(function, forceinline=True)


def fused_rule(function: F) -> F:
    """An `inline_rule` that may round a * b + c only once, and divide by multiplying. That is quicker and
    as exact, but a * b - a * b need not be 0."""
    return rule(function, forceinline=True, fastmath={"contract", "arcp"})


def kernel(function: F, **options: object) -> F:
    """Compile `function` on its first call, and keep the result in the user's cache folder."""
    compiled = numba.njit(**{"pipeline_class": KernelCompiler} | _OPTIONS | options)(function)
    compiled._cache = KernelCache(cast(FunctionType, function))
    compile_options[function] = options | {"by": _COMPILER}
    return cast(F, compiled)


def array_kernel(function: F) -> F:
    """A `kernel` whose loops run over plain numbers, and so gain by being vectorized."""
    return kernel(function, pipeline_class=ArrayKernelCompiler)


def threaded_kernel(function: F) -> F:
    """A `kernel` that lets other threads run meanwhile."""
    return kernel(function, nogil=True)


@intrinsic  # type: ignore[untyped-decorator]
def _fetch_line(_: object, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        flags = [cgutils.int32_t(flag) for flag in (0, 2, 1)]  # To read, into the second level, as data.
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(flag.type for flag in flags)])
        fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(fetch, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *flags])

    return numba.void(numba.intp), emit


@inline_rule
def prefetch(rows: Rows, index: int, size: int = 0) -> None:
    """Have the processor start to load `rows[index]`, or its first `size` bytes. Any index is harmless."""
    start = rows.ctypes.data + index * rows.strides[0]
    for offset in range(0, (size or rows.strides[0]) + _LINE - 1, _LINE):  # It may start in mid-line.
        _fetch_line(start + offset)


def on_first_compile(notify: Callable[[], None]) -> None:
    """Call `notify` once, if and when something is not in the cache and has to be compiled."""
    waiting = [notify]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _: object) -> None:
            """numba wants this half too."""

    event.register("numba:compile", Listener())
