"""The commands that load, lighten, place and release a ship."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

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


class Apply(Command):
    """Load the ship from outside with a `force` (N) and a `torque` (N m), steady in `frame`, for `seconds` or
    one step. The force acts at the body-frame `point` (m), by default the center of mass."""

    do: Literal["apply"] = "apply"
    force: Vector = ZERO
    torque: Vector = ZERO
    point: Vector | None = None
    frame: Literal["body", "world"] = "body"
    seconds: Annotated[Seconds, Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _at_is_a_time(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("at"), list | tuple):
            raise ValueError("a command's at is its time. Give the place where the force acts as point")
        return given

    @property
    def lasts(self) -> float:
        return self.seconds or 0.0

    def lasts_in(self, dt: float) -> float:
        return self.seconds or dt

    def apply(self, ship: "Ship") -> None:
        ship.apply(self.force, self.torque, self.point, self.frame, self.seconds)


class Place(Motion, Command):
    """Set any of the ship's position, attitude, velocity and spin at once, in the world frame."""

    do: Literal["place"] = "place"

    def apply(self, ship: "Ship") -> None:
        ship.place(**self.placement())
