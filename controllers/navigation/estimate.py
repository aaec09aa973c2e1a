"""The one place where pilots learn how ships move. For now a ship knows the truth, at no cost."""

from typing import TYPE_CHECKING, cast

from sim3d.compiled import Array, Rows
from sim3d.docking.conditions import Conditions, measure

if TYPE_CHECKING:
    from sim3d.controllers.protocol import DockingPort, Vessel
    from sim3d.dynamics.local_frame import LocalFrame
    from sim3d.events import Event
    from sim3d.ship import Ship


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
    def time(self) -> float:
        """The world's, in seconds."""
        return self._truth.world.time

    @property
    def mishap(self) -> "Event | None":
        """The ship's latest collision or broken latch, which it cannot fail to notice."""
        return self._truth.world.contact_manager.mishaps.get(self.ship.name)

    def knows(self, other: "Vessel") -> bool:
        """Whether another ship is still in this world."""
        return self._truth.world.ships.get(other.name) is other

    def conditions(self, port: "DockingPort", target: "DockingPort") -> Conditions:
        """How one port lies and moves relative to another."""
        return Conditions(
            *measure(self.of(port.ship).body, port.frame, self.of(target.ship).body, target.frame)
        )
