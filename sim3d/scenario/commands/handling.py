"""The commands that load, lighten, place and release a ship."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from sim3d.docking.port import PARTING_SPEED
from sim3d.model.spec import MAX_LENGTH
from sim3d.scenario.commands.base import Command, Refit
from sim3d.scenario.motion import Motion
from sim3d.scenario.values import Amount, Fraction, Name, Seconds, Size, Vector
from sim3d.spatial import ZERO

if TYPE_CHECKING:
    from sim3d.ship import Ship


class Wait(Command):
    """Let `seconds` pass before the ship's next command. Its pilot flies on."""

    do: Literal["wait"] = "wait"
    seconds: Seconds

    @property
    def lasts(self) -> float:
        return self.seconds

    def apply(self, ship: "Ship") -> None:
        pass


class AddCargo(Refit):
    """Take on a ball of `mass` (kg) at a body-frame `position`."""

    do: Literal["add_cargo"] = "add_cargo"
    name: Name
    mass: Size
    position: Vector = ZERO
    radius: Annotated[Amount, Field(le=MAX_LENGTH)] = 0.0

    def apply(self, ship: "Ship") -> None:
        ship.add_cargo(**self._given())


class DropCargo(Refit):
    """Let go of cargo, with no push."""

    do: Literal["drop_cargo"] = "drop_cargo"
    name: Name

    def apply(self, ship: "Ship") -> None:
        ship.drop_cargo(self.name)


class LosePart(Refit):
    """Lose a link of the model, with all that is mounted on it."""

    do: Literal["lose_part"] = "lose_part"
    name: Name

    def apply(self, ship: "Ship") -> None:
        ship.lose_part(self.name)


class Release(Command):
    """Open the latches of `port`. Springs part the ships at `speed` (m/s), and no thruster fires."""

    do: Literal["release"] = "release"
    port: Name
    speed: Annotated[Fraction, Field(gt=0)] = PARTING_SPEED

    def apply(self, ship: "Ship") -> None:
        ship.ports[self.port].undock(self.speed)

    def rehearse(self, ship: "Ship") -> None:
        _ = ship.ports[self.port]


class Place(Motion, Command):
    """Set any of the ship's position, attitude, velocity and spin at once, in the world frame."""

    do: Literal["place"] = "place"

    def apply(self, ship: "Ship") -> None:
        ship.place(**self.placement())
