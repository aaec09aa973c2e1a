"""The one place where pilots learn how ships move. For now a ship knows the truth, at no cost."""

import math
from typing import TYPE_CHECKING, cast

from sim3d.compiled import Array, Rows

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Vessel
    from sim3d.dynamics.local_frame import LocalFrame
    from sim3d.ship import Ship

_STEADY_RATE = math.radians(0.05)


class Estimate:
    """What a ship believes about the motion of `ship`: itself, or through `of` another.

    The names are those of `Ship`: the motion is of the center of mass, in the world frame, in SI units.
    What it believes of its thrusters is `ship.thrusters.estimate`.
    """

    def __init__(self, ship: "Vessel") -> None:
        self.ship = ship
        self._truth = cast("Ship", ship)

    def of(self, other: "Vessel") -> "Estimate":
        """What the same observer believes about another ship."""
        return Estimate(other)

    @property
    def body(self) -> Rows:
        """The ship by itself, as one `BodyEstimate` row that stays up to date."""
        return self._truth.world_body

    @property
    def stack(self) -> Rows:
        """The same for the ship with all that is docked to it. Docking and undocking replace this row."""
        return self._truth.world_stack

    @property
    def frame(self) -> "LocalFrame | None":
        """In orbit, the world frame's own motion, which every ship knows."""
        return self._truth.world.frame

    @property
    def position(self) -> Array:
        return self._truth.position

    @property
    def velocity(self) -> Array:
        return self._truth.velocity

    @property
    def orientation(self) -> Array:
        return self._truth.orientation

    @property
    def angular_velocity(self) -> Array:
        return self._truth.angular_velocity

    @property
    def is_turning(self) -> bool:
        """Whether keeping station on the ship takes thrust."""
        return math.hypot(*self.angular_velocity.tolist()) > _STEADY_RATE
