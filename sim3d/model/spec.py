"""What a ship is made of. Values are SI, in the body frame: the root link's axes and origin."""

import collections
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from sim3d.compiled import Array
from sim3d.errors import MAX_MAGNITUDE, ModelError, UnknownNameError, unit_vector
from sim3d.model.mass import MassProperties, combined
from sim3d.model.port_settings import (
    NonNegativeByAxis,
    PositiveByAxis,
    RateTables,
    StrokeTables,
    TravelByAxis,
)
from sim3d.spatial import IDENTITY, Quat, Vec

if TYPE_CHECKING:
    import trimesh

MAX_THRUSTERS = 4096
MAX_TANKS = 16
MAX_COUNTS = {"thruster": MAX_THRUSTERS, "tank": MAX_TANKS, "port": 256}
MAX_PIECES = 2048
MAX_LENGTH = 1e7
MIN_MASS = 1e-6
MESH_SUFFIXES = (".stl", ".obj", ".glb", ".gltf", ".dae", ".ply", ".step", ".stp")

Positive = Annotated[float, Field(gt=0, le=MAX_MAGNITUDE)]
NonNegative = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)]
Share = Annotated[float, Field(ge=0, le=1)]
Efficiency = Annotated[float, Field(ge=0.5, le=1)]
Coordinate = Annotated[float, Field(ge=-MAX_LENGTH, le=MAX_LENGTH)]
Point = tuple[Coordinate, Coordinate, Coordinate]
Direction = Annotated[Vec, AfterValidator(lambda value: tuple(unit_vector("a direction", value).tolist()))]
Rotation = Annotated[Quat, AfterValidator(lambda value: tuple(unit_vector("a rotation", value, 4).tolist()))]


class Spec(BaseModel):
    """Immutable settings that refuse unknown names and values that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Immutable:
    """Something large that never changes, so that copies of a world can share it."""

    def __deepcopy__(self, _: object) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class ConvexPiece(Immutable):
    """A piece of a collision shape: the convex hull of `vertices` (n x 3), or a ball round one vertex."""

    vertices: Array
    radius: float = 0.0


@dataclass(frozen=True, eq=False)
class Visual:
    """Something to draw. `load` gives colored meshes in the body frame; flying never calls it."""

    load: Callable[[], list["trimesh.Trimesh"]]


@dataclass(frozen=True, eq=False)
class Part(Immutable):
    """One link of the hull."""

    name: str
    parent: str | None = None
    mass_properties: MassProperties = field(default_factory=MassProperties)
    pieces: tuple[ConvexPiece, ...] = ()
    visuals: tuple[Visual, ...] = ()


class ThrusterSpec(Spec):
    """One thruster. `direction` is that of the force on the ship."""

    name: str
    position: Point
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
    isolation_valve: bool = False
    """Whether a ship that finds it stuck on can shut it off."""

    def check_tank(self, tanks: Sequence["TankSpec"]) -> None:
        """Raise an error if the thruster cannot tell which of `tanks` it burns from, or how fast."""
        names = [tank.name for tank in tanks]
        if self.tank is not None and self.tank not in names:
            raise UnknownNameError("tank", self.tank, names)
        if self.tank is not None and self.specific_impulse is None:
            raise ModelError(f"thruster {self.name!r} names a tank, so it needs a specific_impulse")
        if self.tank is None and self.specific_impulse is not None and len(names) > 1:
            raise ModelError(f"thruster {self.name!r} must name its tank. Choices: {', '.join(names)}")


class TankSpec(Spec):
    """Propellant (kg, on top of the links' masses), spread through a ball of `radius`."""

    name: str
    position: Point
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
    position: Point
    orientation: Rotation = IDENTITY
    kind: Literal["probe", "drogue", "ring"]
    diameter: Annotated[float, Field(ge=0.01, le=200)] | None = None
    """None means 0.8 m, or 1.2 m for a ring."""
    cone_angle_deg: Annotated[float, Field(ge=10, le=70)] = 35.0
    stiffness: NonNegativeByAxis | None = None
    """One number is for x, the port's axis. Six are for x, y, z, roll, pitch and yaw (in radians)."""
    damping: NonNegativeByAxis | None = None
    force_limit: PositiveByAxis | None = None
    travel: TravelByAxis | None = None
    """The deflection, either way, at which the stop begins."""
    stop_stiffness: PositiveByAxis | None = None
    stroke_table: StrokeTables | None = None
    """Rows of deflection and force, in place of `stiffness`: one table for x, or tables by axis."""
    rate_table: RateTables | None = None
    """Rows of rate and force, in place of `damping`."""
    lunge: NonNegative | None = None
    """The force (N) with which the head reaches forward, from first contact until capture."""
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
    drag_area: NonNegative | None = None
    """Square meters. None is the hull's mean cross-section."""
    drag_coefficient: NonNegative = 2.2


@dataclass(frozen=True, eq=False)
class ShipModel(Immutable):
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

    def __post_init__(self) -> None:
        for kind, limit in MAX_COUNTS.items():
            names = collections.Counter(item.name for item in getattr(self, kind + "s"))
            if names.total() > limit:
                raise ModelError(f"the ship has {names.total()} {kind}s, over the limit of {limit}")
            if len(names) < names.total():
                raise ModelError(f"more than one {kind} is named {names.most_common(1)[0][0]!r}")
        for thruster in self.thrusters:
            thruster.check_tank(self.tanks)
        # Without propellant or thrusters, which can both go in flight.
        dry = combined(part.mass_properties for part in self.parts)
        if dry.mass < MIN_MASS:
            raise ModelError("the ship has no mass. Give a link an <inertial>, or use `sim3d import --mass`")
        if fault := dry.inertia_fault():
            raise ModelError(fault)
        least, _, most = np.linalg.eigvalsh(dry.inertia)
        if least <= max(1e-10 * most, 1e-12 * dry.mass):
            raise ModelError("the ship has no inertia about some axis, as if it were a point or a line")

    @property
    def carried_masses(self) -> list[MassProperties]:
        """Those that are not the links': thrusters and full tanks."""
        factor = self.technology.thruster_mass
        thrusters = [MassProperties(t.mass * factor, np.array(t.position)) for t in self.thrusters if t.mass]
        return thrusters + [tank.mass_properties for tank in self.tanks]

    @functools.cached_property
    def mass_properties(self) -> MassProperties:
        """Of the whole ship as built: links, thrusters and full tanks."""
        return combined([part.mass_properties for part in self.parts] + self.carried_masses)
