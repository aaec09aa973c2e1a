"""What a thruster array hands out, and what it says of a message that it cannot take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Rows
from sim3d.errors import InputError, number


class Configuration(NamedTuple):
    """Every thruster, in the array's order and the body frame. The arrays are read-only and never change."""

    names: tuple[str, ...]
    positions: Array
    """Meters from the root link's origin."""
    directions: Array
    """Of the force on the ship."""
    max_thrusts: Array
    """Newtons, as rated."""
    available_thrusts: Array
    """Newtons now, after damage, faults, empty tanks and auxiliaries."""
    min_on_times: Array
    main: NDArray[np.bool_]
    """Which are main engines."""

    @classmethod
    def of(cls, names: Sequence[str], hardware: Rows) -> "Configuration":
        """A snapshot of these rows."""
        fields = ("position", "direction", "max_thrust", "available", "min_on_time", "main")
        arrays = [hardware[field].copy() for field in fields]
        for array in arrays:
            array.flags.writeable = False
        return cls(tuple(names), *arrays)


class Allocation(NamedTuple):
    """The answer to a wanted force and torque."""

    throttles: Array
    """From 0 to 1 of what each thruster can give now."""
    fraction: float
    """The share of the request that they meet."""


def checked_entries(what: str, values: object, names: Sequence[str], high: float) -> Array:
    """One number from 0 to `high` for each named thruster, or an error that names the first that is wrong."""
    entries = np.array(values, dtype=object)
    if entries.shape != (len(names),):
        given = entries.size if entries.ndim == 1 else f"{values!r:.60}"
        raise InputError(f"A message needs one {what} for each of {len(names)} thrusters, not {given}")
    return np.array([number(f"The {what} of {n!r}", e, 0, high) for n, e in zip(names, entries, strict=True)])
