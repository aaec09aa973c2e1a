"""Mass, center of mass and inertia, and how they combine."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array
from sim3d.errors import MAX_MAGNITUDE, ModelError

TOKEN_MASS = 1e-5
TOKEN_DENSITY = 0.1
"""A mass (kg) or a density (kg/m^3) this small was written only so that a simulator would load the link."""
TOKEN_INERTIA = 0.02
"""Likewise a principal moment that is less than this share of the one that an even density gives."""


@dataclass(frozen=True, eq=False)
class MassProperties:
    """Mass (kg), its center (m) and the 3x3 inertia about that center (kg m^2), all in one frame."""

    mass: float = 0.0
    center: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))

    def moved(self, rotation: Array, offset: Array) -> "MassProperties":
        """The same mass in an outer frame, where this frame has this 3x3 rotation and origin."""
        return MassProperties(
            self.mass, rotation @ self.center + offset, rotation @ self.inertia @ rotation.T
        )

    def inertia_excess(self) -> float:
        """The largest principal moment less the other two (kg m^2), which in no real body is above 0."""
        least, middle, most = np.linalg.eigvalsh(self.inertia)
        return float(most - middle - least)

    def inertia_fault(self) -> str | None:
        """Why no real body has this inertia, or None. A flat plate's rounded figures pass."""
        moments = np.linalg.eigvalsh(self.inertia)
        if moments[0] < -1e-9 * moments[2]:
            rule = "none may be negative"
        elif self.inertia_excess() > 0.01 * moments[2]:
            rule = "the largest may not exceed the sum of the other two"
        else:
            return None
        listed = ", ".join(f"{moment:.6g}" for moment in moments)
        return f"the inertia is impossible: its principal moments are {listed} kg m^2, and {rule}"


def inertia_matrix(value: ArrayLike) -> Array:
    """A user's inertia, given as three moments or as a symmetric 3x3 matrix, as the matrix."""
    try:
        matrix = np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        matrix = np.empty(0)
    matrix = np.diag(matrix) if matrix.shape == (3,) else matrix
    if matrix.shape != (3, 3) or not (np.abs(matrix) <= MAX_MAGNITUDE).all():
        raise ModelError(f"inertia must be 3 finite moments or a 3x3 matrix, not {value!r}")
    if np.abs(matrix - matrix.T).max() > 1e-6 * np.abs(matrix).max():
        raise ModelError(f"inertia must be symmetric, not {matrix.tolist()}")
    return (matrix + matrix.T) / 2


def combined(parts: Iterable[MassProperties]) -> MassProperties:
    """The properties of parts that are fixed together and given in the same frame."""
    parts = list(parts)
    masses = np.array([part.mass for part in parts])
    total = float(masses.sum())
    if total == 0:
        return MassProperties()
    centers = np.array([part.center for part in parts])
    center = masses @ centers / total
    spread = (centers - center).T * masses @ (centers - center)
    inertia = np.sum([part.inertia for part in parts], axis=0) + np.trace(spread) * np.eye(3) - spread
    return MassProperties(total, center, (inertia + inertia.T) / 2)
