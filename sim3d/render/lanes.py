"""Eight numbers that compiled code works on at once, in the processor's vector registers.

They take `+ - * /`, comparisons and `abs`, also with plain numbers, so a rule that is written for
floats works on them too. numba vectorizes only long loops, and a small picture has none.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from sim3d.compiled import fused_rule
from sim3d.spatial import Vec

LANES = 8
Lanes: TypeAlias = Any
"""Eight floats, or the eight truths that a comparison gives."""


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.vector = ir.VectorType(element, LANES)


@register_model(_LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


_FLOATS, _TRUTHS = _LanesType("float lanes", ir.DoubleType()), _LanesType("truth lanes", ir.IntType(1))
_INDICES = ir.VectorType(ir.IntType(32), LANES)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Lanes as they are, or a plain number in every lane."""
    if isinstance(kind, _LanesType):
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_FLOATS.vector(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, _INDICES(None))


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    shape = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _define(function: Any, result: Any, emit: Callable[..., Any], *forms: tuple[Any, ...]) -> None:
    """Have `function` take lanes in these `forms`. `emit` gets the builder and each operand as lanes."""

    def typed(*kinds: Any) -> Any:
        return result if any(isinstance(kind, _LanesType) for kind in kinds) else None

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, kind) for value, kind in pairs))

    # numba reads the number of operands from the typing function's own signature.
    typer = (lambda a: typed(a)) if len(forms[0]) == 1 else (lambda a, b: typed(a, b))
    type_callable(function)(lambda _: typer)
    for form in forms:
        lower_builtin(function, *form)(lowered)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


_ONE, _TWO = (_LanesType,), (_LanesType, _LanesType)
_MIXED = _TWO, (_LanesType, types.Number), (types.Number, _LanesType)
_define(operator.add, _FLOATS, ir.IRBuilder.fadd, *_MIXED)
_define(operator.sub, _FLOATS, ir.IRBuilder.fsub, *_MIXED)
_define(operator.mul, _FLOATS, ir.IRBuilder.fmul, *_MIXED)
_define(operator.truediv, _FLOATS, ir.IRBuilder.fdiv, *_MIXED)
_define(operator.lt, _TRUTHS, _comparison("<"), *_MIXED)
_define(operator.le, _TRUTHS, _comparison("<="), *_MIXED)
_define(operator.gt, _TRUTHS, _comparison(">"), *_MIXED)
_define(operator.ge, _TRUTHS, _comparison(">="), *_MIXED)
_define(operator.eq, _TRUTHS, _comparison("=="), *_MIXED)
_define(operator.and_, _TRUTHS, ir.IRBuilder.and_, _TWO)
_define(abs, _FLOATS, lambda builder, a: _call(builder, f"llvm.fabs.v{LANES}f64", a), _ONE)


@intrinsic  # type: ignore[untyped-decorator]
def floor(_: object, kind: Any) -> Any:
    """Of lanes or of a float."""
    name = f"llvm.floor.v{LANES}f64" if kind == _FLOATS else "llvm.floor.f64"
    return kind(kind), lambda _context, builder, _signature, values: _call(builder, name, *values)


@intrinsic  # type: ignore[untyped-decorator]
def where(_: object, test: Any, yes: Any, no: Any) -> Any:
    """As numpy's, for lanes or for floats. It never branches."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if test == _TRUTHS:
            values = [_spread(context, builder, *pair) for pair in zip(values, signature.args, strict=True)]
        return builder.select(*values)

    return _FLOATS(test, yes, no) if test == _TRUTHS else types.float64(
        test, types.float64, types.float64
    ), emit


@fused_rule
def least(bound: Lanes, value: Lanes) -> Lanes:
    """`min` as one instruction, which gives `bound` if `value` is not a number."""
    return where(value < bound, value, bound)


@fused_rule
def most(bound: Lanes, value: Lanes) -> Lanes:
    """The same for `max`."""
    return where(value > bound, value, bound)


@intrinsic  # type: ignore[untyped-decorator]
def counting(_: object) -> Any:
    """0, 1, 2 and so on."""
    return _FLOATS(), lambda *_: _FLOATS.vector(np.arange(LANES, dtype=float).tolist())


@intrinsic  # type: ignore[untyped-decorator]
def lane(_: object, lanes: Any, place: Any) -> Any:
    """One of the eight floats."""
    return types.float64(lanes, place), lambda _context, builder, _signature, v: builder.extract_element(*v)


@fused_rule
def pick(vectors: Vec, place: int) -> Vec:
    """One of eight vectors."""
    return lane(vectors[0], place), lane(vectors[1], place), lane(vectors[2], place)


@intrinsic  # type: ignore[untyped-decorator]
def bits(_: object, truths: Any) -> Any:
    """A whole number, whose bit `i` is the truth in lane `i`."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(truths), emit


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: object, number: Any) -> Any:
    """The place of the lowest bit that is set."""
    return number(number), lambda _context, builder, _signature, v: builder.cttz(v[0], cgutils.true_bit)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])
    element = context.get_data_type(signature.args[0].dtype)
    return builder.bitcast(first, ir.VectorType(element, LANES).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_: object, array: Any, start: Any) -> Any:
    """`array.flat[start : start + 8]`, of floats or int32. Nothing checks that those exist."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, signature, values), align=4)
        widen = builder.sitofp if array.dtype == types.int32 else builder.fpext
        return widen(loaded, _FLOATS.vector)

    return _FLOATS(array, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_: object, array: Any, start: Any, chosen: Any, lanes: Any) -> Any:
    """Write the `chosen` lanes to where `load` reads. The rest may be written back as they were."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, new = (
            _address(context, builder, signature, values),
            _spread(context, builder, values[3], lanes),
        )
        narrow = builder.fptosi if array.dtype == types.int32 else builder.fptrunc
        new = narrow(new, ir.VectorType(context.get_data_type(array.dtype), LANES))
        builder.store(builder.select(values[2], new, builder.load(address, align=4)), address, align=4)

    return types.void(array, types.int64, chosen, lanes), emit


def padded(shape: tuple[int, ...], kind: type = np.float64) -> NDArray[Any]:
    """Zeros with room after their end, so that `load` and `store` may start at any of them."""
    return np.zeros(math.prod(shape) + LANES, kind)[:-LANES].reshape(shape)
