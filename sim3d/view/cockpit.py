"""Carries out what a person does at the controls, and tells the page how they stand."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from sim3d.docking.coupling import mismatch
from sim3d.docking.port import Port
from sim3d.errors import InputError, UnknownNameError
from sim3d.render.capture import aim, aim_of, ports_at_work
from sim3d.scenario.run import Run
from sim3d.view.actions import Action, Aim, Give, Mode, Nudge, Stick, Watch
from sim3d.view.rate_hold import RateHold
from sim3d.view.stick import ByHand

if TYPE_CHECKING:
    from sim3d.ship import Ship

_PILOT_COMMANDS = ("dock", "undock", "hold", "stop_spin", "coast")
_COMMANDS = (*_PILOT_COMMANDS, "fire", "damage", "set_health", "repair", "fault", "auxiliary", "power")
_MOST_TARGETS = 50
_NEAR_RADII = 20
"""A ship holds by another that is within this many of their two radii, and else by the world."""


class Entry(NamedTuple):
    time: float
    action: Action


class Cockpit:
    """Commands the ship called `name`. The same actions at the same times give the same flight."""

    def __init__(self, run: Run, name: str | None, notify: Callable[[str], None]) -> None:
        self.run, self.name, self._notify = run, name, notify
        self.log: list[Entry] = []
        """Every action that was carried out."""
        self.flown_by_hand: set[str] = set()
        self.rate_hold = False
        self.stick = Stick()
        if name is not None:
            self._watch(name)

    @property
    def ship(self) -> "Ship | None":
        return self.run.world.ships.get(self.name or "")

    @property
    def first_command_time(self) -> float:
        """When (s) a person first changed the flight; infinity if nobody has."""
        changes = (entry.time for entry in self.log if isinstance(entry.action, Stick | Nudge | Give))
        return next(changes, math.inf)

    def act(self, action: Action) -> None:
        """Carry out an action, or raise an `InputError` and change nothing."""
        ship = self.ship
        match action:
            case Watch(name):
                self._watch(name)
            case Stick():
                self._move_stick(action)
            case _ if ship is None:
                raise InputError("There is no ship to command")
            case Aim(port, target):
                self._aim(ship, ship.ports[port], target)
                if _rate_hold_of(ship):
                    ship.pilot = _new_rate_hold(ship)
            case Mode(rate_hold):
                self.rate_hold = rate_hold
                if ship.pilot is None or isinstance(ship.pilot, ByHand | RateHold):
                    ship.pilot = _new_rate_hold(ship) if rate_hold else None
            case Nudge():
                self._take_over(ship)
                ship.pilot = pilot = _rate_hold_of(ship) or _new_rate_hold(ship)
                pilot.nudge(action)
            case Give(command):
                self._give(ship, command)
            case _:
                raise InputError("Only `sim3d fly` can start a flight again")
        self.log.append(Entry(self.run.world.time, action))

    def state(self) -> dict[str, Any]:
        """What the page's controls show beside the snapshot."""
        ship = self.ship
        ports, pilot = ship and (aim_of(ship) or ports_at_work(ship)), ship and _rate_hold_of(ship)
        return {
            "rateHold": self.rate_hold,
            "heldRates": pilot.rates.tolist() if pilot else None,
            "ports": [port.name for port in ship.ports.values() if _targets(port)] if ship else [],
            "port": ports[0].name if ports else None,
            "target": str(ports[1]) if ports else None,
            "targets": sorted({str(ports[1]), *map(str, _targets(ports[0]))}) if ports else [],
        }

    def close(self) -> None:
        """Let go of the controls."""
        for ship in self.run.world.ships.values():
            aim(ship, None)
            if isinstance(ship.pilot, ByHand | RateHold):
                ship.pilot = None

    def _watch(self, name: str) -> None:
        ship = self.run.world.ships[name]
        self._move_stick(Stick())
        self.name = name
        pairs = [(port, target) for port in ship.ports.values() for target in _targets(port)[:1]]
        nearest = min(pairs, key=lambda pair: math.dist(pair[0].position, pair[1].position), default=None)
        joined = next(((port, port.docked_to) for port in ship.ports.values() if port.docked_to), None)
        aim(ship, ports_at_work(ship) or joined or nearest)

    def _aim(self, ship: "Ship", port: Port, name: str | None) -> None:
        targets = {str(target): target for target in _targets(port)}
        if not targets:
            raise InputError(f"No other ship has a port that fits {port}")
        if name is not None and name not in targets:
            raise UnknownNameError("target port", name, targets)
        aim(ship, (port, targets[name or next(iter(targets))]))

    def _move_stick(self, stick: Stick) -> None:
        self.stick, ship = stick, self.ship
        if ship is None:
            return
        if stick.main and not ship.thrusters.configuration.main.any():
            self._notify(f"{ship.name} has no main engine")
            stick = replace(stick, main=False)
        if not stick.idle:
            self._take_over(ship)
            ship.pilot = ByHand(ship, stick)
        elif isinstance(ship.pilot, ByHand):
            # Not the `coast` command, which would also end a timed burn.
            ship.pilot = None

    def _take_over(self, ship: "Ship") -> None:
        """The approach that a pilot was flying stays on the instruments."""
        aim(ship, ports_at_work(ship))
        self.flown_by_hand.add(ship.name)

    def _give(self, ship: "Ship", command: dict[str, Any]) -> None:
        do = command.get("do")
        if do not in _COMMANDS:
            raise UnknownNameError("command", do, _COMMANDS)
        if do == "stop_spin" and (pilot := _rate_hold_of(ship)):
            pilot.stop_turning()
            return
        if do == "hold" and (reference := _reference_of(ship)):
            command = command | {"relative_to": reference.name}
        self.run.give(command | {"ship": ship.name})


def _targets(port: Port) -> list[Port]:
    """The ports of the nearest ships that fit this one, nearest first."""
    place = port.position.tolist()
    ships = sorted(port.ship.neighbors, key=lambda ship: math.dist(ship.position.tolist(), place))
    ports = [target for ship in ships[:_MOST_TARGETS] for target in ship.ports.values()]
    fitting = [target for target in ports if not mismatch(port.spec, target.spec)]
    return sorted(fitting, key=lambda target: math.dist(target.position.tolist(), place))[:_MOST_TARGETS]


def _reference_of(ship: "Ship") -> "Ship | None":
    """The ship to hold by: the docking target, or else the nearest that is no lighter."""
    ports = ports_at_work(ship)
    others = [other for other in ship.neighbors if other.mass >= ship.mass]
    others.sort(key=lambda other: math.dist(other.position, ship.position))
    if ports:
        others.insert(0, ports[1].ship)
    for other in others:
        reach = _NEAR_RADII * (ship.shape.radius + other.shape.radius)
        if other not in ship.docked_ships and math.dist(other.position, ship.position) < reach:
            return other
    return None


def _rate_hold_of(ship: "Ship") -> RateHold | None:
    return ship.pilot if isinstance(ship.pilot, RateHold) and not ship.pilot.done else None


def _new_rate_hold(ship: "Ship") -> RateHold:
    ports = aim_of(ship)
    if ports and ports[0].stage in ("free", "contact") and ports[1].ship not in ship.docked_ships:
        return RateHold(ship, ports[1].ship, ports[0])
    return RateHold(ship, _reference_of(ship), None)
