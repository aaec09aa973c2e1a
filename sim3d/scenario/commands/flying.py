"""The commands that give a ship a pilot."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim3d import controllers
from sim3d.controllers.maneuver import MANEUVERS
from sim3d.controllers.pilots.push import Push
from sim3d.controllers.protocol import check_owner
from sim3d.controllers.rules import Rules
from sim3d.docking.arrival import Arrival
from sim3d.errors import InputError, UnknownNameError, number
from sim3d.scenario.commands.base import PilotCommand, other_port, other_ship
from sim3d.scenario.values import (
    Amount,
    Flag,
    Fraction,
    Name,
    NameOrVector,
    Number,
    Quaternion,
    Seconds,
    Sensors,
    Size,
    Vector,
)
from sim3d.spatial import ZERO

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Pilot, Vessel
    from sim3d.docking.port import Port
    from sim3d.ship import Ship


class _Timed(PilotCommand):
    seconds: Seconds | None = None

    @property
    def lasts(self) -> float:
        return math.inf if self.seconds is None else self.seconds


class Maneuver(_Timed):
    """Accelerate in one of the twelve standard maneuvers, for `seconds` or until replaced."""

    do: Literal["maneuver"] = "maneuver"
    name: Annotated[Name, Field(json_schema_extra={"enum": list(MANEUVERS)})]
    level: Fraction = 1.0
    balanced: Flag = True

    def pilot(self, ship: "Ship") -> "Pilot":
        return controllers.Maneuver(self.name, self.seconds, self.level, self.balanced)


class Thrust(_Timed):
    """Give a body-frame force (N) and torque (N m), or as much of them as can be, for `seconds` or until
    replaced. Main engines take part if `main` is set."""

    do: Literal["thrust"] = "thrust"
    force: Vector = ZERO
    torque: Vector = ZERO
    main: Flag = False

    def pilot(self, ship: "Ship") -> "Pilot":
        return _SteadyThrust(self)


class _SteadyThrust:
    stage = "thrusting"
    failure = None

    def __init__(self, order: Thrust) -> None:
        self._order, self._time_left = order, order.lasts
        self.done = False

    def update(self, ship: "Vessel", dt: float) -> None:
        order, span = self._order, min(dt, self._time_left)
        if span > 0.0 and not self.done:
            ship.thrusters.steer(order.force, order.torque, order.main, span)
        self._time_left -= span
        self.done = self._time_left < 1e-6 * dt


class Coast(PilotCommand):
    """Dismiss the pilot, and end every pulse and fire request."""

    do: Literal["coast"] = "coast"

    @property
    def lasts(self) -> float:
        return 0.0

    def pilot(self, ship: "Ship") -> None:
        return None

    def apply(self, ship: "Ship") -> None:
        super().apply(ship)
        ship.thrusters.stop()


class Turn(PilotCommand):
    """Turn to a world `orientation`, or by angles about the body axes. Positive yaw is to port, and positive
    pitch is nose down."""

    do: Literal["turn"] = "turn"
    orientation: Quaternion | None = None
    roll_deg: Number | None = None
    pitch_deg: Number | None = None
    yaw_deg: Number | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.orientation) == bool(self._given("orientation")):
            raise ValueError("give either orientation, or some of roll_deg, pitch_deg and yaw_deg")
        return self

    def pilot(self, ship: "Ship") -> "Pilot":
        if self.orientation:
            return controllers.Turn(self.orientation)
        return controllers.Turn.by(**self._given())


class Move(PilotCommand):
    """Slide by `offset` (m, body axes), at up to `speed` (m/s; by default the ship's docking speed)."""

    do: Literal["move"] = "move"
    offset: Vector
    speed: Size | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        return controllers.Move(self.offset, self.speed)


class MatchSpeed(PilotCommand):
    """Match the velocity of the ship `target`, or with none come to rest in the world."""

    do: Literal["match_speed"] = "match_speed"
    target: Name | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        return controllers.MatchSpeed(other_ship(ship, self.target) if self.target else None)


class Approach(PilotCommand):
    """Fly to a ship or a world point as quickly as can be, and stop `standoff` meters from it."""

    do: Literal["approach"] = "approach"
    target: NameOrVector
    standoff: Amount = 0.0
    thrust_fraction: Annotated[Fraction, Field(gt=0)] = 0.9

    def pilot(self, ship: "Ship") -> "Pilot":
        target = other_ship(ship, self.target) if isinstance(self.target, str) else self.target
        return controllers.Approach(target, self.standoff, self.thrust_fraction)


class Hold(PilotCommand):
    """Go to a position and an orientation and stay there. Either one left out is as it is now. Both are in
    the world frame, or in the body frame of the ship `relative_to`. The ship may stray by `deadband` (m)
    along each of its axes, and by `deadband_deg` about each."""

    do: Literal["hold"] = "hold"
    position: Vector | None = None
    orientation: Quaternion | None = None
    relative_to: Name | None = None
    deadband: Size | None = None
    deadband_deg: Size | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        other = other_ship(ship, self.relative_to) if self.relative_to else None
        return controllers.Hold(self.position, self.orientation, other, self.deadband, self.deadband_deg)


class HoldAttitude(PilotCommand):
    """Keep a world `orientation`, by default the present one, to within `deadband_deg` about each axis, and
    leave the velocity alone."""

    do: Literal["hold_attitude"] = "hold_attitude"
    orientation: Quaternion | None = None
    deadband_deg: Size | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        return controllers.HoldAttitude(self.orientation, self.deadband_deg)


class StopSpin(PilotCommand):
    """Stop the ship's rotation."""

    do: Literal["stop_spin"] = "stop_spin"

    def pilot(self, ship: "Ship") -> "Pilot":
        return controllers.StopSpin()


def _own_port(ship: "Ship", name: str) -> "Port":
    """A port of the ship or, written `ship.port`, of one that it carries."""
    return ship.ports[name] if name in ship.ports or "." not in name else other_port(ship, name)


def _checked_stage(stop_at: Any) -> Any:
    if isinstance(stop_at, str) and stop_at != "match_speed":
        raise UnknownNameError("stage", stop_at, ["match_speed", "a distance in meters"])
    return stop_at if isinstance(stop_at, str) else number("the distance", stop_at, 0)


class Dock(PilotCommand):
    """Dock `port` with `target`, written `ship.port`. With `stop_at` (meters from port to port, or
    "match_speed") the ship holds there, until another `dock` goes on. A `port` written `ship.port` is on a
    ship that this one carries. With `rules` it plans an approach that keeps them."""

    do: Literal["dock"] = "dock"
    port: Name
    target: Name
    stop_at: Annotated[Amount | Literal["match_speed"], BeforeValidator(_checked_stage)] = 0.0
    navigation: Sensors = None
    rules: Rules | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        ports = _own_port(ship, self.port), other_port(ship, self.target)
        return controllers.Dock(*ports, self.stop_at, self.navigation, self.rules)

    def apply(self, ship: "Ship") -> None:
        check_owner(_own_port(ship, self.port), ship)
        super().apply(ship)


class Undock(PilotCommand):
    """Release `port`, back away to `distance` meters from the other port, and hold there."""

    do: Literal["undock"] = "undock"
    port: Name
    distance: Size = 5.0

    def pilot(self, ship: "Ship") -> "Pilot":
        return controllers.Undock(_own_port(ship, self.port), self.distance)

    def apply(self, ship: "Ship") -> None:
        if (port := _own_port(ship, self.port)).docked_to is None:
            raise InputError(f"{port} is not docked")
        check_owner(port, ship)
        super().apply(ship)


class ContactTest(Arrival, PilotCommand):
    """Put the ship's `port` at first contact with `target` (`ship.port`) in these conditions, then `push` (N)
    until capture. The push is by default the one that `dock` gives; 0 coasts."""

    do: Literal["contact_test"] = "contact_test"
    port: Name
    target: Name
    push: Amount | None = None

    def pilot(self, ship: "Ship") -> "Pilot":
        return Push(ship.ports[self.port], other_port(ship, self.target), self.push)

    def apply(self, ship: "Ship") -> None:
        pilot = self.pilot(ship)
        arrival = Arrival(**self._given("port", "target", "push"))
        ship.ports[self.port].arrive(other_port(ship, self.target), arrival)
        ship.pilot = pilot
