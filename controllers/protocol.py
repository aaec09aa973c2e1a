"""What a pilot is, and what it sees of a ship."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.model import Shape
from sim3d.docking.coupling import Coupling
from sim3d.errors import InputError
from sim3d.model.spec import ShipModel
from sim3d.sensors.settings import Navigation


@runtime_checkable
class Vessel(Protocol):
    """A ship, as a stock pilot sees it. Its motion, and that of others, is known only through `estimate`."""

    name: str
    model: ShipModel
    thrusters: ThrusterArray
    estimate: Estimate
    rng: np.random.Generator

    @property
    def shape(self) -> Shape: ...
    @property
    def pilot(self) -> "Pilot | None": ...
    @property
    def ports(self) -> Mapping[str, "DockingPort"]: ...
    @property
    def docked_ships(self) -> Sequence["Vessel"]: ...
    @property
    def neighbors(self) -> Sequence["Vessel"]: ...
    @property
    def effective_drag_area(self) -> float: ...
    def judge_by(self, rules: Any, target: Any, port: Any = None, *, pilot: object) -> None: ...
    def end_hold(self) -> None: ...
    @property
    def navigation(self) -> Navigation | None: ...
    def use_navigation(self, navigation: Navigation) -> None: ...


@runtime_checkable
class DockingPort(Protocol):
    """A docking port, as a stock pilot sees it."""

    name: str
    frame: Rows
    stage: str

    @property
    def ship(self) -> Vessel: ...
    @property
    def docked_to(self) -> "DockingPort | None": ...
    def coupling(self, target: Any, /) -> Coupling: ...
    def undock(self) -> None: ...


class Pilot(Protocol):
    """Anything with these three can be a ship's pilot."""

    @property
    def done(self) -> bool:
        """Whether the job is over, well or badly. A done pilot is still updated."""

    @property
    def failure(self) -> str | None:
        """None, or why the job could not be done."""

    def update(self, ship: Vessel, dt: float) -> None:
        """Command `ship.thrusters` for the coming step of `dt` seconds."""


def checked_ship(what: str, value: object) -> Vessel:
    """Return `value` if it is a ship, or raise an error that names `what`."""
    if not isinstance(value, Vessel):
        raise InputError(f"{what} must be a ship, not {value!r}")
    return value


def checked_port(what: str, value: object) -> DockingPort:
    """Return `value` if it is a docking port, or raise an error that names `what`."""
    if not isinstance(value, DockingPort):
        raise InputError(f"{what} must be a port, such as ship.ports['nose'], not {value!r}")
    return value


def check_owner(port: DockingPort, ship: Vessel) -> None:
    """Raise an error if a pilot that was given `port` is flying a ship that does not carry it."""
    if ship is not port.ship and port.ship not in ship.docked_ships:
        raise InputError(f"Port {port.name!r} is on {port.ship.name!r}, which {ship.name!r} is not carrying")
