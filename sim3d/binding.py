"""Kernels with their rows already bound, for calls that are made every step."""

import functools
import importlib
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np

T = TypeVar("T")

_entry_points: dict[tuple[object, ...], Callable[..., Any]] = {}


class _Bound(functools.partial[Any]):
    """Machine code cannot be copied, so a copy or a pickle binds the kernel again, to the copied rows."""

    recipe: tuple[str, str, tuple[object, ...]]

    def __reduce__(self) -> tuple[Any, ...]:
        return _bind_again, (*self.recipe, self.args)


def bound(function: Callable[..., T], *rows: object, then: tuple[object, ...] = ()) -> Callable[..., T]:
    """The kernel `function` with its first arguments fixed. `then` holds examples of the others.

    It skips numba's check of argument types, which costs 0.2 us an array, so every call must pass arrays with
    the type, dimensions and contiguity of the examples. Bind whole arrays: a copied view is a view no more.
    """
    example = *rows, *then
    key = (function, *[(a.dtype, a.ndim) if isinstance(a, np.ndarray) else type(a) for a in example])
    if key not in _entry_points:
        _entry_points[key] = function.compile(tuple(map(numba.typeof, example)))  # type: ignore[attr-defined]
    call = _Bound(_entry_points[key], *rows)
    call.recipe = function.__module__, function.__name__, then
    return call


def _bind_again(module: str, name: str, then: tuple[object, ...], rows: tuple[object, ...]) -> object:
    return bound(getattr(importlib.import_module(module), name), *rows, then=then)
