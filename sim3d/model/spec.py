"""What a ship is made of. Values are SI, in the body frame: the root link's axes and origin."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from sim3d.compiled import Array
from sim3d.errors import MAX_MAGNITUDE, unit_vector
from sim3d.model.mass import MassProperties, combined
from sim3d.spatial import IDENTITY, Quat, Vec, vec

if TYPE_CHECKING:
    import trimesh

MAX_THRUSTERS = 4096
MAX_TANKS = 16

Positive = Annotated[float, Field(gt=0, le=MAX_MAGNITUDE)]
NonNegative = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)]
Share = Annotated[float, Field(ge=0, le=1)]
Efficiency = Annotated[float, Field(ge=0.5, le=1)]
Direction = Annotated[Vec, AfterValidator(lambda value: vec(unit_vector("a direction", value)))]


class Spec(BaseModel):
    """Immutable settings that refuse unknown names and values that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


@dataclass(frozen=True, eq=False)
class ConvexPiece:
    """A piece of a collision shape: the convex hull of `vertices` (n x 3), or a ball round one vertex."""

    vertices: Array
    radius: float = 0.0


@dataclass(frozen=True, eq=False)
class Visual:
    """Something to draw. `load` gives colored meshes in the body frame; flying never calls it."""

    load: Callable[[], list["trimesh.Trimesh"]]


@dataclass(frozen=True, eq=False)
class Part:
    """One link of the hull."""

    name: str
    parent: str | None = None
    mass_properties: MassProperties = field(default_factory=MassProperties)
    pieces: tuple[ConvexPiece, ...] = ()
    visuals: tuple[Visual, ...] = ()


class ThrusterSpec(Spec):
    """One thruster. `direction` is that of the force on the ship."""

    name: str
    position: Vec
    direction: Direction
    max_thrust: Positive
    min_on_time: NonNegative = 0.0
    pod: str | None = None
    role: Literal["maneuver", "main"] = "maneuver"
    auxiliary: bool = False
    efficiency: Efficiency | None = None
    """None takes the ship's technology."""
    mass: NonNegative = 0.0
    """A point mass at the thruster, before technology; it comes and goes with the thruster."""
    health: Share = 1.0
    specific_impulse: Positive | None = None
    """Seconds. None burns no propellant."""
    tank: str | None = None
    ramp_time: NonNegative = 0.0
    thrust_scatter: Annotated[float, Field(ge=0, le=0.3)] = 0.0
    alignment_scatter_deg: Annotated[float, Field(ge=0, le=30)] = 0.0
    fault: Literal["stuck_off", "stuck_on"] | None = None


class TankSpec(Spec):
    """Propellant (kg, on top of the links' masses), spread through a ball of `radius`."""

    name: str
    position: Vec
    propellant: NonNegative
    radius: NonNegative = 0.0

    @property
    def mass_properties(self) -> MassProperties:
        inertia = 0.4 * self.propellant * self.radius**2 * np.eye(3)
        return MassProperties(self.propellant, np.array(self.position), inertia)


class PortSpec(Spec):
    """Where a docking mechanism is bolted on: +x points outward and +z is the roll reference.

    A setting left as None is chosen to suit the two ships that meet.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True)

    name: str
    position: Vec
    orientation: Quat = IDENTITY
    kind: Literal["probe", "drogue", "ring"]
    diameter: Annotated[float, Field(ge=0.01, le=200)] | None = None
    """None means 0.8 m, or 1.2 m for a ring."""
    cone_angle_deg: Annotated[float, Field(ge=10, le=70)] = 35.0
    stiffness: Positive | None = None
    damping: NonNegative | None = None
    friction: Annotated[float, Field(ge=0, le=2)] = 0.1
    break_force: Positive | None = None
    break_torque: Positive | None = None
    pieces: tuple[ConvexPiece, ...] = ()
    """The user's own collision pieces, in the port link's frame, in place of the built ones."""


class Technology(Spec):
    """The four things that technology improves."""

    efficiency: Efficiency = 0.5
    thruster_mass: Positive = 1.0
    """Multiplies each thruster's mass."""
    resilience: Positive = 1.0
    """Divides damage taken and the chance of wear."""
    auxiliary_share: Share = 0.05


class ShipSettings(Spec):
    """Settings of the whole ship."""

    power_limit: NonNegative | None = None
    """Watts. None is no limit."""
    docking_speed: Positive = 0.5
    health_loss_per_day: Share = 0.0
    friction: Annotated[float, Field(ge=0, le=2)] = 0.3
    restitution: Share = 0.3


@dataclass(frozen=True, eq=False)
class ShipModel:
    """A checked description of a ship."""

    name: str
    parts: tuple[Part, ...]
    thrusters: tuple[ThrusterSpec, ...] = ()
    tanks: tuple[TankSpec, ...] = ()
    ports: tuple[PortSpec, ...] = ()
    technology: Technology = field(default_factory=Technology)
    settings: ShipSettings = field(default_factory=ShipSettings)
    source: Path | None = None
    notes: tuple[str, ...] = ()
    """What the user should be told about how the file was read, such as joints that were locked."""

    @functools.cached_property
    def mass_properties(self) -> MassProperties:
        """Of the whole ship as built: links, thrusters and full tanks."""
        factor = self.technology.thruster_mass
        return combined(
            [part.mass_properties for part in self.parts]
            + [MassProperties(t.mass * factor, np.array(t.position)) for t in self.thrusters if t.mass]
            + [tank.mass_properties for tank in self.tanks]
        )
