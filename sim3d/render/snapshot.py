"""One moment of a world, as plain values. Recordings store these, so fields may only be added, at the end."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from sim3d.compiled import Array
from sim3d.docking.conditions import Conditions
from sim3d.events import Contact
from sim3d.render.look import Look
from sim3d.spatial import Quat, Vec, normalized, to_matrix

LoadSet = tuple[float, float, float, float, float]
"""Tension, compression and shear (N), then bending and torsion (N m)."""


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
    loads: LoadSet | None = None
    """The peaks in the last step, while the ports touch."""
    load_limits: LoadSet | None = None

    @property
    def range(self) -> float:
        """Meters from port to port."""
        return math.hypot(self.conditions.distance, self.conditions.lateral_offset)


class Equipment(Struct, frozen=True, array_like=True):
    """The condition of a ship's thrusters, by place in the array. A sound thruster is left out."""

    health: dict[int, float]
    faults: dict[int, str]
    auxiliary_health: dict[int, float]
    auxiliary_modes: str
    """A digit for each thruster, which is a place in `AUXILIARY_MODES`. Empty if all are off."""
    power_limit: float | None
    full_power: float
    """Watts that all thrusters would draw at once."""


class Zones(Struct, frozen=True, array_like=True):
    """The rules that a ship flies by, round the ship `target`. Lengths are in meters."""

    target: str
    target_port: str | None
    keep_out: float
    """About the target's center of mass; 0 for none."""
    corridor_deg: float
    corridor_length: float
    """0 if there is no corridor."""
    apex: Vec
    """Of the cone, in the target's body frame, as is its `axis`."""
    axis: Vec
    holds: tuple[float, ...]
    areas_per_mass: tuple[float, float]
    """What drag acts on, for the ship and the target (m^2/kg)."""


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
    failure: str = ""
    """Why the pilot failed, if it has."""
    impulse: float | None = None
    """Newton seconds so far. Like the fields below, it is None in a recording that lacks it."""
    propellant: float | None = None
    """Kilograms in all tanks; None if there is no tank."""
    equipment: Equipment | None = None
    mechanisms: dict[str, tuple[Vec, Quat]] = {}
    """By port, the offset and turn that take a mechanism from rest to where it is, in the body frame."""
    zones: Zones | None = None

    @property
    def rotation(self) -> Array:
        """The 3x3 matrix from the body frame to the world's."""
        return to_matrix(self.orientation)

    def to_world(self, points: Array | Vec) -> Array:
        """Where points of the body frame are."""
        return np.asarray(np.subtract(points, self.center_of_mass) @ self.rotation.T + self.position)


class Sky(Struct, frozen=True, array_like=True):
    """The planet and the sun, in the world frame of an orbit."""

    planet: str
    radius: float
    center: Vec
    orientation: Quat
    """Of the axes that turn with the planet, whose +z is its north pole."""
    sun: Vec
    """A unit vector."""
    eclipse: bool
    """At the origin."""
    origin_velocity: Vec
    """Against the planet's inertial axes."""
    rate: Vec
    """At which the world frame turns (rad/s)."""
    stars: Quat
    """The inertial axes."""
    j2: bool = True


class Snapshot(Struct, frozen=True, array_like=True):
    """The ships, and where they touched in the step that ended at `time`."""

    figures: tuple[Figure, ...]
    time: float = 0.0
    contacts: tuple[Contact, ...] = ()
    sky: Sky | None = None

    def find(self, name: str | None) -> Figure | None:
        """The ship of this name, if it is there."""
        return next((figure for figure in self.figures if figure.name == name), None)

    def toward(self, later: "Snapshot", share: float) -> "Snapshot":
        """The moment at `share` of the way to a later one, whose thrust is what acted on the way."""
        before = {figure.name: figure for figure in self.figures}
        figures = tuple(_between(before.get(figure.name, figure), figure, share) for figure in later.figures)
        return Snapshot(figures, self.time + share * (later.time - self.time), later.contacts, later.sky)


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
        mechanisms={
            port: (mix(first.mechanisms.get(port, (offset,))[0], offset), turn)
            for port, (offset, turn) in second.mechanisms.items()
        },
    )
