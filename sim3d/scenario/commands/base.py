"""What all commands have in common."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.spec import Spec
from sim3d.scenario.own_code import Pilots
from sim3d.scenario.values import Name, Seconds

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Pilot
    from sim3d.docking.port import Port
    from sim3d.ship import Ship


class Command(Spec):
    """Something for one ship to do. A subclass's docstring is what users read in the JSON Schema."""

    do: str
    ship: Name
    at: Seconds | None = None

    def __deepcopy__(self, _: object = None) -> Self:
        """It never changes, so saved states share it."""
        return self

    @property
    def lasts(self) -> float | None:
        """Seconds until it is done: infinity if it goes on until replaced, None if until a goal is met."""
        return 0.0

    def lasts_in(self, dt: float) -> float:
        """`lasts`, for a command with no pilot, in a world whose step is `dt` (s)."""
        return self.lasts or 0.0

    @abstractmethod
    def apply(self, ship: "Ship") -> Any:
        """Start the command and return its result, if any, or raise an error and change nothing."""

    def rehearse(self, ship: "Ship") -> None:
        """Raise any error that can be foreseen before the flight, and change nothing."""

    def starting_from(self, folder: Path) -> Self:
        """This command, with any path of its own taken from `folder`."""
        return self

    def knowing(self, pilots: Pilots) -> Self:
        """This command, with whichever of the user's pilots it needs."""
        return self

    def _given(self, *left_out: str) -> dict[str, Any]:
        """The command's own values that are set, for a call that takes the same keywords."""
        others = {*Command.model_fields, *left_out}
        return {key: value for key, value in self if value is not None and key not in others}


class Refit(Command):
    """A command that can change which later ones are valid, so it is rehearsed in full, on a spare ship."""

    def rehearse(self, ship: "Ship") -> None:
        self.apply(ship)


class PilotCommand(Command):
    """A command that takes the place of the ship's pilot."""

    @property
    def lasts(self) -> float | None:
        return None

    @abstractmethod
    def pilot(self, ship: "Ship") -> "Pilot | None":
        """A new pilot for `ship`. Making one changes nothing."""

    def apply(self, ship: "Ship") -> None:
        ship.pilot = self.pilot(ship)

    def rehearse(self, ship: "Ship") -> None:
        self.pilot(ship)


def other_ship(ship: "Ship", name: str) -> "Ship":
    """The ship called `name`, which must be free to move relative to `ship`."""
    other = ship.world.ships[name]
    if other is ship or other in ship.docked_ships:
        how = "itself" if other is ship else f"{name}, to which it is docked"
        raise InputError(f"{ship.name} cannot fly relative to {how}")
    return other


def other_port(ship: "Ship", name: str) -> "Port":
    """The port called `ship.port`. Either name may itself hold dots."""
    ships = ship.world.ships
    for place in (place for place, letter in enumerate(name) if letter == "."):
        owner = ships.get(name[:place])
        if owner is not None and name[place + 1 :] in owner.ports:
            return owner.ports[name[place + 1 :]]
    raise UnknownNameError("target port", name, (str(p) for s in ship.neighbors for p in s.ports.values()))
