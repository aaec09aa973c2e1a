"""The things that move and collide: single ships, and latched ones as one."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from sim3d.binding import bound
from sim3d.collision.shape import Shape
from sim3d.compiled import Rows, kernel
from sim3d.dynamics.free_motion import fly_free_out_of_line, steps_for_spin
from sim3d.errors import DivergenceError

MAX_STEPS_FOR_SPIN = 100_000


@kernel
def _spin_steps(bodies: Rows, dt: float) -> int:
    return steps_for_spin(bodies[0], dt)


@kernel
def _fly(bodies: Rows, dt: float) -> None:
    fly_free_out_of_line(bodies[0], dt)


class Collider:
    """A one-row body and its shape. `owners` says whose each surface is, for the contact manager."""

    def __init__(self, name: str, body: Rows, shape: Shape, owners: tuple[Any, ...]) -> None:
        self.name, self.body, self.shape, self.owners = name, body, shape, owners
        self._spin_steps = bound(_spin_steps, body, then=(0.1,))

    def steps_needed(self, dt: float) -> int:
        """Into how many steps `dt` must be cut for its spin."""
        steps = self._spin_steps(dt)
        if not 0 < steps <= MAX_STEPS_FOR_SPIN:
            raise self.divergence(dt)
        return steps

    def divergence(self, dt: float) -> DivergenceError:
        return DivergenceError(f"{self.name} spins too fast to follow in steps of {dt:g} s")

    @functools.cached_property
    def fly(self) -> Callable[[float], None]:
        """`fly(dt)` moves it on by a short step in which it can touch nothing."""
        return bound(_fly, self.body, then=(0.1,))


SurfaceId: TypeAlias = tuple[Collider, int]
"""A collider and the number of one of its surfaces."""
