"""Eight numbers that compiled code works on at once, in the processor's vector registers.

`+`, `-`, `*`, `/`, `<`, `>` and `==` work lane by lane, and a plain number stands for eight of itself.
LLVM splits them to fit a processor with narrower registers. In plain Python, lanes are a numpy array.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from sim3d.compiled import Array, F

WIDTH = 8
Lanes: TypeAlias = Array
Mask: TypeAlias = NDArray[np.bool_]
Floats8 = Annotated[Array, np.dtype((np.float64, WIDTH))]
"""A field of a row, for `load` and `store`."""

_TAGS = 1 << 13
"""Tags count up to this, past the most thrusters. They change a number by under 2e-12 of itself."""
_FLOATS, _WHOLES = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)
_PLACES = ir.VectorType(cgutils.int32_t, WIDTH)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, layout: Any) -> None:
        super().__init__(name)
        self.layout = layout


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))
_LANES, _MASK = _Vector("Lanes", _FLOATS), _Vector("Mask", ir.VectorType(ir.IntType(1), WIDTH))


def _compiled_as(result: Any, emit: Callable[..., Any], *arguments: Any) -> Callable[[F], F]:
    """In compiled code, a call becomes what `emit(builder, *values)` builds."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def converted(value: Any, kind: Any, wanted: Any) -> Any:
            if wanted is types.Array:
                place = context.data_model_manager[kind].get_field_position("data")
                return builder.bitcast(builder.extract_value(value, place), _FLOATS.as_pointer())
            if wanted is _LANES and kind is not _LANES:
                return _spread(builder, context.cast(builder, value, kind, types.float64))
            return context.cast(builder, value, kind, wanted)

        made = emit(builder, *map(converted, values, signature.args, arguments))
        return context.get_dummy_value() if result is types.none else made

    def declare(function: F) -> F:
        is_ours = function.__module__ == __name__

        def typed(*kinds: Any) -> Any:
            return result if is_ours or _LANES in kinds else None

        # numba reads the number of arguments from the signature.
        typers = lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c)
        type_callable(function)(lambda _: typers[len(arguments) - 1])
        for kinds in [[types.Any] * len(arguments)] if is_ours else _OPERANDS:
            lower_builtin(function, *kinds)(lower)
        return function

    return declare


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _PLACES(places))


def _spread(builder: Any, number: Any) -> Any:
    vector = ir.VectorType(number.type, WIDTH)(ir.Undefined)
    return _shuffled(builder, builder.insert_element(vector, number, cgutils.int32_t(0)), [0] * WIDTH)


def _calling(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        shape = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
        function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v8f64")
        return builder.call(function, values)

    return emit


def _comparing(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _choosing(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _folding(emit: Callable[..., Any]) -> Callable[..., Any]:
    def fold(builder: Any, vector: Any) -> Any:
        for apart in (4, 2, 1):
            vector = emit(builder, vector, _shuffled(builder, vector, [i ^ apart for i in range(WIDTH)]))
        return builder.extract_element(vector, cgutils.int32_t(0))

    return fold


def _count_from(builder: Any, first: Any) -> Any:
    return builder.add(_spread(builder, first), _WHOLES(list(range(WIDTH))))


def _tag(builder: Any, vector: Any, first: Any) -> Any:
    rounded = builder.and_(builder.bitcast(vector, _WHOLES), _WHOLES([-_TAGS] * WIDTH))
    return builder.bitcast(builder.or_(rounded, _count_from(builder, first)), _FLOATS)


def _read_tag(builder: Any, number: Any) -> Any:
    return builder.and_(builder.bitcast(number, _WHOLES.element), _WHOLES.element(_TAGS - 1))


def _mark(builder: Any, index: Any) -> Any:
    return builder.icmp_signed("==", _spread(builder, index), _WHOLES(list(range(WIDTH))))


_OPERANDS = (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)
for _operation, _result, _emit in (
    (operator.add, _LANES, ir.IRBuilder.fadd),
    (operator.sub, _LANES, ir.IRBuilder.fsub),
    (operator.mul, _LANES, ir.IRBuilder.fmul),
    (operator.truediv, _LANES, ir.IRBuilder.fdiv),
    (operator.lt, _MASK, _comparing("<")),
    (operator.gt, _MASK, _comparing(">")),
    (operator.eq, _MASK, _comparing("==")),
):
    _compiled_as(_result, _emit, _LANES, _LANES)(_operation)


@_compiled_as(_LANES, lambda builder, address: builder.load(address, align=8), types.Array)
def load(field: Array) -> Lanes:
    return field.copy()


@_compiled_as(types.none, lambda builder, to, lanes: builder.store(lanes, to, align=8), types.Array, _LANES)
def store(field: Array, lanes: Lanes | float) -> None:
    field[:] = lanes


@_compiled_as(_LANES, lambda builder, lanes: lanes, _LANES)
def filled(number: float) -> Lanes:
    return np.full(WIDTH, number)


@_compiled_as(types.float64, ir.IRBuilder.extract_element, _LANES, types.int64)
def lane(lanes: Lanes, index: int) -> float:
    return float(lanes[index])


@_compiled_as(_MASK, _mark, types.int64)
def only(index: int) -> Mask:
    """True in that lane, if there is one."""
    return np.equal(np.arange(WIDTH), index)


@_compiled_as(_LANES, ir.IRBuilder.select, _MASK, _LANES, _LANES)
def where(mask: Mask, a: Lanes | float, b: Lanes | float) -> Lanes:
    return np.where(mask, a, b)


@_compiled_as(_LANES, _calling("fmuladd"), _LANES, _LANES, _LANES)
def multiply_add(a: Lanes, b: Lanes | float, c: Lanes | float) -> Lanes:
    """a b + c, rounded only once if the processor can."""
    return a * b + c


@_compiled_as(_LANES, _calling("fabs"), _LANES)
def absolute(lanes: Lanes) -> Lanes:
    return np.abs(lanes)


@_compiled_as(_LANES, _choosing("<"), _LANES, _LANES)
def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(a < b, a, b)


@_compiled_as(_LANES, _choosing(">"), _LANES, _LANES)
def maximum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(a > b, a, b)


@_compiled_as(types.float64, _folding(ir.IRBuilder.fadd), _LANES)
def total(lanes: Lanes) -> float:
    return float(lanes.sum())


@_compiled_as(types.float64, _folding(_choosing("<")), _LANES)
def least(lanes: Lanes) -> float:
    return float(lanes.min())


@_compiled_as(_LANES, _tag, _LANES, types.int64)
def tagged(lanes: Lanes, first: int) -> Lanes:
    """With `first`, `first` + 1 and so on in their last bits. No two are then equal, and the least of many
    tells where it came from."""
    return (lanes.view(np.int64) & -_TAGS | first + np.arange(WIDTH)).view(np.float64)


@_compiled_as(types.int64, _read_tag, types.float64)
def tag_of(number: float) -> int:
    return int(np.float64(number).view(np.int64)) % _TAGS
