"""The commands that fire, damage, repair and refit thrusters."""

import fnmatch
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from sim3d.controllers.array.thruster import Auxiliary as AuxiliaryThruster
from sim3d.controllers.array.thruster import Thruster
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown
from sim3d.model.spec import MAX_THRUSTERS, ThrusterSpec
from sim3d.scenario.commands.base import Command, Refit
from sim3d.scenario.values import MAX_NAME, Amount, Flag, Fraction, Name, NameOrVector, Seconds, Size

if TYPE_CHECKING:
    from sim3d.ship import Ship

_MAX_PATTERNS = 32


def _listed(value: Any) -> tuple[str | int, ...]:
    entries = tuple(value) if isinstance(value, list | tuple) else (value,)
    if len(entries) > MAX_THRUSTERS or not all(
        type(entry) is int or (isinstance(entry, str) and len(entry) <= MAX_NAME) for entry in entries
    ):
        raise ValueError(f"should be a name, a pattern, an index or a list of those, not {shown(value)}")
    if sum(isinstance(entry, str) and not set(entry).isdisjoint("*?[") for entry in entries) > _MAX_PATTERNS:
        raise ValueError(f"holds more than {_MAX_PATTERNS} patterns, which is the limit")
    return entries


_ONE = {"type": ["string", "integer"]}
Selection = Annotated[
    Any, AfterValidator(_listed), WithJsonSchema({"anyOf": [_ONE, {"type": "array", "items": _ONE}]})
]


class _OnThrusters(Command):
    thruster: Selection | None = None
    pod: Name | None = None

    @model_validator(mode="after")
    def _chosen_one_way(self) -> Self:
        if self.thruster is not None and self.pod:
            raise ValueError("give thruster or pod, not both")
        if self._is_whole_ship and not isinstance(self, Repair | Auxiliary):
            raise ValueError('the key thruster or pod is required. thruster = "*" means all of them')
        return self

    @property
    def _is_whole_ship(self) -> bool:
        return self.thruster is None and self.pod is None

    def rehearse(self, ship: "Ship") -> None:
        self._thrusters(ship)

    def _thrusters(self, ship: "Ship") -> list[Thruster]:
        array = ship.thrusters
        if self.thruster is None:
            return list(ship.pods[self.pod] if self.pod else array)
        names, chosen = array.configuration.names, list[str]()
        for entry in self.thruster:
            if isinstance(entry, int):
                if not 0 <= entry < len(names):
                    raise InputError(f"{ship.name} has thrusters 0 to {len(names) - 1}, and no {entry}")
                chosen.append(names[entry])
            elif found := [entry] if entry in array else fnmatch.filter(names, entry):
                chosen += found
            else:
                raise UnknownNameError("thruster", entry, names)
        return [array[name] for name in dict.fromkeys(chosen)]

    def _auxiliaries(self, ship: "Ship") -> list[AuxiliaryThruster]:
        chosen = self._thrusters(ship)
        found = [thruster.auxiliary for thruster in chosen if thruster.auxiliary]
        if chosen and not found:
            raise InputError(f"None of these thrusters of {ship.name} has an auxiliary")
        return found


class _OnHealth(_OnThrusters):
    auxiliary: Flag = False

    def rehearse(self, ship: "Ship") -> None:
        self._units(ship)

    def _units(self, ship: "Ship") -> list[Thruster] | list[AuxiliaryThruster]:
        return self._auxiliaries(ship) if self.auxiliary else self._thrusters(ship)


class Fire(_OnThrusters):
    """Fire thrusters, or a pod along `exhaust` (a word such as "up", or a body-frame vector), past the
    array's checks. Zero seconds stops them."""

    do: Literal["fire"] = "fire"
    exhaust: NameOrVector | None = None
    seconds: Seconds
    throttle: Fraction = 1.0

    @model_validator(mode="after")
    def _aimed_if_a_pod(self) -> Self:
        if self.exhaust and not self.pod:
            raise ValueError("exhaust goes with pod. A single thruster fires only one way")
        if self.pod and not self.exhaust and self.seconds:
            raise ValueError('a pod needs an exhaust, such as "up"')
        return self

    @property
    def lasts(self) -> float:
        return self.seconds

    def apply(self, ship: "Ship") -> None:
        if self.pod and self.exhaust:
            ship.pods[self.pod].fire(self.exhaust, self.seconds, self.throttle)
        else:
            for thruster in self._thrusters(ship):
                thruster.fire(self.seconds, self.throttle)

    def rehearse(self, ship: "Ship") -> None:
        self.model_copy(update={"seconds": 0.0}).apply(ship)


class OnTimes(Command):
    """Send the array one on-time (s), and optionally a throttle, for each thruster. The result tells which
    entries were accepted."""

    do: Literal["on_times"] = "on_times"
    on_times: Annotated[list[Seconds], Field(max_length=MAX_THRUSTERS)]
    throttles: Annotated[list[Fraction], Field(max_length=MAX_THRUSTERS)] | None = None

    @property
    def lasts(self) -> float:
        return max(self.on_times, default=0.0)

    def apply(self, ship: "Ship") -> Any:
        return {"accepted": ship.thrusters.command(self.on_times, self.throttles).tolist()}

    def rehearse(self, ship: "Ship") -> None:
        ship.thrusters.command([0.0] * len(self.on_times), self.throttles)


class Damage(_OnHealth):
    """Take `amount` of health, divided by the ship's resilience, from thrusters or from their auxiliaries."""

    do: Literal["damage"] = "damage"
    amount: Amount

    def apply(self, ship: "Ship") -> None:
        for unit in self._units(ship):
            unit.damage(self.amount)


class SetHealth(_OnHealth):
    """Set the health of thrusters or of their auxiliaries. Thrust is half at 0.75 and gone at 0.5."""

    do: Literal["set_health"] = "set_health"
    health: Fraction

    def apply(self, ship: "Ship") -> None:
        for unit in self._units(ship):
            unit.health = self.health


class Repair(_OnHealth):
    """Restore full health and clear faults. With no thruster or pod, it reaches the whole ship."""

    do: Literal["repair"] = "repair"

    def apply(self, ship: "Ship") -> None:
        for unit in self._units(ship):
            unit.repair()


class Fault(_OnThrusters):
    """Make thrusters stick off or on, or clear that."""

    do: Literal["fault"] = "fault"
    kind: Literal["stuck_off", "stuck_on", "none"]

    def apply(self, ship: "Ship") -> None:
        for thruster in self._thrusters(ship):
            thruster.fault = None if self.kind == "none" else self.kind


class Auxiliary(_OnThrusters):
    """Set the mode of auxiliaries. With no thruster or pod, it reaches the whole ship."""

    do: Literal["auxiliary"] = "auxiliary"
    mode: Literal["off", "backup", "on"]

    def apply(self, ship: "Ship") -> None:
        for auxiliary in self._auxiliaries(ship):
            auxiliary.mode = self.mode

    def rehearse(self, ship: "Ship") -> None:
        self._auxiliaries(ship)


class Power(Command):
    """Limit the thrusters' power to `limit` watts, or with none lift the limit."""

    do: Literal["power"] = "power"
    limit: Amount | None = None

    def apply(self, ship: "Ship") -> None:
        ship.power_limit = self.limit


class Upgrade(Refit):
    """Change some of the ship's technology."""

    do: Literal["upgrade"] = "upgrade"
    efficiency: Annotated[Fraction, Field(ge=0.5)] | None = None
    thruster_mass: Size | None = None
    resilience: Size | None = None
    auxiliary_share: Fraction | None = None

    def apply(self, ship: "Ship") -> None:
        ship.thrusters.upgrade(**self._given())


class Attach(ThrusterSpec, Refit):
    """Add a thruster at a body-frame `position`. `direction` is that of the force on the ship."""

    do: Literal["attach"] = "attach"
    name: Name

    def apply(self, ship: "Ship") -> None:
        ship.thrusters.attach(**self._given())


class Detach(Refit, _OnThrusters):
    """Remove thrusters, and their mass."""

    do: Literal["detach"] = "detach"

    def apply(self, ship: "Ship") -> None:
        for thruster in self._thrusters(ship):
            ship.thrusters.detach(thruster.name)


class Refuel(Refit):
    """Set the `propellant` (kg) in a tank. By default it is filled."""

    do: Literal["refuel"] = "refuel"
    tank: Name
    propellant: Amount | None = None

    def apply(self, ship: "Ship") -> None:
        tank = ship.tanks[self.tank]
        tank.propellant = tank.spec.propellant if self.propellant is None else self.propellant
