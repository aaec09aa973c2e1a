"""Builds a ship in Python, with no file."""

import dataclasses
import os
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from sim3d.errors import ModelError, UnknownNameError, number, positive, unit_vector, vector
from sim3d.model.files import PathLike, existing_file, shown, validated
from sim3d.model.frames import Frame
from sim3d.model.mass import MassProperties, combined, inertia_matrix
from sim3d.model.shapes import Box, Cylinder, Geometry, InMemoryMesh, Mesh, Sphere
from sim3d.model.spec import (
    ConvexPiece,
    Part,
    PortSpec,
    ShipModel,
    ShipSettings,
    TankSpec,
    Technology,
    ThrusterSpec,
)
from sim3d.spatial import IDENTITY, X_AXIS, ZERO, from_matrix, quat, to_matrix

if TYPE_CHECKING:
    from trimesh import Trimesh

ROOT = "hull"


class Placement(TypedDict, total=False):
    """The keywords that every shape takes."""

    mass: float
    """kg, spread evenly through the shape. The default is none."""
    position: ArrayLike
    orientation: ArrayLike
    color: ArrayLike
    """Red, green and blue, from 0 to 1."""
    part: str
    """The link that the shape belongs to, which a ship can lose as a whole. The default is the hull."""


class ShipBuilder:
    """Collects shapes, thrusters, ports and tanks, all placed in the body frame. Calls can be chained."""

    def __init__(self, name: str = "ship") -> None:
        self._name = name
        self._parts = {ROOT: Part(ROOT)}
        self._thrusters: list[ThrusterSpec] = []
        self._ports: list[PortSpec] = []
        self._tanks: list[TankSpec] = []

    def box(self, size: ArrayLike, **placement: Unpack[Placement]) -> Self:
        """Add a box with sides of `size` (m)."""
        return self._shape(validated(Box, {"size": size}, "box", ModelError), **placement)

    def cylinder(
        self, radius: float, length: float, axis: ArrayLike = X_AXIS, **placement: Unpack[Placement]
    ) -> Self:
        """Add a cylinder (m) that lies along `axis`."""
        shape = validated(Cylinder, {"radius": radius, "length": length}, "cylinder", ModelError)
        along = Frame.facing(unit_vector("axis", axis), np.zeros(3))
        return self._shape(shape, Frame(np.roll(along.rotation, -1, axis=1)), **placement)

    def sphere(self, radius: float, **placement: Unpack[Placement]) -> Self:
        """Add a ball (m)."""
        return self._shape(validated(Sphere, {"radius": radius}, "sphere", ModelError), **placement)

    def mesh(self, mesh: "PathLike | Trimesh", scale: float = 1.0, **placement: Unpack[Placement]) -> Self:
        """Add a mesh file or a `trimesh.Trimesh`, which is in meters once multiplied by `scale`."""
        scales = (positive("scale", scale),) * 3
        if isinstance(mesh, str | os.PathLike):
            return self._shape(Mesh(path=existing_file(mesh).absolute(), scale=scales), **placement)
        from trimesh import Trimesh

        from sim3d.model.trimeshes import checked, placed

        if not isinstance(mesh, Trimesh):
            raise ModelError(f"A mesh is a path or a trimesh.Trimesh, not {shown(mesh)}")
        bodies = checked([placed(mesh, np.diag([*scales, 1.0]))], "The mesh")
        return self._shape(InMemoryMesh(bodies=tuple(bodies)), **placement)

    def mass(
        self, mass: float, position: ArrayLike = ZERO, inertia: ArrayLike = ZERO, part: str = ROOT
    ) -> Self:
        """Add an unseen mass (kg), with its inertia about `position`: three moments or a 3x3 matrix."""
        added = MassProperties(positive("mass", mass), vector("position", position), inertia_matrix(inertia))
        if fault := added.inertia_fault():
            raise ModelError(fault)
        return self._extend(Part(part, ROOT, added))

    def thruster(
        self,
        name: str,
        position: ArrayLike,
        direction: ArrayLike,
        max_thrust: float,
        part: str = ROOT,
        **fields: Any,
    ) -> Self:
        """Add a thruster that pushes the ship along `direction`. `fields` are those of ThrusterSpec."""
        fields |= {"name": name, "position": position, "direction": direction, "max_thrust": max_thrust}
        self._thrusters.append(validated(ThrusterSpec, fields, f"thruster {name!r}", ModelError))
        return self._extend(Part(name, part))

    def port(
        self,
        name: str,
        position: ArrayLike,
        axis: ArrayLike = X_AXIS,
        kind: Literal["probe", "drogue", "ring"] = "probe",
        part: str = ROOT,
        **fields: Any,
    ) -> Self:
        """Add a port, bolted on at `position` and facing along `axis`. `fields` are those of PortSpec."""
        facing = from_matrix(Frame.facing(unit_vector("axis", axis), np.zeros(3)).rotation)
        fields = {"name": name, "position": position, "orientation": facing, "kind": kind} | fields
        self._ports.append(validated(PortSpec, fields, f"port {name!r}", ModelError))
        return self._extend(Part(name, part))

    def tank(
        self, name: str, position: ArrayLike, propellant: float, radius: float = 0.0, part: str = ROOT
    ) -> Self:
        """Add a tank that holds `propellant` kg."""
        fields = {"name": name, "position": position, "propellant": propellant, "radius": radius}
        self._tanks.append(validated(TankSpec, fields, f"tank {name!r}", ModelError))
        return self._extend(Part(name, part))

    def build(
        self, technology: dict[str, Any] | None = None, settings: dict[str, Any] | None = None
    ) -> ShipModel:
        """The checked ship, which `world.add` takes."""
        return ShipModel(
            self._name,
            tuple(self._parts.values()),
            thrusters=tuple(self._thrusters),
            tanks=tuple(self._tanks),
            ports=tuple(self._ports),
            technology=validated(Technology, technology or {}, "technology", ModelError),
            settings=validated(ShipSettings, settings or {}, "settings", ModelError),
        )

    def _shape(self, shape: Geometry, turn: Frame | None = None, /, **placement: Unpack[Placement]) -> Self:
        for key in placement.keys() - Placement.__optional_keys__:
            raise UnknownNameError("keyword", key, sorted(Placement.__optional_keys__))
        rotation = to_matrix(quat(unit_vector("orientation", placement.get("orientation", IDENTITY), 4)))
        frame = Frame(rotation, vector("position", placement.get("position", ZERO))) @ (turn or Frame())
        color = (*vector("color", placement["color"]).clip(0, 1), 1.0) if "color" in placement else None
        mass = number("mass", placement.get("mass", 0.0), low=0)
        weight = shape.mass_properties(mass).moved(frame.rotation, frame.origin) if mass else MassProperties()
        pieces = tuple(ConvexPiece(frame.place(piece.vertices), piece.radius) for piece in shape.pieces())
        return self._extend(
            Part(placement.get("part", ROOT), ROOT, weight, pieces, (shape.visual(frame, color),))
        )

    def _extend(self, added: Part) -> Self:
        self._parts.setdefault(added.parent or ROOT, Part(added.parent or ROOT, ROOT))
        part = self._parts.get(added.name, Part(added.name, added.parent))
        self._parts[part.name] = dataclasses.replace(
            part,
            mass_properties=combined([part.mass_properties, added.mass_properties]),
            pieces=part.pieces + added.pieces,
            visuals=part.visuals + added.visuals,
        )
        return self
