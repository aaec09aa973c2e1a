"""One moment of a world, as plain values. Recordings store these, so fields may only be added, at the end."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from sim3d.compiled import Array
from sim3d.docking.conditions import Conditions
from sim3d.docking.port import Port
from sim3d.events import Contact
from sim3d.model.spec import ShipModel
from sim3d.render.look import Look, model_look, ship_look
from sim3d.spatial import Quat, Vec, normalized, to_matrix

if TYPE_CHECKING:
    from sim3d.ship import Ship
    from sim3d.world import World


class Docking(Struct, frozen=True, array_like=True):
    """How a ship's port lies relative to the port that it is flying to, or is joined with."""

    port: str
    target: str
    target_port: str
    stage: str
    """That of the port: free, contact, captured or latched."""
    conditions: Conditions
    bounds: Conditions
    """As in `ContactLimits.bounds`."""

    @property
    def range(self) -> float:
        """Meters from port to port."""
        return math.hypot(self.conditions.distance, self.conditions.lateral_offset)


class Figure(Struct, frozen=True, array_like=True):
    """One ship. The values mean what `Ship`'s do."""

    name: str
    look: Look
    position: Vec
    velocity: Vec
    orientation: Quat
    angular_velocity: Vec
    center_of_mass: Vec
    mass: float
    thrusts: dict[int, float]
    """Newtons, by place in the array, of the thrusters that fired in the last step."""
    damage: dict[int, float] = {}
    """The share of its rated thrust that each damaged thruster has lost. A faulty one has lost all."""
    power_draw: float = 0.0
    stage: str = ""
    """What the pilot is doing; empty if there is none."""
    docking: Docking | None = None

    @property
    def rotation(self) -> Array:
        """The 3x3 matrix from the body frame to the world's."""
        return to_matrix(self.orientation)

    def to_world(self, points: Array | Vec) -> Array:
        """Where points of the body frame are."""
        return np.asarray(np.subtract(points, self.center_of_mass) @ self.rotation.T + self.position)


class Snapshot(Struct, frozen=True, array_like=True):
    """The ships, and where they touched in the step that ended at `time`."""

    figures: tuple[Figure, ...]
    time: float = 0.0
    contacts: tuple[Contact, ...] = ()

    def find(self, name: str | None) -> Figure | None:
        """The ship of this name, if it is there."""
        return next((figure for figure in self.figures if figure.name == name), None)

    def toward(self, later: "Snapshot", share: float) -> "Snapshot":
        """The moment at `share` of the way to a later one, whose thrust is what acted on the way."""
        before = {figure.name: figure for figure in self.figures}
        figures = tuple(_between(before.get(figure.name, figure), figure, share) for figure in later.figures)
        return Snapshot(figures, self.time + share * (later.time - self.time), later.contacts)


def snapshot_of(world: "World") -> Snapshot:
    """The world as it is now."""
    figures = tuple([_ship_figure(ship) for ship in world.ships.values()])
    return Snapshot(figures, world.time, tuple(world.contacts))


def figure_of(model: ShipModel, body: Any, thrusts: Array | None = None) -> Figure:
    """A ship that is in no world, from one `Body` record and its thrusters' thrusts (N)."""
    return Figure(model.name, model_look(model), *_motion(body), {} if thrusts is None else _sparse(thrusts))


def docking_of(port: Port, target: Port) -> Docking:
    """The state of an approach between these two ports."""
    limits = port.ship.world.limits
    return Docking(
        port.name, target.ship.name, target.name, port.stage, port.conditions(target), limits.bounds
    )


def _ship_figure(ship: "Ship") -> Figure:
    array, pilot = ship.thrusters, ship.pilot
    hardware = array.hardware
    lost = np.minimum(2.0 - 2.0 * hardware["health"] + hardware["fault"], 1.0)
    ports = ports_at_work(ship)
    return Figure(
        ship.name,
        ship_look(ship),
        *_motion(ship.body[0]),
        _sparse(array.firing["thrust"]),
        _sparse(lost),
        array.power_draw,
        "" if pilot is None else str(getattr(pilot, "stage", type(pilot).__name__)),
        docking_of(*ports) if ports else None,
    )


def ports_at_work(ship: "Ship") -> tuple[Port, Port] | None:
    """The ship's port and its target: those that its pilot is flying together, or else a pair that touch."""
    port, target = getattr(ship.pilot, "port", None), getattr(ship.pilot, "target_port", None)
    if isinstance(port, Port) and isinstance(target, Port):
        return port, target
    for port in ship.ports.values():
        if port.engagement and ship.mass <= (other := port.engagement.other(port)).ship.mass:
            return port, other
    return None


def _motion(body: Any) -> tuple[Vec, Vec, Quat, Vec, Vec, float]:
    return (
        tuple(body["position"].tolist()),
        tuple(body["velocity"].tolist()),
        tuple(body["orientation"].tolist()),
        tuple(body["angular_velocity"].tolist()),
        tuple(body["center"].tolist()),
        float(body["mass"]),
    )


def _sparse(values: Array) -> dict[int, float]:
    return {place: value for place, value in enumerate(values.tolist()) if value > 0.0}


def _between(first: Figure, second: Figure, share: float) -> Figure:
    def mix(start: Iterable[float], end: Iterable[float]) -> Any:
        return tuple([a + share * (b - a) for a, b in zip(start, end, strict=True)])

    sign = math.copysign(1.0, sum(a * b for a, b in zip(first.orientation, second.orientation, strict=True)))
    was, now = first.docking, second.docking
    if was and now and (was.port, was.target, was.target_port) == (now.port, now.target, now.target_port):
        now = replace(now, conditions=Conditions(*mix(was.conditions, now.conditions)))
    return replace(
        second,
        position=mix(first.position, second.position),
        velocity=mix(first.velocity, second.velocity),
        orientation=normalized(mix([sign * part for part in first.orientation], second.orientation)),
        angular_velocity=mix(first.angular_velocity, second.angular_velocity),
        docking=now,
    )
