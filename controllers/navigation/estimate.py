"""The one place where pilots learn how ships move. A ship with no sensors knows the truth, at no cost."""

from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array, Rows
from sim3d.docking.conditions import Conditions, measure
from sim3d.errors import InputError

if TYPE_CHECKING:
    from sim3d.controllers.protocol import DockingPort, Vessel
    from sim3d.dynamics.local_frame import LocalFrame
    from sim3d.events import Event
    from sim3d.ship import Ship

DEVIATIONS = 3.0
"""Margins allow for this many standard deviations of the estimate."""


class Spread(NamedTuple):
    """Standard deviations along the worst axis, in m, m/s, rad and rad/s."""

    position: float
    velocity: float
    attitude: float
    rate: float
    wander: float
    """The part of `position` that is not a steady bias."""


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
    def known(self) -> bool:
        """Whether the ship has been measured. Until then, the rows of another lie far from everything."""
        return True

    @property
    def knows_attitude(self) -> bool:
        """A ship can know its own attitude before it knows where it is."""
        return True

    @property
    def covariance(self) -> Array:
        """12 x 12, of the errors in position, velocity, attitude (a rotation vector) and angular velocity."""
        return np.zeros((12, 12))

    @property
    def relative_covariance(self) -> Array:
        """The same, for the position and velocity less the observer's own."""
        return np.zeros((12, 12))

    @property
    def biases(self) -> dict[str, Array]:
        """Those found in the "gyro" (rad/s) and the "accelerometer" (m/s^2), in the observer's body axes,
        and in the "gps" readings of this ship (m)."""
        return {name: np.zeros(3) for name in ("gyro", "accelerometer", "gps")}

    @property
    def center_of_mass(self) -> Array:
        """In the body frame."""
        return np.array(self.body["center"][0])

    @property
    def last_seen(self) -> float:
        """Seconds since the docking sensor last gave a reading of the ship, or infinity."""
        return 0.0

    @property
    def last_measured(self) -> float:
        """The same, for any sensor's reading of where the ship is."""
        return 0.0

    def spread(self, reach: float = 0.0) -> Spread:
        """How well the observer knows its own motion in the ship's body frame, or for itself in the world's.
        That frame's turning counts out to `reach` meters from the ship's center of mass."""
        return Spread(0.0, 0.0, 0.0, 0.0, 0.0)

    def aim(self, port: "DockingPort", target: "DockingPort") -> None:
        """Have any docking sensor look from one of the ship's ports for this one of another's."""

    def set(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
    ) -> None:
        """For your own filter: replace any of these, until the end of the coming step."""
        raise InputError("A ship with no navigation knows the truth, so its estimate cannot be set")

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
    def placements(self) -> int:
        """Goes up whenever any ship is added or moved by hand, which no forecast can allow for."""
        return self._truth.world.ships.placements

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
