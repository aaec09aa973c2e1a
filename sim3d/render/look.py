"""What it takes to draw one kind of ship: its meshes, nozzles and ports, in the body frame."""

import functools
import math
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from sim3d.collision.shape import Shape
from sim3d.compiled import Array
from sim3d.docking.mechanism import mechanism_for
from sim3d.errors import Named
from sim3d.hull import build_meshes, model_shape
from sim3d.model.spec import Part, PortSpec, ShipModel, ThrusterSpec
from sim3d.spatial import Quat, Vec

if TYPE_CHECKING:
    from trimesh import Trimesh

    from sim3d.ship import Ship

Size = Annotated[float, Meta(gt=0)]


class Nozzle(Struct, frozen=True):
    """A thruster. `direction` is that of the force on the ship."""

    name: str
    position: Vec
    direction: Vec
    max_thrust: Size
    main: bool
    pod: str | None = None
    auxiliary: bool = False


class Hatch(Struct, frozen=True):
    """Where a port's mechanism is bolted on."""

    name: str
    position: Vec
    orientation: Quat
    diameter: Size
    mating: float | None = None
    """Meters along its axis to the mating point; None in a recording that lacks it."""


class Outline(Struct, frozen=True):
    """All of a look but its meshes."""

    radius: Size
    nozzles: tuple[Nozzle, ...]
    ports: tuple[Hatch, ...]


class Look:
    """Ships that look alike share one. Its meshes are loaded when they are first drawn."""

    def __init__(self, outline: Outline, load: Callable[[], list["Trimesh"]]) -> None:
        self.outline, self.radius, self._load = outline, outline.radius, load
        self.ports = Named("port", {port.name: port for port in outline.ports})
        nozzles = outline.nozzles
        self.nozzle_positions: Array = np.array([n.position for n in nozzles]).reshape(-1, 3)
        self.exhausts: Array = -np.array([n.direction for n in nozzles]).reshape(-1, 3)
        self.max_thrusts: Array = np.array([n.max_thrust for n in nozzles])
        self.main = np.array([n.main for n in nozzles], dtype=bool)
        strongest = [self.max_thrusts[self.main == kind].max(initial=0) for kind in (False, True)]
        self._full_lengths = np.where(self.main, 1.5, 0.45) * self.radius
        self._full_thrusts = np.where(self.main, strongest[1], strongest[0])

    @functools.cached_property
    def meshes(self) -> list["Trimesh"]:
        """Colored or textured. A ship that has nothing to draw is a small ball."""
        from trimesh.creation import icosphere

        return self._load() or [icosphere(2, 0.2 * self.radius)]

    def plume_lengths(self, thrusts: dict[int, float]) -> Array:
        """Meters for each nozzle. A plume's area on the screen is in proportion to its thrust."""
        newtons = np.zeros(len(self.max_thrusts))
        newtons[list(thrusts)] = list(thrusts.values())
        return np.asarray(self._full_lengths * np.sqrt(newtons / self._full_thrusts))


_by_shape: weakref.WeakKeyDictionary[Shape, tuple[tuple[ThrusterSpec, ...], Look]]
_by_shape = weakref.WeakKeyDictionary()


def model_look(model: ShipModel) -> Look:
    """The look of a ship as it was built."""
    return _look(model_shape(model), model.parts, model.ports, model.thrusters)


def ship_look(ship: "Ship") -> Look:
    """The look of a ship as it is now."""
    ports, thrusters = (p.spec for p in ship.ports.values()), tuple(t.spec for t in ship.thrusters)
    return _look(ship.shape, ship.parts.values(), ports, thrusters)


def _look(
    shape: Shape, parts: Iterable[Part], ports: Iterable[PortSpec], thrusters: tuple[ThrusterSpec, ...]
) -> Look:
    known = _by_shape.get(shape)
    if known is None or known[0] != thrusters:
        specs = tuple(ports)
        radius = max([shape.radius, *(math.hypot(*t.position) for t in thrusters)]) or 1.0
        outline = Outline(float(radius), tuple(map(_nozzle, thrusters)), tuple(map(_hatch, specs)))
        look = Look(outline, functools.partial(build_meshes, tuple(parts), specs))
        known = _by_shape[shape] = thrusters, look
    return known[1]


def as_glb(meshes: Sequence[Any], **options: Any) -> bytes:
    """Meshes as a GLB file, with their normals. `options` are those of trimesh's exporter."""
    from trimesh import Scene

    return bytes(Scene(list(meshes)).export(file_type="glb", include_normals=True, **options))  # type: ignore[no-untyped-call]


def _nozzle(spec: ThrusterSpec) -> Nozzle:
    main = spec.role == "main"
    return Nozzle(spec.name, spec.position, spec.direction, spec.max_thrust, main, spec.pod, spec.auxiliary)


def _hatch(port: PortSpec) -> Hatch:
    mechanism = mechanism_for(port)
    return Hatch(
        port.name, port.position, port.orientation, float(mechanism.diameter), float(mechanism.mating)
    )
