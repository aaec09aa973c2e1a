"""The way from a rule's Python to a kernel's machine code: numba's own, without the work that it repeats.

numba optimizes each function and makes machine code of it, and then does both again in every caller, all the
way up. Here a rule stops at LLVM's intermediate code. A kernel links the rules that it reaches, and is
optimized once, as a whole.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, SimpleNamespace
from typing import Any

import numba
from numba.core import codegen, compiler, compiler_machinery, environment, typed_passes, untyped_passes

from sim3d.compile_lowering import RowLowering

_NEVER_NEEDED = {typed_passes.NopythonRewrites, typed_passes.IRLegalization, typed_passes.AnnotateTypes}
"""These fuse array expressions, free arrays, and keep notes for `inspect_types`."""
_FOR_INNER_FUNCTIONS = {untyped_passes.InlineClosureLikes, untyped_passes.MakeFunctionToJitFunction}


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Simplifying each function before any is merged turns more of its branches into masks."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _RuleLibrary(_Library):
    """A rule's intermediate code. It is never run, only linked into its callers."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            module = super()._get_module_for_linking()
            for library in dict.fromkeys(self._linking_libraries):
                module.link_in(library._get_module_for_linking(), preserve=True)
        return self._shared_module

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        """numba would store the rule's Python environment in its machine code, and there is none."""
        return SimpleNamespace(set_env=lambda name, found: None)


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _finalize_specific(self) -> None:
        """A rule that prints needs its Python environment."""
        super()._finalize_specific()
        for variable in self._final_module.global_variables:
            if found := environment.lookup_environment(variable.name):
                self._codegen.set_env(variable.name, found)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "sim3d_lowering"
    lowering_class = RowLowering


class _Passes(compiler_machinery.PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Without numba's report of each pass, which spells out every field of every row."""
        step.analysis = self._analysis
        step.run_pass(state)


_signatures: dict[object, Any] = {}


class _Typing:
    """numba's typing context, with a memory. It would try every overload again for each `+` and `[]`."""

    def __init__(self, context: Any, fastmath: object) -> None:
        self._context, self._fastmath = context, str(fastmath)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        key = self._fastmath, function, tuple(args), tuple(dict(kws).items())
        if _signatures.get(key) is None:
            _signatures[key] = self._context.resolve_function_type(function, args, kws)
        return _signatures[key]


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    """Leaves loops unvectorized. Over records that takes gathers, which halve the speed of 64 thrusters."""

    library_class: type[_Library] = _KernelLibrary
    vectorizes = False

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.typingctx = _Typing(state.typingctx, state.flags.fastmath)
        state.library = self.library_class(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        with _compiling(self.vectorizes):
            return _with_room(super().compile_extra, function)

    def define_pipelines(self) -> list[Any]:
        (usual,) = super().define_pipelines()
        has_inner = any(isinstance(constant, CodeType) for constant in self.state.func_id.code.co_consts)
        skipped = _NEVER_NEEDED if has_inner else _NEVER_NEEDED | _FOR_INNER_FUNCTIONS
        passes = _Passes(usual.pipeline_name)
        for step, description in usual.passes:
            if step not in skipped:
                passes.add_pass(_Lowering if step is typed_passes.NativeLowering else step, description)
        passes.finalize()
        return [passes]


class ArrayKernelCompiler(KernelCompiler):
    vectorizes = True


class RuleCompiler(KernelCompiler):
    library_class = _RuleLibrary


def _with_room(call: Callable[[Any], Any], argument: Any) -> Any:
    """Python keeps its frames in blocks of 16 kB, and asks the system for one at each call across an edge.
    The compiler's deep calls would make it ask 200,000 times. This huge frame gets a block with room for
    them all."""
    return call(argument)


_with_room.__code__ = _with_room.__code__.replace(co_stacksize=1 << 16)


@contextmanager
def _compiling(vectorizes: bool) -> Iterator[None]:
    """Both settings are the whole process's, so the user's own are put back.

    The garbage collector waits, since it would search the compiler's million objects again and again.
    """
    users_own, collects = numba.config.LOOP_VECTORIZE, gc.isenabled()
    numba.config.LOOP_VECTORIZE = int(vectorizes)
    gc.disable()
    try:
        yield
    finally:
        numba.config.LOOP_VECTORIZE = users_own
        if collects:
            gc.enable()
