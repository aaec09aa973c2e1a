"""The errors that sim3d raises, and the checks on users' values that many modules share."""

import contextlib
import difflib
import errno
import math
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")

MAX_MAGNITUDE = 1e30
"""No value may exceed this, so that products of a few of them stay finite."""
_MAX_CHOICES_SHOWN = 30


class Sim3dError(Exception):
    """The root of every error that sim3d raises."""


class InputError(Sim3dError, ValueError):
    """A value, command or file that cannot be used. Nothing was changed."""


class ModelError(InputError):
    """A ship's description cannot be used."""


class UnknownNameError(InputError, KeyError):
    """A name that is not among the valid ones, which the message lists."""

    def __init__(self, kind: str, name: object, choices: Iterable[str]) -> None:
        super().__init__(kind, name, list(choices))

    def __str__(self) -> str:
        kind, name, choices = self.args
        close = difflib.get_close_matches(str(name), choices, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        shown = ", ".join(choices[:_MAX_CHOICES_SHOWN]) or "none"
        more = len(choices) - _MAX_CHOICES_SHOWN
        return f"Unknown {kind} {name!r}.{hint} Choices: {shown}" + (f" and {more} more" if more > 0 else "")


class DivergenceError(Sim3dError):
    """The motion has left the range that can be simulated."""


class Named(dict[str, T]):
    """A dictionary whose failed look-ups list the valid names."""

    def __init__(self, kind: str, items: Mapping[str, T] | Iterable[tuple[str, T]] = ()) -> None:
        super().__init__(items)
        self.kind = kind

    def __missing__(self, name: str) -> T:
        raise UnknownNameError(self.kind, name, self)


@contextlib.contextmanager
def full_disk_explained(advice: str) -> Iterator[None]:
    """Turn a write that finds no room into our error. `advice` says what is safe and what to do."""
    try:
        yield
    except (OSError, Sim3dError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if not isinstance(cause, OSError) or cause.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(f"The disk is full ({cause.strerror}). {advice}") from None


def number(what: str, value: object, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE) -> float:
    """Return `value` as a float from `low` to `high` inclusive, or raise an error that names `what`."""
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise InputError(f"{what} must be a number, not {value!r}")
    if value < low or not value <= high:
        bound = f"at least {low:g}" if value < low else f"at most {high:g}"
        raise InputError(f"{what} must be {bound}, not {value}")
    return float(value)


def positive(what: str, value: object, high: float = MAX_MAGNITUDE) -> float:
    """Return `value` as a float above zero, or raise an error that names `what`."""
    result = number(what, value, high=high)
    if result <= 0:
        raise InputError(f"{what} must be above 0, not {value}")
    return result


def vector(what: str, value: ArrayLike, size: int = 3) -> NDArray[np.float64]:
    """Return `value` as a new array of `size` finite floats, or raise an error that names `what`."""
    try:
        result = np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        result = np.empty(0)
    if result.shape != (size,) or not (np.abs(result) <= MAX_MAGNITUDE).all():
        raise InputError(f"{what} must be {size} finite numbers, not {value!r}")
    return result


def unit_vector(what: str, value: ArrayLike, size: int = 3) -> NDArray[np.float64]:
    """Return the direction (or, with `size` 4, the quaternion) `value` scaled to length 1."""
    result = vector(what, value, size)
    length = math.hypot(*result)
    if length < 1e-12:
        raise InputError(f"{what} must not be all zeros")
    return result / length
