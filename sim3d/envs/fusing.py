"""Writes one kernel that works out all of a task's compiled terms, so that they cost no calls."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numba

from sim3d.compiled import kernel
from sim3d.envs.rows import PENDING
from sim3d.envs.terms import Kind, Method, Term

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
    numbers = {name: number for number, name in enumerate(terms)}
    lines = [f"    term_{numbers[name]}(task, state)" for name in terms if terms[name].kind is Kind.EACH_STEP]
    lines += [
        f"    term_values[n, {columns[name]}] = term_{numbers[name]}(task, state)"
        for name in terms
        if name in columns
    ]
    for name in (name for name in terms if name in parts):
        term, part = terms[name], parts[name]
        own = [f"value_{numbers[name]} = term_{numbers[name]}(task, seen[n])", "spoiled = 0.0"]
        for k, place in enumerate(range(part.start, part.stop)):
            own += [
                f"x = 1.0 * value_{numbers[name]}{'' if name in scalars else [k]}",
                "spoiled += x - x",
                f"observations[n, {place}] = {_shown(term)}",
            ]
        own += ["if spoiled != 0.0:", f"    return {part.start + 1}"]
        lines += ["if for_critic:", *(f"    {line}" for line in own)] if term.critic else own
    source = _HEAD + "".join(f"        {line}\n" for line in lines) + "    return 0\n"
    return _compiled(source, tuple(term.method for term in terms.values()))


def _shown(term: Term) -> str:
    if term.scale:
        return f"x / (abs(x) + {term.scale!r})"
    return f"min(max(x, {-term.limit!r}), {term.limit!r})" if term.limit else "x"


@functools.cache
def _compiled(source: str, methods: tuple[Method, ...]) -> Callable[..., int]:
    """The source holds only numbers and names of our own. The user's methods are its globals."""
    names: dict[str, Any] = {"__name__": __name__, "PENDING": PENDING}
    for number, method in enumerate(methods):
        # Merged before its types are known, a term may return a field of the state, as a rule may not.
        names[f"term_{number}"] = numba.njit(inline="always")(method)
    exec(compile(source, "<compiled terms>", "exec"), names)
    compiled: Callable[..., int] = kernel(names["work_out_terms"], nogil=True, fastmath={"contract", "arcp"})
    return compiled
