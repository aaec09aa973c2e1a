"""Eight numbers that compiled code works on at once, in the processor's vector registers.

They take `+ - * /`, comparisons and `abs`, also with plain numbers, so a rule that is written for
floats works on them too. numba vectorizes only long loops, and neither a small picture nor an allocation
has any. LLVM splits them to fit a processor with narrower registers. They exist only in compiled code.
"""

import math
import operator
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from sim3d.compiled import Array, fused_rule, inline_rule
from sim3d.spatial import Vec

LANES = 8
Lanes: TypeAlias = Any
"""Eight floats, or the eight truths that a comparison gives."""
Floats8 = Annotated[Array, np.dtype((np.float64, LANES))]
"""A field of a row, for `read` and `write`."""
_TAGS = 1 << 13
"""Tags count up to this, past the most thrusters. They change a number by under 2e-12 of itself."""


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.vector = ir.VectorType(element, LANES)


@register_model(_LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


_FLOATS, _TRUTHS = _LanesType("float lanes", ir.DoubleType()), _LanesType("truth lanes", ir.IntType(1))
_INDICES, _WHOLES = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.IntType(64), LANES)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Lanes as they are, or a plain number in every lane."""
    if isinstance(kind, _LanesType):
        return value
    return _repeated(builder, context.cast(builder, value, kind, types.float64))


def _repeated(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, LANES)(None), number, cgutils.int32_t(0))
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
def filled(_: object, number: Any) -> Any:
    """A float in every lane."""
    return _FLOATS(types.float64), lambda _context, builder, _signature, v: _repeated(builder, *v)


@inline_rule
def only(place: int) -> Lanes:
    """True in that lane, if there is one."""
    return counting() == place


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(_: object, a: Any, b: Any, c: Any) -> Any:
    """a b + c, rounded only once if the processor can. Unlike a `fused_rule`, it is so in every caller."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (_spread(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        return _call(builder, f"llvm.fmuladd.v{LANES}f64", *operands)

    return _FLOATS(a, b, c), emit


def _folding(join: Callable[..., Any]) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        (lanes,) = values
        for apart in (4, 2, 1):
            others = builder.shuffle_vector(lanes, lanes, _INDICES([i ^ apart for i in range(LANES)]))
            lanes = join(builder, lanes, others)
        return builder.extract_element(lanes, cgutils.int32_t(0))

    return types.float64(_FLOATS), emit


@intrinsic  # type: ignore[untyped-decorator]
def total(_: object, lanes: Any) -> Any:
    """The sum of the eight."""
    return _folding(ir.IRBuilder.fadd)


@intrinsic  # type: ignore[untyped-decorator]
def lowest(_: object, lanes: Any) -> Any:
    """The least of the eight."""
    return _folding(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic  # type: ignore[untyped-decorator]
def tagged(_: object, lanes: Any, first: Any) -> Any:
    """With `first`, `first` + 1 and so on in their last bits. No two are then equal, and the lowest of many
    tells where it came from."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        rounded = builder.and_(builder.bitcast(values[0], _WHOLES), _WHOLES([-_TAGS] * LANES))
        tags = builder.add(_repeated(builder, values[1]), _WHOLES(list(range(LANES))))
        return builder.bitcast(builder.or_(rounded, tags), _FLOATS.vector)

    return _FLOATS(lanes, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def tag_of(_: object, number: Any) -> Any:
    """What `tagged` put into a float."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.and_(builder.bitcast(values[0], _WHOLES.element), _WHOLES.element(_TAGS - 1))

    return types.int64(types.float64), emit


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
    """Of the lanes in the array `values[0]`, from the index `values[1]` if there is one."""
    place = context.data_model_manager[signature.args[0]].get_field_position("data")
    data = builder.extract_value(values[0], place)
    first = builder.gep(data, values[1:2]) if values[1:] else data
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


@intrinsic  # type: ignore[untyped-decorator]
def read(_: object, field: Any) -> Any:
    """All of a `Floats8`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _FLOATS(field), emit


@intrinsic  # type: ignore[untyped-decorator]
def write(_: object, field: Any, lanes: Any) -> Any:
    """Set all of a `Floats8`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values[:1])
        builder.store(_spread(context, builder, values[1], lanes), address, align=8)

    return types.void(field, lanes), emit


def padded(shape: tuple[int, ...], kind: type = np.float64) -> NDArray[Any]:
    """Zeros with room after their end, so that `load` and `store` may start at any of them."""
    return np.zeros(math.prod(shape) + LANES, kind)[:-LANES].reshape(shape)
