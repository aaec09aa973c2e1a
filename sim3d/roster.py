"""A world's ships, and what each can read of its world."""

from typing import TYPE_CHECKING, Protocol

from sim3d.errors import InputError, Named

if TYPE_CHECKING:
    from sim3d.avionics.navigator import Navigator
    from sim3d.contact_manager import ContactManager
    from sim3d.docking.conditions import ContactLimits
    from sim3d.dynamics.local_frame import LocalFrame
    from sim3d.events import EventLog
    from sim3d.judge import Judge
    from sim3d.ship import Ship


class Roster(Named["Ship"]):
    """A world's ships by name. `piloted` holds those that have a pilot, in the order that they got one."""

    def __init__(self) -> None:
        super().__init__("ship")
        self.piloted: tuple[Ship, ...] = ()
        self.navigators: tuple[Navigator, ...] = ()
        self.judges: tuple[Judge, ...] = ()
        self.placements = 0
        """How often a ship has been added, or moved by hand."""

    def check_has(self, ship: "Ship") -> None:
        if self.get(getattr(ship, "name", "")) is not ship:
            raise InputError(f"{ship!r} is not a ship of this world. Its ships: {', '.join(self) or 'none'}")

    def note_pilot(self, ship: "Ship") -> None:
        """Take up a change of a ship's pilot, or its removal."""
        if ship.pilot is None or self.get(ship.name) is not ship:
            self.piloted = tuple(other for other in self.piloted if other is not ship)
        elif ship not in self.piloted:
            self.piloted += (ship,)

    def note_change(self, ship: "Ship") -> None:
        """Take up a ship's arrival or removal, or a change in its sensors or in what it is docked to."""
        others = tuple(navigator for navigator in self.navigators if navigator.ship is not ship)
        own = ship.navigator if self.get(ship.name) is ship else None
        if own not in self.navigators:
            self.navigators = (*others, own) if own else others
        for navigator in self.navigators:
            navigator.note_ship(ship)

    def note_judges(self) -> None:
        """Take up a change of a ship's rules, or the removal of a ship."""
        judges = (judge for ship in self.values() for judge in ship.judges.values())
        self.judges = tuple(judge for judge in judges if self.get(judge.target.name) is judge.target)


class Surroundings(Protocol):
    """What a ship can read of its world."""

    ships: Roster
    contact_manager: "ContactManager"
    wear: bool
    frame: "LocalFrame | None"
    events: "EventLog"

    @property
    def dt(self) -> float: ...
    @property
    def time(self) -> float: ...
    @property
    def limits(self) -> "ContactLimits": ...
