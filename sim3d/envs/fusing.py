"""Writes one kernel that works out all of a task's compiled terms, so that they cost no calls."""

from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, cast

import numba

from sim3d.compile_cache import digest_of
from sim3d.compiled import kernel
from sim3d.envs.rows import PENDING
from sim3d.envs.terms import Kind, Method, Term

_kernels: dict[tuple[str, ...], Callable[..., int]] = {}
_HEAD = """\
def work_out_terms(
    states, term_values, memories, seen, outcomes, observations, judges, for_critic, first, last
):
    for n in range(first, last):
        if outcomes[n] == PENDING:
            continue
        task, state = memories[n], states[n]
        if judges:
            pass
"""


def fused(
    terms: Mapping[str, Term], columns: Mapping[str, int], parts: Mapping[str, slice], scalars: set[str]
) -> Callable[..., int]:
    """The kernel for these compiled `terms`, which have `columns` among the values and `parts` of the
    observation. It returns 1 more than the place of an observation that is not finite, or else 0.

    With `judges` it updates the memory and fills in the values, before it observes the state `seen`.
    """
    calls = {
        name: f"term_{number}(task, {_state(term)})" for number, (name, term) in enumerate(terms.items())
    }
    lines = [f"    {calls[name]}" for name, term in terms.items() if term.kind is Kind.EACH_STEP]
    lines += [f"    term_values[n, {columns[name]}] = {calls[name]}" for name in terms if name in columns]
    for name in (name for name in terms if name in parts):
        term, part = terms[name], parts[name]
        value = f"value_{part.start}"
        own = [f"{value} = {calls[name]}", "spoiled = 0.0"]
        for k, place in enumerate(range(part.start, part.stop)):
            own += [
                f"x = 1.0 * {value}{'' if name in scalars else [k]}",
                "spoiled += x - x",
                f"observations[n, {place}] = {_shown(term)}",
            ]
        own += ["if spoiled != 0.0:", f"    return {part.start + 1}"]
        lines += ["if for_critic:", *(f"    {line}" for line in own)] if term.critic else own
    source = _HEAD + "".join(f"        {line}\n" for line in lines) + "    return 0\n"
    methods = [term.method for term in terms.values()]
    # A global that a term names is compiled in, so another value of it needs another kernel.
    key = source, *(digest_of(cast(FunctionType, method)) for method in methods)
    if key not in _kernels:
        _kernels[key] = _compiled(source, methods)
    return _kernels[key]


def _state(term: Term) -> str:
    return "seen[n]" if term.measured or term.kind is Kind.OBSERVATION else "state"


def _shown(term: Term) -> str:
    if term.scale:
        return f"x / (abs(x) + {term.scale!r})"
    return f"min(max(x, {-term.limit!r}), {term.limit!r})" if term.limit else "x"


def _compiled(source: str, methods: list[Method]) -> Callable[..., int]:
    """The source holds only numbers and names of our own. The user's methods are its globals."""
    names: dict[str, Any] = {"__name__": __name__, "PENDING": PENDING}
    for number, method in enumerate(methods):
        # Merged before its types are known, a term may return a field of the state, as a rule may not.
        names[f"term_{number}"] = numba.njit(inline="always")(method)
    exec(compile(source, "<compiled terms>", "exec"), names)
    options = {"nogil": True, "boundscheck": True, "fastmath": {"contract", "arcp"}}
    compiled: Callable[..., int] = kernel(names["work_out_terms"], **options)
    return compiled
