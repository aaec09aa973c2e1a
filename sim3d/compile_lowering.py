"""Short ways to turn a rule's commonest steps into LLVM's intermediate code.

numba's general ways take ten to forty instructions for each, which Python builds and prints, and LLVM then
parses and removes. These give the same machine code. Every other step is left to numba.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, lowering
from numba.core import ir as steps
from numba.extending import models, register_model

_ARITHMETIC = {
    getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "lt", "le", "gt", "ge", "eq", "ne")
}


class RuleType(types.Dispatcher):  # type: ignore[misc]
    """Treats constants as plain numbers, which saves compiling a rule for each."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return super().get_call_type(context, tuple(map(types.unliteral, args)), kws)


register_model(RuleType)(models.OpaqueModel)


class RowLowering(lowering.Lower):  # type: ignore[misc]
    """The methods whose names hold "lower" override numba's."""

    def lower_assign(self, kind: Any, step: Any) -> Any:
        if isinstance(kind, RuleType) and isinstance(step.value, steps.Global | steps.FreeVar):
            return self.context.get_dummy_value()  # A call goes by the type alone.
        return super().lower_assign(kind, step)

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        """numba works out the types again, up to four times, in case a constant operand has a short cut."""
        signature = self.fndesc.calltypes[expression]
        on_numbers = all(isinstance(each, types.Float | types.Integer) for each in signature.args)
        if not (on_numbers and operation in _ARITHMETIC):
            return super().lower_binop(kind, expression, operation)
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        result = self.context.get_function(operation, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if expression.op == "getattr" and isinstance(kind, types.NestedArray):
            owner = self.typeof(expression.value.name)
            if isinstance(owner, types.Record) and owner.aligned:
                row, offset = self.loadvar(expression.value.name), owner.offset(expression.attr)
                data = cgutils.get_record_member(
                    self.builder, row, offset, self.context.get_data_type(kind.dtype)
                )
                return self._array_at(data, kind, kind)
        if expression.op == "static_getitem" and isinstance(expression.index, int) and expression.index >= 0:
            owner, index = self.typeof(expression.value.name), expression.index
            if self._is_plain(owner) and isinstance(kind, types.Float):
                return self.builder.load(self._address(expression.value, cgutils.intp_t(index)))
            if isinstance(owner, types.NestedArray) and owner.ndim == 2 and index < owner.shape[0]:
                data = self._address(expression.value, cgutils.intp_t(index * owner.shape[1]))
                return self._array_at(data, kind, types.NestedArray(owner.dtype, owner.shape[1:]))
        return super().lower_expr(kind, expression)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        owner, index_type = self.typeof(array.name), self.typeof(index.name)
        if not (self._is_plain(owner) and isinstance(index_type, types.Integer) and owner.dtype == kind):
            return super().lower_getitem(kind, expression, array, index, signature)
        builder, place = self.builder, self._cast_var(index, types.intp)
        if index_type.signed:
            count = builder.extract_value(self.loadvar(array.name), [self._field(owner, "shape"), 0])
            from_end = builder.icmp_signed("<", place, cgutils.intp_t(0))
            place = builder.select(from_end, builder.add(place, count), place)
        return self.context.unpack_value(builder, kind, self._address(array, place))

    def _lower_call_normal(self, callee: Any, expression: Any, signature: Any) -> Any:
        """An error in the callee is left where the caller's own would go, so only its code is passed on."""
        context, builder, kind = self.context, self.builder, signature.return_type
        is_usual = isinstance(callee, RuleType) and not isinstance(kind, types.Optional | types.Generator)
        if not is_usual or hasattr(builder, "_in_try_block"):
            return super()._lower_call_normal(callee, expression, signature)
        compiled = callee.dispatcher.overloads[signature.args]
        context.add_linking_libs([compiled.library])
        function = context.declare_function(self.module, compiled.fndesc)
        values = self.fold_call_args(callee, signature, expression.args, expression.vararg, expression.kws)
        arguments = context.get_arg_packer(signature.args).as_arguments(builder, values)
        result = cgutils.alloca_once(builder, context.get_return_type(kind))
        error = context.call_conv._get_excinfo_argument(self.function)
        code = builder.call(function, [result, error, *arguments])
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", code, code.type(0))):
            builder.ret(code)
        value = builder.load(result)
        if value.type == context.get_value_type(kind):
            return value
        return context.get_returned_value(builder, kind, value)

    def _array_at(self, data: Any, kind: Any, form: Any) -> Any:
        """An array in a row. All but its address is constant, and is in the type `form`."""
        layout = self.context.get_value_type(kind)
        fields = [ir.Constant(part, None) for part in layout.elements]
        known = {"nitems": form.nitems, "itemsize": form.size, "shape": form.shape, "strides": form.strides}
        for field, value in known.items():
            place = self._field(kind, field)
            fields[place] = ir.Constant(layout.elements[place], value)
        return self.builder.insert_value(ir.Constant(layout, fields), data, self._field(kind, "data"))

    def _address(self, array: Any, index: Any) -> Any:
        data = self.builder.extract_value(
            self.loadvar(array.name), self._field(self.typeof(array.name), "data")
        )
        return self.builder.gep(data, [index])

    def _field(self, kind: Any, name: str) -> int:
        return int(self.context.data_model_manager[kind].get_field_position(name))

    def _is_plain(self, kind: Any) -> bool:
        """Whether it is a flat array, with no gaps, whose bounds need no check."""
        return (
            isinstance(kind, types.Array)
            and (kind.ndim, kind.layout, kind.aligned) == (1, "C", True)
            and not self.context.enable_boundscheck
        )
