"""Where a ship is and how it moves, in each frame that users see."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from sim3d.compiled import Array, Rows
from sim3d.dynamics.body import mass_properties, new_body
from sim3d.dynamics.local_frame import Inertial, LocalFrame
from sim3d.errors import InputError
from sim3d.model.mass import MassProperties
from sim3d.roster import Surroundings
from sim3d.spatial import vec


class ShipMotion(ABC):
    """The part of a `Ship` that shows its rows of state.

    `body` is the ship's own row, and `stack` that of all the ships latched to it, in its own axes.
    `world_body` and `world_stack` hold them in the world frame: in zero gravity they are the same rows.
    """

    stack: Rows
    world_stack: Rows
    refreshers: tuple[Callable[[], None], ...]

    def __init__(self, world: Surroundings, name: str, built: MassProperties) -> None:
        self.world, self.name = world, name
        self.world_body = self.body = new_body(built.mass, built.center, built.inertia)
        if world.frame:
            self.world_body = self.body.copy()
            world.frame.take_from_world(self.world_body, self.body)
        self._view_motion()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._view_motion()

    def _view_motion(self) -> None:
        self._position: Array = self.world_body["position"][0]
        self._velocity: Array = self.world_body["velocity"][0]
        self._orientation: Array = self.world_body["orientation"][0]
        self._angular_velocity: Array = self.world_body["angular_velocity"][0]

    def refresh(self) -> None:
        """Bring `world_body` and `world_stack` up to date, after a change to the body."""
        for show in self.refreshers:
            show()

    @property
    def position(self) -> Array:
        """Of the center of mass, in the world frame."""
        return self._position.copy()

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self.place(position=value)

    @property
    def velocity(self) -> Array:
        """Of the center of mass, in the world frame."""
        return self._velocity.copy()

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self.place(velocity=value)

    @property
    def orientation(self) -> Array:
        """The root link's axes in the world frame, as (x, y, z, w)."""
        return self._orientation.copy()

    @orientation.setter
    def orientation(self, value: ArrayLike) -> None:
        self.place(orientation=value)

    @property
    def angular_velocity(self) -> Array:
        """In the world frame (rad/s)."""
        return self._angular_velocity.copy()

    @angular_velocity.setter
    def angular_velocity(self, value: ArrayLike) -> None:
        self.place(angular_velocity=value)

    @property
    def inertial(self) -> Inertial:
        """In orbit: the motion in the planet's inertial axes, about its center."""
        return self._frame("inertial motion").inertial(self.body)

    @property
    def altitude(self) -> float:
        """In orbit: meters above the planet's equatorial radius."""
        frame = self._frame("altitude")
        return math.dist(self._position, frame.view().planet_center) - frame.orbit.planet.radius

    @property
    def in_eclipse(self) -> bool:
        """Whether the planet hides the sun. In zero gravity it never does."""
        return self.world.frame is not None and self.world.frame.view(vec(self._position)).eclipse

    @property
    def mass(self) -> float:
        return float(self.body["mass"][0])

    @property
    def center_of_mass(self) -> Array:
        """In the body frame, from the root link's origin."""
        return mass_properties(self.body).center

    @property
    def inertia(self) -> Array:
        """3x3, about the center of mass, in the body frame."""
        return mass_properties(self.body).inertia

    @property
    def stack_mass_properties(self) -> MassProperties:
        """The `mass`, `center` and `inertia` of the ship with all that is docked to it, in its body frame."""
        return mass_properties(self.stack)

    @abstractmethod
    def place(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Set any of these at once."""

    def _frame(self, what: str) -> LocalFrame:
        if self.world.frame is None:
            raise InputError(f"{self.name} has no {what}: its world has no orbit")
        return self.world.frame
