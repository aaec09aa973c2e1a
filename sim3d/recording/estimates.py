"""The telemetry of a ship on sensors: what it believes of each ship, beside the truth."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.spatial import compose, conjugate, quat, rotation_vector

if TYPE_CHECKING:
    from sim3d.ship import Ship

_MOTION = ("x", "y", "z", "vx", "vy", "vz", "qx", "qy", "qz", "qw", "wx", "wy", "wz")
AXES = ("x", "y", "z", "vx", "vy", "vz", "rx", "ry", "rz", "wx", "wy", "wz")
"""Those of a covariance. The third three are a small turn about the world's axes."""
COLUMNS = (
    *_MOTION,
    *(f"{name}_true" for name in _MOTION),
    *(f"{name}_{part}" for part in ("error", "sigma") for name in AXES),
)


def motion_of(thing: "Ship | Estimate") -> Array:
    return np.concatenate([thing.position, thing.velocity, thing.orientation, thing.angular_velocity])


def compared(ship: "Ship", other: "Ship") -> tuple[Array, Array, Array, Array]:
    """What `ship` believes of the motion of `other`, the truth, the error, and its covariance.

    The position and velocity of a ship other than itself are less its own.
    """
    estimate = ship.estimate.of(other)
    believed, true = motion_of(estimate), motion_of(other)
    if other is not ship:
        believed[:6] -= motion_of(ship.estimate)[:6]
        true[:6] -= motion_of(ship)[:6]
    turn = rotation_vector(compose(quat(believed[6:]), conjugate(quat(true[6:]))))
    error = np.concatenate([believed[:6] - true[:6], turn, believed[10:] - true[10:]])
    return believed, true, error, estimate.covariance if other is ship else estimate.relative_covariance


def entries(ship: "Ship") -> Iterator[tuple[str, list[float]]]:
    """The values of `COLUMNS`, for each ship of the world by name."""
    for other in (ship, *ship.neighbors) if ship.navigator else ():
        *values, covariance = compared(ship, other)
        yield other.name, np.concatenate([*values, np.sqrt(np.abs(covariance.diagonal()))]).tolist()
