"""The commands of an approach by rules."""

from typing import TYPE_CHECKING, Literal

from sim3d import controllers
from sim3d.controllers.rules import Rules
from sim3d.errors import InputError
from sim3d.scenario.commands.base import Command, PilotCommand, other_port, other_ship
from sim3d.scenario.values import Amount, Name, Size, Vector

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Pilot
    from sim3d.docking.port import Port
    from sim3d.ship import Ship


class Transfer(PilotCommand):
    """Come to rest at `point` in `seconds`, on the least propellant. `point` is in the world frame or, in the
    world's axes, from the center of the ship `relative_to`."""

    do: Literal["transfer"] = "transfer"
    point: Vector
    seconds: Size
    relative_to: Name | None = None
    rules: Rules | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        other = other_ship(ship, self.relative_to) if self.relative_to else None
        return controllers.Transfer(self.point, self.seconds, other, self.rules)


class _ToDockingPilot(PilotCommand):
    """Goes on with the ship's own `dock`."""

    def pilot(self, ship: "Ship") -> "controllers.Dock":
        if not isinstance(ship.pilot, controllers.Dock):
            raise InputError(f"{ship.name} has no dock to {self.do}")
        return ship.pilot

    def rehearse(self, ship: "Ship") -> None:
        """Which pilot the ship will have is known only in flight."""


class Abort(_ToDockingPilot):
    """Give up the ship's `dock`: retreat, and burn to a path that stays clear with no more thrust."""

    do: Literal["abort"] = "abort"

    def apply(self, ship: "Ship") -> None:
        self.pilot(ship).abort()


class Resume(_ToDockingPilot):
    """Have the ship's `dock` go on from a hold, as far as its next one or `stop_at`."""

    do: Literal["resume"] = "resume"
    stop_at: Amount = 0.0

    def apply(self, ship: "Ship") -> None:
        self.pilot(ship).resume(self.stop_at)


class JudgeBy(Command):
    """From now on, judge the ship's motion by `rules`, whoever flies it. `target` is `ship.port`, or a ship
    if there is no corridor. `port` is the ship's own. With no `rules`, stop judging."""

    do: Literal["judge_by"] = "judge_by"
    rules: Rules | None = None
    target: Name | None = None
    port: Name | None = None

    def apply(self, ship: "Ship") -> None:
        ship.judge_by(self.rules, *self._ends(ship))

    def rehearse(self, ship: "Ship") -> None:
        self._ends(ship)

    def _ends(self, ship: "Ship") -> "tuple[Ship | Port | None, Port | None]":
        if self.target is None:
            if self.rules:
                raise InputError("rules need a target")
            return None, None
        target = ship.world.ships.get(self.target) or other_port(ship, self.target)
        return target, ship.ports[self.port] if self.port else None
